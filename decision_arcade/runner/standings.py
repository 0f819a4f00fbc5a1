"""One game's leaderboard within a run."""

from collections.abc import Iterable
from statistics import fmean

import numpy as np

from decision_arcade import catalog
from decision_arcade.episode import Episode
from decision_arcade.game import Json
from decision_arcade.measure import intervals, meetings
from decision_arcade.measure.intervals import Estimate, Floats
from decision_arcade.measure.meetings import Meetings
from decision_arcade.measure.ranks import places
from decision_arcade.players.baselines import asks_oracle, baseline
from decision_arcade.runner.fields import (
    estimate_fields,
    pair_records,
    place_fields,
    record_fields,
)
from decision_arcade.runner.plan import Contest, Plan
from decision_arcade.runner.references import REFERENCE_SPECS
from decision_arcade.runner.scale import RATE, Scale
from decision_arcade.runner.scorecard import Scorecard, scorecards
from decision_arcade.store import references
from decision_arcade.store.database import Store
from decision_arcade.store.runs import Run


class Standings:
    def __init__(
        self, store: Store, run: Run, plan: Plan, contest: Contest, episodes: Iterable[Episode]
    ) -> None:
        self._store, self._run, self._plan, self._contest = store, run, plan, contest
        self.game = game = catalog.game(contest.conditions.game)
        self._references = references.of_run(store, run.id, game.id)
        self._no_oracle = None if "oracle" in self._references else game.oracle_unavailable()
        self.scale = Scale(game, contest, self._references, self._no_oracle)
        self.cards = {card.label: card for card in scorecards(contest, episodes)}
        self.scores = {label: card.scores() for label, card in self.cards.items()}
        self._unranked = {label: self._why_unranked(card) for label, card in self.cards.items()}

        # Everything that compares players uses only the ranked ones, on the seeds they all have.
        self._ranked = [label for label, reason in self._unranked.items() if not reason]
        self._shared = [
            seed
            for seed in (contest.seeds if self._ranked else ())
            if all(seed in self.scores[label] for label in self._ranked)
        ]
        self._ranked_by: str = "mean" if plan.format == "average" else plan.format
        if plan.suite and plan.suite["measure"] == "win_rate" and game.seats == 2:
            self._ranked_by = "win_rate"
        self._met = None if plan.format == "average" else self._meetings()

    def is_complete(self, label: str) -> bool:
        return len(self.scores[label]) == len(self._contest.seeds)

    def _why_unranked(self, card: Scorecard) -> str | None:
        reason = card.why_unranked()
        if not reason and self._plan.suite and not self.is_complete(card.label):
            done, planned = len(card.by_seed), len(self._contest.seeds)
            return f"the suite is incomplete: it finished {done:,} of {planned:,} seeds"
        return reason

    def _on_shared_seeds(self, by_player: Iterable[dict[int, float]]) -> Floats:
        rows = [[by_seed[seed] for seed in self._shared] for by_seed in by_player]
        return np.array(rows, dtype=float).reshape(len(self._ranked), len(self._shared))

    def _meetings(self) -> Meetings:
        if not self._contest.in_pairs:
            return meetings.by_score(self._on_shared_seeds(self.scores[p] for p in self._ranked))
        number = {label: index for index, label in enumerate(self._ranked)}
        games = (
            (at, number[label], number[each.episode.players[1]], each.lead)
            for at, seed in enumerate(self._shared)
            for label in self._ranked
            for each in self.cards[label].by_seed[seed]
            if each.seat == 0 and each.episode.players[1] in number
        )
        return meetings.at_the_board(games, len(self._shared), len(self._ranked))

    def _earned(self) -> Floats:
        """What the format ranks by, for each ranked player and shared seed."""
        if self._ranked_by == "win_rate":
            return self._on_shared_seeds(self.cards[label].win_rates() for label in self._ranked)
        if self._met is None:
            return self._on_shared_seeds(self.scores[label] for label in self._ranked)
        if self._ranked_by == "round-robin":
            return self._met.match_points()
        if self._contest.in_pairs:
            return meetings.versus_points(self._met.match_points())
        return meetings.versus_points(self._on_shared_seeds(self.scores[p] for p in self._ranked))

    def results(self) -> list[Json]:
        """Best first, then the unranked."""
        rows = {label: self._own_figures(card) for label, card in self.cards.items()}
        earned = dict(zip(self._ranked, self._earned(), strict=True))
        order = sorted(earned, key=lambda label: -earned[label].sum())
        bounds = {label: rows[label].get(f"{self._ranked_by}_ci") for label in order}
        placed = places(order, lambda upper, lower: earned[upper] - earned[lower], bounds)
        if self._met is not None:
            for label, record in zip(self._ranked, self._met.records().sum(axis=1), strict=True):
                rows[label].update(record_fields(record), match_points=float(earned[label].sum()))
        return [
            rows[label] | place_fields(placed.get(label), self._unranked[label])
            for label in dict.fromkeys([*order, *rows])
        ]

    def _own_figures(self, card: Scorecard) -> Json:
        label, counted, errors = card.label, card.counted, card.errors
        scores = self.scores[label]
        record, win_rate = None, Estimate()
        if self.game.seats == 2:
            record = meetings.record_of(each.lead for each in counted)
            win_rate = intervals.mean(list(card.win_rates().values()), RATE)
        row = {
            "game": self.game.id,
            "player": label,
            "n": len(counted),
            **estimate_fields("mean", self.scale.mean(scores)),
            **estimate_fields(
                "points", self.scale.points(scores, self._plan.specs[label] == "oracle")
            ),
            **card.skill(self._store, self.game),
            "errors": len(errors),
            **card.replies(),
            "seeds": len(scores),
            "complete": self.is_complete(label),
            "censored": sum(each.episode.censored for each in counted),
            "match_points": None,
            **record_fields(record),
            **estimate_fields("win_rate", win_rate),
            "stats": card.stats(self.game),
            "badges": self._badges(label),
            "no_points": self.scale.why_none(scores),
            "error": errors[0] if errors else None,
        }
        suite = self._plan.suite
        row["total"] = row[suite["measure"]] if suite and not self._unranked[label] else None
        return row

    def _badges(self, label: str) -> list[str]:
        spec = self._plan.specs[label]
        own = self._run.environment.get("players", {}).get(label, {}).get("badges", ())
        of_game = baseline(spec).badges(self.game) if asks_oracle(spec) else ()
        return [*dict.fromkeys([*own, *of_game])]

    def reference_lines(self) -> list[Json]:
        lines = []
        for name, spec in REFERENCE_SPECS.items():
            by_seed = self._references.get(name, {})
            scores = {seed: fmean(games) for seed, games in by_seed.items()}
            if not scores:
                continue
            if name == "chance":
                points = Estimate(None if self.scale.why_none(scores) else 0.0)
            else:
                points = self.scale.points(scores, name == "oracle")
            line = {"game": self.game.id, "player": name, "n": sum(map(len, by_seed.values()))}
            line |= estimate_fields("mean", self.scale.mean(scores)) | estimate_fields(
                "points", points
            )
            lines.append(line | {"badges": list(baseline(spec).badges(self.game))})
        return lines

    def about(self) -> Json:
        """What the game's table needs besides its rows."""
        contest = self._contest
        return {
            **contest.conditions._asdict(),
            "title": self.game.title or self.game.id,
            "seats": self.game.seats,
            "opponents": list(contest.opponents),
            "seeds": len(contest.seeds),
            "shared_seeds": len(self._shared),
            "ranked_by": self._ranked_by,
            "columns": dict(self.game.columns),
            "no_points": self.scale.no_points,
            "no_skill": self._no_oracle,
            "matrix": [] if self._met is None else pair_records(self._ranked, self._met),
        }
