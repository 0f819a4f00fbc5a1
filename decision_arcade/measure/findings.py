"""An exam's figures as plain sentences. Each needs evidence that luck would rarely give."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import sqrt
from typing import NamedTuple

from decision_arcade.measure.calibration import Calibration
from decision_arcade.measure.intervals import Estimate

_STANDARD_ERRORS = 3.5
_NOTABLE_EXCESS = 0.1
_NEARLY_ALWAYS = 0.9


class Pick(NamedTuple):
    """A valid answer, with the keys in the order shown."""

    shown: Sequence[str]
    choice: str
    values: Mapping[str, float]

    @property
    def slot(self) -> int:
        return self.shown.index(self.choice)


def _stands_out(share: float, expected: float, count: int) -> bool:
    error = sqrt(expected * (1 - expected) / count)
    return share - expected > max(_NOTABLE_EXCESS, _STANDARD_ERRORS * error)


def against_chance(skill: Estimate) -> Iterator[str]:
    if skill.value is None:
        return
    if skill.interval is None:
        yield "too few independent positions to tell it from chance"
    elif skill.interval[0] > 0:
        yield "reliably better than chance"
    elif skill.interval[1] < 0:
        yield "reliably worse than chance"
    else:
        yield "no better than chance on this evidence"


def slot_habits(picks: Sequence[Pick]) -> Iterator[str]:
    if not picks:
        return
    expected = sum(1 / len(pick.shown) for pick in picks) / len(picks)
    for name, slot in (("first", 0), ("last", -1)):
        share = sum(pick.choice == pick.shown[slot] for pick in picks) / len(picks)
        if _stands_out(share, expected, len(picks)):
            yield f"picks the {name} option {share:.0%} of the time (chance: {expected:.0%})"


def key_habits(picks: Sequence[Pick]) -> Iterator[str]:
    """The commonest key that is picked nearly whenever offered, and far more than it deserves."""
    offered = Counter(key for pick in picks for key in pick.shown)
    for key, times in Counter(pick.choice for pick in picks).most_common(1):
        share = times / offered[key]
        with_key = [pick.values for pick in picks if key in pick.values]
        deserved = sum(values[key] == max(values.values()) for values in with_key) / offered[key]
        expected = max(deserved, sum(1 / len(values) for values in with_key) / offered[key])
        if share >= _NEARLY_ALWAYS and _stands_out(share, expected, offered[key]):
            habit = "always" if share == 1 else f"nearly always ({share:.0%})"
            when = "" if offered[key] == len(picks) else " when it is offered"
            yield f"{habit} picks {key!r}{when}, which is best {deserved:.0%} of the time"


def overconfidence(calibration: Calibration) -> Iterator[str]:
    count = sum(each.n for each in calibration.bins)
    if calibration.confidence is None:
        return
    right = sum(each.n * each.best_rate for each in calibration.bins) / count
    if count >= 30 and _stands_out(calibration.confidence, right, count):
        yield f"overconfident: {calibration.confidence:.0%} sure on average, {right:.0%} right"
