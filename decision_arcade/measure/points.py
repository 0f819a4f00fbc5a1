"""Points: whole-game scores on a scale from chance (0) to the oracle (100)."""

from typing import NamedTuple

import numpy as np

from decision_arcade.measure import intervals
from decision_arcade.measure.intervals import UNBOUNDED, Estimate, Floats, Interval


class Yardstick(NamedTuple):
    """What chance and the oracle scored, seed by seed."""

    chance: Floats
    oracle: Floats

    @property
    def gap(self) -> float:
        return float(np.mean(self.oracle - self.chance))


def points(scores: Floats, yardstick: Yardstick, limits: Interval = UNBOUNDED) -> Estimate:
    """100 x (player - chance) / (oracle - chance), all on the same seeds. The gap is positive."""
    chance, oracle = yardstick
    gap = yardstick.gap
    share = float(np.mean(scores - chance)) / gap
    # Each seed's pull on the ratio, so that the references' own luck is in the interval too.
    by_seed = 100 * (share + (scores - chance - share * (oracle - chance)) / gap)

    def scaled(low: float, high: float) -> Interval:
        zero = float(chance.mean())
        return 100 * (low - zero) / gap, 100 * (high - zero) / gap

    plausible = scaled(float(chance.min()), float(oracle.max()))
    evidence = min(intervals.strays(scores), intervals.strays(scores - oracle))
    interval = intervals.mean(by_seed, scaled(*limits), plausible, evidence).interval
    value = 100 * share
    return Estimate(value, interval and (min(interval[0], value), max(interval[1], value)))
