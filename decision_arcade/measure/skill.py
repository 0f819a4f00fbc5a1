"""Skill: the share of the oracle's edge over chance that a player's choices keep."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from decision_arcade.measure.intervals import TAIL, Estimate, Floats, Interval


class Grade(NamedTuple):
    """The oracle's value of the option chosen, beside the values of all that were offered."""

    chosen: float
    mean: float
    best: float
    worst: float

    @property
    def loss(self) -> float:
        return self.best - self.chosen


def grade(values: Mapping[str, float], choice: str | None) -> Grade:
    """An invalid reply, whose `choice` is None, is graded as the worst option."""
    offered = values.values()
    worst = min(offered)
    chosen = worst if choice is None else values[choice]
    return Grade(chosen, sum(offered) / len(offered), max(offered), worst)


def skill(clusters: Iterable[ArrayLike], *, alike: bool = False) -> Estimate:
    """100 x sum(chosen - mean) / sum(best - mean), with a 95% interval.

    It has no value where nothing was at stake, and one cluster alone gives no interval.

    A cluster holds the `Grade` rows of one game or group; only clusters are taken to be
    independent. `alike` says that a cluster's rows may be near copies, so that a whole cluster
    could go wrong at once even if none has yet.
    """
    parts = [
        np.asarray(cluster, dtype=float).reshape(-1, len(Grade._fields)) for cluster in clusters
    ]
    if not parts:
        return Estimate()
    members = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    chosen, mean, best, worst = np.concatenate(parts).T
    at_stake = best > worst
    if not at_stake.any():
        return Estimate()
    loss, stake, span = ((best - other)[at_stake] for other in (chosen, mean, worst))
    members = np.unique(members[at_stake], return_inverse=True)[1]
    value = float(100 * (1 - loss.sum() / stake.sum()))
    if not members.any():
        return Estimate(value)
    low, high = _lost_share_interval(loss, stake, span, members, alike)
    reach = span.sum() / stake.sum()
    return Estimate(value, (float(100 * (1 - high * reach)), float(100 * (1 - low * reach))))


def _lost_share_interval(
    loss: Floats,
    stake: Floats,
    span: Floats,
    members: NDArray[np.intp],
    alike: bool,
) -> Interval:
    """Bounds on the loss, as a share of the most that could have been lost."""
    from scipy.special import ndtri, stdtrit

    residuals = (loss - stake * loss.sum() / stake.sum()) / span.sum()
    weights = np.bincount(members, stake) / stake.sum()
    by_decision = np.square(residuals).sum()
    left_out = np.bincount(members, residuals) / np.maximum(1 - weights, 1e-12)
    by_cluster = np.square(left_out).sum() * (1 - 1 / len(weights))
    # A few long games among short ones are worth fewer degrees of freedom than their number.
    freedom = max(1 / np.square(weights).sum() - 1, 1)
    variance = max(by_decision, by_cluster * (stdtrit(freedom, TAIL) / ndtri(TAIL)) ** 2)

    # The sample may have missed a kind of mistake. One more is imagined, as large as mistakes
    # have been seen to bunch: this is what keeps a flawless record from an interval of no width.
    one = span.max() / span.sum()
    spans = np.bincount(members, span) / span.sum()
    whole = max(np.square(spans).sum(), one)
    bunching = (by_cluster + one * (whole if alike else one)) / (by_decision + one**2)
    unseen = min(one * max(bunching, 1), whole)

    share = loss.sum() / span.sum()
    return 1 - _upper_bound(1 - share, variance, unseen), _upper_bound(share, variance, unseen)


def _upper_bound(share: float, variance: float, unseen: float) -> float:
    """A beta quantile, after adding weight `unseen` at 1: Clopper-Pearson for weighted data."""
    from scipy.special import betaincinv

    centre = (share + unseen) / (1 + unseen)
    if share >= 1 - 1e-12:
        return 1.0
    spread = (variance + (unseen * (1 - centre)) ** 2) / (1 + unseen) ** 2
    size = centre * (1 - centre) / spread - 1
    if size <= 0:
        return 1.0
    return max(float(betaincinv(centre * size, (1 - centre) * size, 1 - TAIL)), share)
