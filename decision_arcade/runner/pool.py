"""Every saved result of one game under equal conditions, by fingerprint."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from decision_arcade import catalog
from decision_arcade.episode import Conditions
from decision_arcade.game import AnyGame
from decision_arcade.measure import meetings
from decision_arcade.measure.intervals import Floats
from decision_arcade.measure.meetings import Meetings
from decision_arcade.measure.ranks import too_many_invalid
from decision_arcade.players.baselines import asks_oracle, baseline
from decision_arcade.players.roster import roster
from decision_arcade.runner.plan import PANEL_PREFIX
from decision_arcade.store import badges, episodes
from decision_arcade.store.database import Store
from decision_arcade.store.episodes import Result


def identity(game: AnyGame, fingerprint: str) -> str:
    """A player's name across games: the fingerprint of one that asks the oracle differs by game."""
    if not asks_oracle(fingerprint) or game.oracle_unavailable():
        return fingerprint
    return fingerprint.removesuffix(game.oracle_id())


def badges_of(store: Store, conditions: Conditions, fingerprint: str, label: str) -> list[str]:
    """What a run said of the player. A play page's games have no run, but a roster's label."""
    if asks_oracle(fingerprint):
        return list(baseline("oracle").badges(catalog.game(conditions.game)))
    if said := badges.of_player(store, conditions, fingerprint):
        return said
    entry = roster().models.get(label)
    return list(entry.badges) if entry else []


def _once_each(results: list[Result], cycle: int | None) -> list[Result]:
    """Seeds a whole cycle apart open alike, so a seating counts only on the lowest of them."""
    if not cycle:
        return results
    kept: dict[tuple[tuple[str, ...], int], Result] = {}
    for result in sorted(results, key=lambda each: each.seed):
        kept.setdefault((result.fingerprints, result.seed % cycle), result)
    return list(kept.values())


class Pool:
    def __init__(self, store: Store, conditions: Conditions) -> None:
        self._store = store
        self.conditions = conditions
        self.game = catalog.game(conditions.game)
        found = _once_each(episodes.pooled(store, conditions), self.game.distinct_seeds)
        # A game against oneself says nothing of strength.
        self.results = [each for each in found if len(set(each.fingerprints)) == len(each.scores)]
        self.of_player: dict[str, list[tuple[Result, int]]] = {}
        """By fingerprint: each result with the player's seat."""
        for result in self.results:
            for seat, fingerprint in enumerate(result.fingerprints):
                self.of_player.setdefault(fingerprint, []).append((result, seat))
        self.unranked = {
            fingerprint: too_many_invalid(
                sum(result.invalid[seat] for result, seat in own),
                sum(result.calls[seat] for result, seat in own),
            )
            for fingerprint, own in self.of_player.items()
        }
        sound = sorted(fingerprint for fingerprint, why in self.unranked.items() if not why)
        self.ranked = {fingerprint: index for index, fingerprint in enumerate(sound)}
        """Each ranked player's index in `met`."""

    def badges(self, fingerprint: str) -> list[str]:
        result, seat = self.of_player[fingerprint][0]
        return badges_of(self._store, self.conditions, fingerprint, result.labels[seat])

    @cached_property
    def _grid(self) -> Floats:
        """A solo game's scores by ranked player and seed, on seeds that two or more played."""
        played = Counter(each.seed for each in self.results if each.fingerprints[0] in self.ranked)
        shared = sorted(seed for seed, count in played.items() if count > 1)
        column = {seed: index for index, seed in enumerate(shared)}
        grid = np.full((len(self.ranked), len(shared)), np.nan)
        for fingerprint, row in self.ranked.items():
            own = [result for result, _ in self.of_player[fingerprint] if result.seed in column]
            grid[row, [column[each.seed] for each in own]] = [each.scores[0] for each in own]
        return grid

    @cached_property
    def met(self) -> Meetings:
        if self.game.seats == 1:
            return meetings.by_score(self._grid)
        index = self.ranked
        counted = [each for each in self.results if all(f in index for f in each.fingerprints)]
        seeds = {seed: at for at, seed in enumerate(sorted({each.seed for each in counted}))}
        games = (
            (seeds[seed], index[seated[0]], index[seated[1]], scores[0] - scores[1])
            for seed, _, seated, scores, *_ in counted
        )
        return meetings.at_the_board(games, len(seeds), len(index))

    def win_leads(self, first: str, second: str) -> Floats:
        """Wins less losses, for each seed on which the two met."""
        own, other = self.ranked[first], self.ranked[second]
        won, lost = self.met.wins[:, own, other], self.met.wins[:, other, own]
        leads: Floats = (won.astype(float) - lost)[won + lost + self.met.draws[:, own, other] > 0]
        return leads

    def score_leads(self, first: str, second: str) -> Floats:
        """For each seed of a solo game that both played."""
        leads: Floats = self._grid[self.ranked[first]] - self._grid[self.ranked[second]]
        return leads[~np.isnan(leads)]


def names(pools: Iterable[Pool], current: Mapping[str, str] | None = None) -> dict[str, str]:
    """A distinct name for each `identity`: its label in `current`, else its latest.

    Where a label has passed on to a retrained model, earlier holders get a number after it.
    """
    latest: dict[str, tuple[int, str]] = {}
    for pool in pools:
        for fingerprint, own in pool.of_player.items():
            newest = max((result.rowid, result.labels[seat]) for result, seat in own)
            who = identity(pool.game, fingerprint)
            latest[who] = max(newest, latest.get(who, newest))
    found = dict(current or {})
    for who in sorted(
        latest.keys() - found.keys(), key=lambda who: (latest[who], who), reverse=True
    ):
        label = name = latest[who][1].removeprefix(PANEL_PREFIX)
        earlier = 0
        while name in found.values():
            earlier += 1
            name = f"{label} (earlier {earlier})"
        found[who] = name
    return found
