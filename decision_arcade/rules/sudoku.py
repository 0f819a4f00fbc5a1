"""Solves and makes Sudoku puzzles.

A grid is one integer of 729 bits: bit `81 * (digit - 1) + cell` says that the cell can still take
the digit. A rule is a set of nine such bits of which a solution has exactly one. All 81 rules of a
kind have one shape, so a few shifts check them together.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from decision_arcade.luck import Luck

DIGITS = range(1, 10)
FEWEST_DECISIONS = 5


def bit(cell: int, digit: int) -> int:
    return 1 << (81 * (digit - 1) + cell)


def indexes(bits: int) -> Iterator[int]:
    """The places of the set bits, lowest first."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class Kind(NamedTuple):
    """The 81 rules of one shape."""

    shifts: tuple[int, ...]
    shape: int
    anchors: int
    """The lowest bit of each rule."""

    @classmethod
    def of(cls, shifts: Sequence[int]) -> "Kind":
        shape, anchors, covered = sum(1 << shift for shift in shifts), 0, 0
        for index in range(729):
            if not covered >> index & 1:
                anchors, covered = anchors | 1 << index, covered | shape << index
        return cls(tuple(shifts), shape, anchors)

    def singles(self, grid: int) -> int:
        """The bits of `grid` that are alone in their rule."""
        once = twice = 0
        for shift in self.shifts:
            shifted = grid >> shift
            twice |= once & shifted
            once |= shifted
        return ((once ^ twice) & self.anchors) * self.shape & grid

    def rules(self) -> list[int]:
        return [self.shape << anchor for anchor in indexes(self.anchors)]


CELL = Kind.of(range(0, 729, 81))
ROW = Kind.of(range(9))
COLUMN = Kind.of(range(0, 81, 9))
BOX = Kind.of((0, 1, 2, 9, 10, 11, 18, 19, 20))
_RULES = [rule for kind in (CELL, ROW, COLUMN, BOX) for rule in kind.rules()]


def _rules_by_bit() -> list[list[int]]:
    found: list[list[int]] = [[] for _ in range(729)]
    for rule in _RULES:
        for index in indexes(rule):
            found[index].append(rule)
    return found


RULES_OF = _rules_by_bit()
"""For each bit, its cell's, row's, column's and box's rule."""
_EVERYTHING = (1 << 729) - 1
_SURVIVORS = [_EVERYTHING ^ (a | b | c | d) | 1 << i for i, (a, b, c, d) in enumerate(RULES_OF)]


class Grid(NamedTuple):
    candidates: int = _EVERYTHING
    """Placed digits stay in here."""
    placed: int = 0

    def place(self, bits: int) -> "Grid":
        candidates = self.candidates
        for index in indexes(bits):
            candidates &= _SURVIVORS[index]
        return Grid(candidates, self.placed | bits)

    def bar(self, bits: int) -> "Grid":
        return Grid(self.candidates & ~bits, self.placed)

    def settled(self) -> "Grid":
        """With each cell that has one candidate filled, until none is left."""
        grid = self
        while singles := CELL.singles(grid.candidates) & ~grid.placed:
            grid = grid.place(singles)
        return grid

    def forced(self) -> int:
        """The unplaced digits that have nowhere else to go in a row, a column or a box."""
        bits = self.candidates
        return (ROW.singles(bits) | COLUMN.singles(bits) | BOX.singles(bits)) & ~self.placed

    def deduced(self, goal: int = 0) -> "Grid":
        """With all placed that follows from lone candidates and forced digits, or up to `goal`."""
        grid = self
        while not grid.placed & goal and (
            singles := CELL.singles(grid.candidates) & ~grid.placed or grid.forced()
        ):
            grid = grid.place(singles)
        return grid

    def asked(self) -> int | None:
        """Of the cells with a forced digit, else of all: the first with the fewest candidates."""
        pool = self.forced() or self.candidates & ~self.placed
        cells = sorted({index % 81 for index in indexes(pool)})
        return min(
            cells, key=lambda cell: (self.candidates >> cell & CELL.shape).bit_count(), default=None
        )

    def digits(self, cell: int) -> list[int]:
        return [index // 81 + 1 for index in indexes(self.candidates & CELL.shape << cell)]


def cell_digits(bits: int) -> list[int]:
    """Each cell's digit among `bits`, or 0."""
    digits = [0] * 81
    for index in indexes(bits):
        digits[index % 81] = index // 81 + 1
    return digits


def solutions(grid: Grid) -> Iterator[int]:
    """Every way to finish the grid, trying first the rule with the fewest choices."""
    candidates, placed = grid = grid.deduced()
    if placed & ~candidates:
        return
    choices = [candidates & rule for rule in _RULES if not placed & rule]
    if not choices:
        yield placed
        return
    for index in indexes(min(choices, key=int.bit_count)):
        yield from solutions(grid.place(1 << index))


def _full_grid(luck: Luck, attempt: int) -> list[int]:
    """A solution's bits, cell by cell."""
    # The boxes on the diagonal share no rule, so any digits in them can be completed.
    start = sum(
        bit(corner + shift, digit)
        for corner in (0, 30, 60)
        for shift, digit in zip(
            BOX.shifts, luck.shuffled(DIGITS, f"box {corner}", attempt), strict=True
        )
    )
    # The search tries low digits first. Renaming them leaves no digit likelier anywhere.
    names = luck.shuffled(DIGITS, "digits", attempt)
    digits = cell_digits(next(solutions(Grid().place(start))))
    return [bit(cell, names[digit - 1]) for cell, digit in enumerate(digits)]


def _decisions(givens: int, solution: int) -> int:
    grid, asked = Grid().place(givens).settled(), 0
    while (cell := grid.asked()) is not None:
        grid, asked = grid.place(solution & CELL.shape << cell).settled(), asked + 1
    return asked


def make_puzzle(luck: Luck) -> tuple[int, int]:
    """A seed's givens and solution. Deduction alone solves it, so that solution is the only one."""
    for attempt in count():
        cells = luck.shuffled(_full_grid(luck, attempt), "dig", attempt)
        # For each cell, last first: the grid of the cells whose turn to be dug comes after it.
        undug = [Grid()]
        for given in cells[:0:-1]:
            undug.append(undug[-1].place(given))
        kept = Grid()
        for given, later in zip(cells, reversed(undug), strict=True):
            rest = Grid(kept.candidates & later.candidates, kept.placed | later.placed)
            if not rest.deduced(goal=given).placed & given:
                kept = kept.place(given)
        if _decisions(kept.placed, sum(cells)) >= FEWEST_DECISIONS:
            break
    return kept.placed, sum(cells)
