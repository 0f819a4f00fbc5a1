"""One player's episodes in one game of a run, and the figures that need no other player."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from decision_arcade.episode import Episode
from decision_arcade.game import AnyGame, Json
from decision_arcade.measure.intervals import Estimate
from decision_arcade.measure.ranks import too_many_invalid
from decision_arcade.measure.skill import skill
from decision_arcade.runner import grading
from decision_arcade.runner.fields import (
    estimate_fields,
    latency_fields,
)
from decision_arcade.runner.plan import PANEL_PREFIX, Contest
from decision_arcade.store import grades
from decision_arcade.store.database import Store


class Seated(NamedTuple):
    """An episode from one seat."""

    episode: Episode
    seat: int

    @property
    def score(self) -> float:
        assert self.episode.scores
        return self.episode.scores[self.seat]

    @property
    def lead(self) -> float:
        """Over the other seat."""
        return self.score - self._replace(seat=1 - self.seat).score


@dataclass
class Scorecard:
    label: str
    played: list[Seated] = field(default_factory=list)
    """Every episode that it sat in, scored or not."""
    by_seed: dict[int, list[Seated]] = field(default_factory=dict)
    """What counts: the seeds on which all of its games were scored."""

    @property
    def counted(self) -> list[Seated]:
        return [each for games in self.by_seed.values() for each in games]

    @property
    def errors(self) -> list[str]:
        """Its own failures, and those of the panel that it met."""
        return [each.episode.error or "" for each in self.played if _is_charged(each)]

    def scores(self) -> dict[int, float]:
        return {seed: fmean(each.score for each in games) for seed, games in self.by_seed.items()}

    def win_rates(self) -> dict[int, float]:
        return {seed: fmean(each.lead > 0 for each in at) for seed, at in self.by_seed.items()}

    def replies(self) -> Json:
        calls = [
            call
            for episode, seat in self.played
            for call in episode.calls
            if call.by_model and call.seat == seat
        ]
        times = [call.ms for call in calls if call.ms is not None and not call.cached]
        invalid = sum(call.invalid for call in calls)
        return {"model_calls": len(calls), "invalid": invalid, **latency_fields(times)}

    def why_unranked(self) -> str | None:
        if errors := self.errors:
            return f"{len(errors):,} of its {len(self.played):,} games ended in an error"
        replies = self.replies()
        invalid = too_many_invalid(replies["invalid"], replies["model_calls"])
        return invalid or (None if self.by_seed else "it finished no seed")

    def stats(self, game: AnyGame) -> Json:
        """The game's own columns: a number's mean, or the commonest text."""
        found: Json = {}
        for key in game.columns:
            given = [(each.episode.stats.get(key), each.seat) for each in self.counted]
            seated = (it[seat] if isinstance(it, list | tuple) else it for it, seat in given)
            own = [value for value in seated if value is not None]
            if any(isinstance(value, str) for value in own):
                found[key] = str(Counter(own).most_common(1)[0][0])
            else:
                found[key] = fmean(own) if own else None
        return found

    def skill(self, store: Store, game: AnyGame) -> Json:
        counted = self.counted
        if counted and all(grading.played_by_oracle(*each) for each in counted):
            exact = estimate_fields("skill", Estimate(100.0, (100.0, 100.0)))
            return {**exact, "blunder_rate": 0.0, "graded": len(counted)}
        by_seed = defaultdict(list)
        for episode, seat in counted:
            if (decisions := grades.of_seat(store, episode.id, seat)) is not None:
                by_seed[episode.seed].append(decisions)
        clusters = [np.concatenate(parts) for parts in by_seed.values()]
        losses = np.concatenate([[], *map(grading.losses, clusters)])
        return {
            **estimate_fields("skill", skill(cluster["grade"] for cluster in clusters)),
            "blunder_rate": float(grading.is_blunder(game, losses).mean()) if len(losses) else None,
            "graded": sum(map(len, by_seed.values())),
        }


def _is_charged(seated: Seated) -> bool:
    episode, failed = seated.episode, seated.episode.failed_seat
    if episode.scores is not None:
        return False
    return failed in (None, seated.seat) or episode.players[failed or 0].startswith(PANEL_PREFIX)


def scorecards(contest: Contest, episodes: Iterable[Episode]) -> list[Scorecard]:
    """Where players meet at the board, games against one that failed count for nobody else."""
    cards = {label: Scorecard(label) for label in contest.players}
    for episode in episodes:
        for seat, label in enumerate(episode.players):
            if label in cards:
                cards[label].played.append(Seated(episode, seat))
    sound = {label for label, card in cards.items() if not card.errors}
    for label, card in cards.items():
        tables = contest.tables_for(label)
        if contest.in_pairs:
            tables = [at for at in contest.tables() if label in at and set(at) - {label} <= sound]
        card.by_seed = _whole_seeds(card.played, tables)
    return list(cards.values())


def _whole_seeds(
    played: Iterable[Seated], tables: Sequence[tuple[str, ...]]
) -> dict[int, list[Seated]]:
    """Half a seed would favour one seat or one opponent."""
    wanted, by_seed = set(tables), defaultdict(list)
    for each in played:
        if each.episode.scores is not None and each.episode.players in wanted:
            by_seed[each.episode.seed].append(each)
    return {seed: games for seed, games in sorted(by_seed.items()) if len(games) == len(wanted)}
