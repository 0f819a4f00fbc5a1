"""A confidence sequence for a paired difference: an interval that holds whenever you stop.

For each candidate difference, a gambler bets on every new cluster that the truth lies above it,
and another that it lies below. Where the candidate is right the game is fair, so by Ville's
inequality either one multiplies their money by 40 with probability at most 2.5%, however long
they play. Candidates on which they do are ruled out for good. Each gambler spreads their money
over constant bets by a Beta(1, 1/2) law, which does nearly as well as the best bet in hindsight.
Nothing is assumed of the data but independent clusters and the stated bounds.
"""

from typing import Literal, NamedTuple

import numpy as np

from decision_arcade.measure.intervals import Interval

Verdict = Literal["better", "worse", "same", "unclear"]
Requirement = Literal["better", "not-worse"]

REQUIREMENTS: tuple[Requirement, ...] = ("better", "not-worse")
_WINNING_WEALTH = 2 / 0.05
_BETS = np.sin(np.pi / 2 * (np.arange(12) + 0.5) / 12) ** 2
# Bold bets get the most, as they are the ones that pay between players that mostly agree.
_PURSE = np.sqrt(_BETS) / np.sqrt(_BETS).sum()
_ABOVE_ZERO = np.concatenate(
    [np.arange(1, 300) / 10, np.arange(60, 400) / 2, np.geomspace(200, 50_000, 60).round()]
)
_CANDIDATES = np.concatenate([-_ABOVE_ZERO[::-1], [0], _ABOVE_ZERO])


class Bounds(NamedTuple):
    """What any one cluster can hold, known before it is seen."""

    lead: float
    """The most that either player can be ahead by."""
    least_stake: float
    most_stake: float


class _LowerBound:
    def __init__(self, bounds: Bounds) -> None:
        self.value = -np.inf
        self._open = _CANDIDATES
        fair = np.maximum(self._open * bounds.least_stake, self._open * bounds.most_stake) / 100
        self._worst_loss = np.maximum(bounds.lead + fair, 1e-9 * bounds.lead)
        self._wealth = np.tile(_PURSE, (len(self._open), 1))

    def add(self, lead: float, stake: float) -> None:
        returns = (lead - self._open / 100 * stake) / self._worst_loss
        self._wealth *= 1 + np.outer(returns, _BETS)
        # Candidates fall in order, so only the one next above the truth can fall wrongly.
        if len(self._open) and self._wealth[0].sum() >= _WINNING_WEALTH:
            standing = self._wealth.sum(axis=1) < _WINNING_WEALTH
            fallen = int(standing.argmax()) if standing.any() else len(standing)
            self.value = float(self._open[fallen - 1]) + 0.0
            self._open, self._worst_loss = self._open[fallen:], self._worst_loss[fallen:]
            self._wealth = self._wealth[fallen:]


class PairedTest:
    """Estimates 100 x sum(lead) / sum(stake), one independent cluster at a time."""

    def __init__(self, bounds: Bounds, margin: float, require: Requirement | None = None) -> None:
        self.margin = margin
        self.require = require
        self.clusters = 0
        self._lead = self._stake = 0.0
        self._from_below, self._from_above = _LowerBound(bounds), _LowerBound(bounds)

    def add(self, lead: float, stake: float) -> None:
        """`lead` is A's result less B's, summed over the cluster."""
        self.clusters += 1
        self._lead += lead
        self._stake += stake
        self._from_below.add(lead, stake)
        self._from_above.add(-lead, stake)

    @property
    def difference(self) -> float | None:
        return 100 * self._lead / self._stake if self._stake else None

    @property
    def interval(self) -> Interval | None:
        """95% over all stopping times. None until the data bound both sides."""
        low, high, difference = (
            self._from_below.value,
            0.0 - self._from_above.value,
            self.difference,
        )
        if difference is None or np.isinf(low) or np.isinf(high):
            return None
        return min(low, difference), max(high, difference)

    @property
    def verdict(self) -> Verdict:
        low, high = self.interval or (-np.inf, np.inf)
        if low > 0:
            return "better"
        if high < 0:
            return "worse"
        return "same" if -self.margin < low and high < self.margin else "unclear"

    @property
    def requirement_met(self) -> bool:
        floor = 0 if self.require == "better" else -self.margin
        return self.interval is not None and self.interval[0] > floor

    @property
    def settled(self) -> bool:
        """Whether to stop. Being worse, but perhaps within the margin, leaves `not-worse` open."""
        if self.verdict == "worse" and self.require == "not-worse":
            assert self.interval
            return self.requirement_met or self.interval[1] <= -self.margin
        return self.verdict != "unclear"
