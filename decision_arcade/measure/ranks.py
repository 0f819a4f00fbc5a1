"""Ranks that claim no more than the games show."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from decision_arcade.measure.intervals import TAIL, Floats, Interval

MAX_INVALID = 0.05
"""A player with a larger share of invalid replies is unranked."""

_Z_TEST = 1.959964
_Z_POWER = 0.841621
"""The normal quantile for four chances in five of separating two players."""
_FEWEST_DECISIVE = math.ceil(-math.log2(TAIL))
_EXACT_UP_TO = 14


class Place(NamedTuple):
    rank: int | None = None
    tied_with: str | None = None
    """The next player down that this one is not separated from."""
    more_games: int | None = None
    """About how many more seeds would separate the two. None if no gap has been seen."""
    beats: tuple[str, ...] = ()
    """Those that it is separated from, which may include some of its own rank."""


def leads(differences: Floats) -> bool:
    """Whether paired differences are above zero by more than luck: a sign-flip test at 5%."""
    decisive = differences[differences != 0]
    total = decisive.sum()
    if len(decisive) > _EXACT_UP_TO:
        return bool(total > _Z_TEST * np.linalg.norm(decisive))
    sums = np.zeros(1)
    for difference in decisive:
        sums = np.concatenate([sums + difference, sums - difference])
    return bool(np.mean(sums >= total - 1e-9 * abs(total)) <= TAIL)


def more_needed(differences: Floats) -> int | None:
    """Further pairs for `leads` to hold four times in five, if the gap seen so far is real."""
    if not len(differences):
        return None
    gap, size = abs(differences.mean()), math.sqrt(np.square(differences).mean())
    if gap <= 1e-9 * size:
        return None
    needed = max(
        ((_Z_TEST * size + _Z_POWER * differences.std()) / gap) ** 2,
        _FEWEST_DECISIVE * len(differences) / np.count_nonzero(differences),
    )
    return int(float(f"{max(math.ceil(needed) - len(differences), 1):.2g}"))


def places(
    order: Sequence[str],
    differences: Callable[[str, str], Floats],
    intervals: Mapping[str, Interval | None],
    pairs_per_seed: int = 1,
) -> dict[str, Place]:
    """Ranks players, given best first. A rank ends only where all above beat all below.

    One beats another if it leads on the seeds that they share, or if their intervals are apart.
    """

    def beats(upper: str, lower: str) -> bool:
        above, below = intervals.get(upper), intervals.get(lower)
        return bool(above and below and above[0] > below[1]) or leads(differences(upper, lower))

    found = {}
    rank = tied_until = 0
    for index, label in enumerate(order):
        rank = index + 1 if index >= tied_until else rank
        beaten = tuple(lower for lower in order[index + 1 :] if beats(label, lower))
        level = [at for at in range(index + 1, len(order)) if order[at] not in beaten]
        tied_until = max(tied_until, max(level, default=index) + 1)
        rival = order[level[0]] if level else None
        more = None if rival is None else more_needed(differences(label, rival))
        found[label] = Place(rank, rival, more and math.ceil(more / pairs_per_seed), beaten)
    return found


def too_many_invalid(invalid: int, replies: int) -> str | None:
    """The reason that a player is unranked, if it is."""
    if invalid <= MAX_INVALID * replies:
        return None
    return f"{invalid:,} of {replies:,} replies were invalid (over {MAX_INVALID:.0%})"
