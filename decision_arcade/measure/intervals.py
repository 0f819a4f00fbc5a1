"""95% intervals for the mean of a few games, whose scores may be skewed or nearly all equal.

Student's interval has no width on ten zeros and falls short on a long tail, as a small sample has
usually missed the rare game that moves the mean. Each bound here allows for one such game: it
joins the sample, and the bound is a quantile of the mean under Dirichlet weights. On wins and
losses this comes close to the mid-p binomial interval.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Interval = tuple[float, float]
Floats = NDArray[np.float64]

TAIL = 0.025
UNBOUNDED: Interval = (-math.inf, math.inf)

# Both are set by the coverage that benchmarks/intervals.py measures.
_UNSEEN_WEIGHT = 0.75
"""How much the missed game counts, where a played one counts 1."""
_GAPS_PAST = 1.5
"""Scores that come in steps may go a step further: it lies at least this many widest gaps out."""


class Estimate(NamedTuple):
    value: float | None = None
    interval: Interval | None = None


def strays(scores: ArrayLike) -> int:
    """How many scores differ from the commonest one. Only they show how far scores can stray."""
    counts = np.unique(np.asarray(scores), return_counts=True)[1]
    return int(counts.sum() - counts.max())


def mean(
    scores: ArrayLike,
    limits: Interval = UNBOUNDED,
    plausible: Interval | None = None,
    evidence: int | None = None,
) -> Estimate:
    """The mean of independent scores, which cannot lie outside `limits`.

    Where all scores are equal, the missed game lies at an end of `plausible` (by default, of
    `limits`). Each stray score halves that pull; `evidence` replaces their count. One score gives
    no interval, nor do equal scores with nothing known of the range.
    """
    sample = np.asarray(scores, dtype=float)
    if len(sample) < 2:
        return Estimate(float(sample[0])) if len(sample) else Estimate()
    pull = 0.5 ** (strays(sample) if evidence is None else evidence)
    far = plausible or limits
    low = -_upper_bound(-sample, -limits[0], -far[0], pull)
    high = _upper_bound(sample, limits[1], far[1], pull)
    return Estimate(float(sample.mean()), (low + 0.0, high) if low < high else None)


def _upper_bound(sample: Floats, limit: float, far: float, pull: float) -> float:
    from scipy.special import betaincinv

    least, centre, most = float(sample.min()), float(sample.mean()), float(sample.max())
    widest_gap = float(np.diff(np.sort(sample)).max())
    past = max(most - centre, float(sample.std()), _GAPS_PAST * widest_gap)
    # The extremes of two or three games say less of the spread than those of ten.
    unseen = most + past * (1 + 8 / (len(sample) - 1) ** 3)
    if unseen < far < math.inf:
        unseen += pull * (far - unseen)
    unseen = max(min(unseen, limit), most)
    if math.isclose(unseen, least):
        return most

    # A beta distribution with the weighted mean's first two moments: exact for two-valued scores.
    shares = (sample - least) / (unseen - least)
    weight = len(sample) + _UNSEEN_WEIGHT
    first = (shares.sum() + _UNSEEN_WEIGHT) / weight
    variance = ((np.square(shares).sum() + _UNSEEN_WEIGHT) / weight - first**2) / (weight + 1)
    size = first * (1 - first) / variance - 1
    share = betaincinv(first * size, (1 - first) * size, 1 - TAIL)
    return max(least + float(share) * (unseen - least), centre)


def average(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of independent estimates. Each side's margins add in quadrature, keeping skew."""
    values = [each.value for each in estimates if each.value is not None]
    intervals = [each.interval for each in estimates if each.interval is not None]
    if not estimates or len(values) < len(estimates):
        return Estimate()
    centre = sum(values) / len(values)
    if len(intervals) < len(estimates):
        return Estimate(centre)
    below, above = np.linalg.norm(np.transpose(intervals) - values, axis=1) / len(values)
    return Estimate(centre, (centre - float(below), centre + float(above)))
