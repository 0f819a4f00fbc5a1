"""Puts a game's scores on the scale of points, from a run's reference games."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from decision_arcade.game import AnyGame
from decision_arcade.measure import intervals
from decision_arcade.measure.intervals import Estimate, Floats, Interval
from decision_arcade.measure.points import Yardstick, points
from decision_arcade.runner.plan import Contest
from decision_arcade.store.references import ReferenceScores

RATE: Interval = (0.0, 1.0)
_NOT_MEASURED = "the run stopped before chance and the oracle were measured on its seeds"


def score_limits(game: AnyGame) -> Interval:
    if game.seats == 2:
        return RATE
    low, high = game.score_range
    return -math.inf if low is None else low, math.inf if high is None else high


class Scale:
    def __init__(
        self, game: AnyGame, contest: Contest, references: ReferenceScores, no_oracle: str | None
    ) -> None:
        self._game = game
        self._limits = score_limits(game)
        seen = [
            score for by_seed in references.values() for at in by_seed.values() for score in at
        ] or self._limits
        low, high = self._limits
        self._plausible = (
            low if math.isfinite(low) else min(seen),
            high if math.isfinite(high) else max(seen),
        )
        self._chance, self._oracle = (
            {seed: float(self.counted(at).mean()) for seed, at in references.get(name, {}).items()}
            for name in ("chance", "oracle")
        )
        if game.seats == 2:
            self._oracle = dict.fromkeys(self._chance, 1.0)
        self.no_points = self._why_no_points(contest, no_oracle)
        """Why nobody can have points in this game."""

    def _why_no_points(self, contest: Contest, no_oracle: str | None) -> str | None:
        if declared := self._game.no_points.get(contest.conditions.control):
            return declared
        if contest.in_pairs:
            return "points come from games against the fixed panel, under --format average"
        if no_oracle and self._game.seats == 1:
            return no_oracle
        seeds = self.measured(contest.seeds)
        return self._why_no_gap(seeds) if len(seeds) == len(contest.seeds) else None

    def _why_no_gap(self, seeds: list[int]) -> str | None:
        if self.yardstick(seeds).gap > 1e-9:
            return None
        if self._game.seats == 2:
            return "chance won every game on these seeds"
        return "the oracle did no better than chance on these seeds"

    def counted(self, scores: ArrayLike) -> Floats:
        """Scores as points compare them."""
        raw = np.asarray(scores, dtype=float)
        return np.sign(raw) * np.log1p(np.abs(raw)) if self._game.log_scores else raw

    def measured(self, seeds: Iterable[int]) -> list[int]:
        return [seed for seed in seeds if seed in self._chance and seed in self._oracle]

    def yardstick(self, seeds: list[int]) -> Yardstick:
        return Yardstick(*(np.array([at[s] for s in seeds]) for at in (self._chance, self._oracle)))

    def mean(self, scores: Mapping[int, float]) -> Estimate:
        return intervals.mean(list(scores.values()), self._limits, self._plausible)

    def why_none(self, scores: Mapping[int, float]) -> str | None:
        """Why these scores, by seed, have no points."""
        if self.no_points or not scores:
            return self.no_points or "it finished no seed"
        seeds = self.measured(scores)
        # Points on a part of the seeds would stand beside a mean on all of them, and mislead.
        return self._why_no_gap(seeds) if len(seeds) == len(scores) else _NOT_MEASURED

    def points(self, scores: Mapping[int, float], of_oracle: bool = False) -> Estimate:
        if self.why_none(scores):
            return Estimate()
        seeds = list(scores)
        low, high = self.counted(self._limits).tolist()
        own = self.counted([scores[seed] for seed in seeds])
        found = points(own, self.yardstick(seeds), (low, high))
        # The oracle is the top of a solo game's scale on any seeds: nothing is uncertain.
        exact = of_oracle and self._game.seats == 1
        return found._replace(interval=(100.0, 100.0)) if exact else found

    def differences(self, first: Mapping[int, float], second: Mapping[int, float]) -> Floats:
        """Each shared seed's part in the difference between two players' points."""
        seeds = self.measured(seed for seed in first if seed in second)
        if not seeds or self._why_no_gap(seeds):
            return np.zeros(0)
        upper, lower = (self.counted([at[seed] for seed in seeds]) for at in (first, second))
        return 100 * (upper - lower) / (self.yardstick(seeds).gap * len(seeds))
