"""The Santorini oracle: alpha-beta over whole turns, in integers."""

from collections.abc import Sequence

from numba import njit
from numba.extending import register_jitable

from decision_arcade.rules import santorini as rules
from decision_arcade.rules.santorini import Floors, Workers

DEPTH = 4
"""Turns searched, the one being decided included: one for each worker."""
WIN = 10_000
LEVEL_WORTH = (0, 100, 260)
CLIMB_WORTH = (35, 70, 130)
"""For each square one level up that a worker can step to, by its level. Two count at most."""
CENTRALITY_WORTH = 14
STEPS_WORTH = (-200, -70, -30, -12, 0, 5, 9, 12, 14)
"""By the number of steps open to a worker: one with none loses the game on its turn."""

for _rule in (
    *(rules.around, rules.level, rules.centrality, rules.free, rules.builds),
    *(rules.steps, rules.climbs, rules.moved, rules.built, rules.passed),
):
    register_jitable(_rule)


@register_jitable  # type: ignore[untyped-decorator]
def _count(squares: int) -> int:
    count = 0
    while squares:
        squares &= squares - 1
        count += 1
    return count


@register_jitable  # type: ignore[untyped-decorator]
def _estimate(floors: Floors, workers: Workers) -> int:
    """The active side's lead."""
    lead, sign = 0, 1
    for worker in workers:
        level = rules.level(floors, worker)
        lead += sign * (
            LEVEL_WORTH[level]
            + CLIMB_WORTH[level] * min(_count(rules.climbs(floors, workers, worker)), 2)
            + CENTRALITY_WORTH * rules.centrality(worker)
            + STEPS_WORTH[_count(rules.steps(floors, workers, worker))]
        )
        sign = -sign
    return lead


@njit("int64(UniTuple(int64, 4), UniTuple(int64, 4), int64, int64, int64)", cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _search(floors: Floors, workers: Workers, depth: int, alpha: int, beta: int) -> int:
    """The worth of the turn about to start, to its side. Sooner wins are worth a little more."""
    placing = workers[0] == 0
    targets = rules.free(floors, workers) if placing else rules.steps(floors, workers, workers[0])
    if targets == 0:
        return -WIN - depth
    if targets & floors[2]:
        return WIN + depth
    if depth <= 0 and not placing:
        return int(_estimate(floors, workers))
    while targets:
        # Higher squares are usually better, and trying them first prunes more.
        highest = targets & floors[1] or targets & floors[0] or targets
        target = highest & -highest
        targets ^= target
        there = rules.moved(workers, target)
        sites = target if placing else rules.builds(floors, there)
        while sites:
            site = sites & -sites
            sites ^= site
            after = floors if placing else rules.built(floors, site)
            alpha = max(alpha, -_search(after, rules.passed(there), depth - 1, -beta, -alpha))
            if alpha >= beta:
                return alpha
    return alpha


def best_worth(endings: Sequence[tuple[Floors, Workers]], depth: int = DEPTH) -> int:
    """The worth to the mover of the best of these ways to end its turn; none means it won."""
    if not endings:
        return WIN + depth
    best = -2 * WIN
    for floors, workers in endings:
        best = max(best, -_search(floors, workers, depth - 1, -2 * WIN, -best))
    return best
