"""Santorini on bitboards, in the subset of Python that Numba also compiles for the oracle.

A square is one bit. A row is six bits wide, so that a shift off its edge lands on a spare bit.
"""

Floors = tuple[int, int, int, int]
"""The squares built to at least level 1, 2 and 3, and those with a dome."""
Workers = tuple[int, int, int, int]
"""Squares in the order of play: the active worker, a rival, its partner, the other rival.
A worker that is not yet placed is 0."""

SIZE = 5
TOP, DOME = 3, 4
_ROW = SIZE + 1
SQUARES = {
    f"{column}{row + 1}": 1 << (row * _ROW + offset)
    for offset, column in enumerate("abcde")
    for row in range(SIZE)
}
BOARD = sum(SQUARES.values())
CENTRE = SQUARES["c3"]


def around(square: int) -> int:
    row = square | square << 1 | square >> 1
    return (row | row << _ROW | row >> _ROW) & BOARD & ~square


def level(floors: Floors, square: int) -> int:
    first, second, third, domes = floors
    return (
        (first & square > 0) + (second & square > 0) + (third & square > 0) + (domes & square > 0)
    )


def centrality(square: int) -> int:
    """2 in the centre, 1 next to it, 0 on the edge."""
    return 2 if square == CENTRE else int(square & around(CENTRE) > 0)


def free(floors: Floors, workers: Workers) -> int:
    return BOARD & ~(floors[3] | workers[0] | workers[1] | workers[2] | workers[3])


def builds(floors: Floors, workers: Workers) -> int:
    """Where the active worker can build. After a move, the square that it left is always one."""
    return around(workers[0]) & free(floors, workers)


def steps(floors: Floors, workers: Workers, worker: int) -> int:
    """Where the worker on this square can move: at most one level up, and any number down."""
    return around(worker) & free(floors, workers) & ~floors[level(floors, worker) + 1]


def climbs(floors: Floors, workers: Workers, worker: int) -> int:
    return steps(floors, workers, worker) & floors[level(floors, worker)]


def moved(workers: Workers, square: int) -> Workers:
    return square, workers[1], workers[2], workers[3]


def built(floors: Floors, square: int) -> Floors:
    first, second, third, domes = floors
    return first | square, second | first & square, third | second & square, domes | third & square


def passed(workers: Workers) -> Workers:
    """The order of play once the active worker has had its turn."""
    return workers[1], workers[2], workers[3], workers[0]
