"""Sudoku: name the digit of one cell at a time."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from types import MappingProxyType
from typing import NamedTuple

from decision_arcade.errors import InputError
from decision_arcade.game import Control, Game, Json, Option, Outcome, Question
from decision_arcade.luck import Luck
from decision_arcade.rules import sudoku as solver
from decision_arcade.rules.sudoku import Grid, bit, cell_digits

RAW_INSTRUCTIONS = (
    "Choose the digit for the Sudoku cell marked ?. "
    "Each row, column and 3x3 box holds 1 to 9 once each."
)
HINTED_INSTRUCTIONS = (
    "Choose the digit for the Sudoku cell marked ?. Each option counts the other cells of that "
    "row, column and box that can take the digit. A 0 means that it has nowhere else to go."
)
POINTS_PER_DECISION = 10
POINTS_FOR_SOLVING = 100
MISTAKES_ALLOWED = 3

_BARRED = re.compile(r"r([1-9])c([1-9])\s*not\s*([1-9])", re.IGNORECASE)
_ROWS = range(0, 81, 9)


class State(NamedTuple):
    """The integers are sets of (cell, digit), in the solver's layout."""

    givens: int
    solution: int
    grid: Grid
    asked: int | None
    right: int = 0
    wrong: int = 0
    last: tuple[int, int] | None = None
    """The cell and digit of the last decision."""


def _opening(givens: int, solution: int, wrong: int = 0) -> State:
    grid = Grid().place(givens).bar(wrong).settled()
    return State(givens, solution, grid, grid.asked(), wrong=wrong)


@lru_cache(maxsize=4096)
def _seeded_opening(luck: Luck) -> State:
    return _opening(*solver.make_puzzle(luck))


def _other_places(state: State, key: str) -> list[int]:
    """How many other cells of the asked cell's row, column and box can take this digit."""
    assert state.asked is not None
    rules = solver.RULES_OF[bit(state.asked, int(key)).bit_length() - 1][1:]
    return [(state.grid.candidates & rule).bit_count() - 1 for rule in rules]


def _marks(state: State) -> list[str]:
    return [str(digit) if digit else "." for digit in cell_digits(state.grid.placed)]


def _read_givens(text: str) -> int:
    marks = "".join(re.sub(r"[|/,+-]", " ", text).split())
    if stray := re.search(r"[^0-9._]", marks):
        raise InputError(f"{stray[0]!r} is no Sudoku cell: use 1 to 9, and . or 0 for empty")
    if len(marks) != 81:
        raise InputError(f"a Sudoku position has 81 cells, and this one has {len(marks)}")
    return sum(bit(cell, int(mark)) for cell, mark in enumerate(marks) if mark not in "0._")


class Sudoku(Game[State]):
    """A puzzle of about 25 givens and one solution, played one asked cell at a time.

    The engine fills every cell that has one candidate, then asks about a cell where a digit has
    nowhere else to go, or else one with the fewest candidates. A right digit scores 10 and solving
    100. A wrong one is barred from its cell, and the third ends the game. There is no guard.
    `greedy` takes the digit with the fewest other places in a row, column or box; the oracle reads
    the solution. A position is 81 cells, `.` or `0` for empty, then any barred digits as
    `r1c2 not 3`.
    """

    id = "sudoku"
    title = "Sudoku"
    menu_order = 5
    max_steps = 100
    score_range = (0, POINTS_FOR_SOLVING + POINTS_PER_DECISION * (81 - 17))
    """No puzzle with one solution has fewer than 17 givens."""
    columns = MappingProxyType({"solved": "solved", "mistakes": "mistakes"})
    blunder = 1.0
    oracle_sees_more = True

    def reset(self, seed: int) -> State:
        return _seeded_opening(self.luck(seed))

    def all_keys(self, control: Control) -> tuple[str, ...]:
        return tuple("123456789")

    def offered(self, state: State, control: Control) -> tuple[str, ...]:
        return () if state.asked is None else tuple(map(str, state.grid.digits(state.asked)))

    def observe(self, state: State, control: Control) -> Question:
        marks, lines = _marks(state), []
        if state.asked is not None:
            marks[state.asked] = "?"
            lines.append(f"Asked: row {state.asked // 9 + 1}, column {state.asked % 9 + 1}")
        lines += [f"Row {at // 9 + 1}: {' '.join(marks[at : at + 9])}" for at in _ROWS]
        keys = self.offered(state, control)
        if control == "raw":
            instructions, texts = RAW_INSTRUCTIONS, [f"write {key}" for key in keys]
        else:
            instructions, hint = HINTED_INSTRUCTIONS, "other places: row {}, column {}, box {}"
            texts = [hint.format(*_other_places(state, key)) for key in keys]
        return Question("\n".join(lines), instructions, tuple(map(Option, keys, texts)))

    def step(self, state: State, action: str) -> State:
        givens, solution, grid, cell, right, wrong, _ = state
        assert cell is not None
        played = bit(cell, int(action))
        if played & solution:
            grid, right = grid.place(played), right | played
        else:
            grid, wrong = grid.bar(played), wrong | played
        # A last mistake fills nothing in, so it cannot solve the puzzle.
        if wrong.bit_count() < MISTAKES_ALLOWED:
            grid = grid.settled()
            asked = grid.asked()
        else:
            asked = None
        return State(givens, solution, grid, asked, right, wrong, (cell, int(action)))

    def outcome(self, state: State) -> Outcome:
        score = POINTS_PER_DECISION * state.right.bit_count()
        if state.asked is not None:
            return Outcome((score,))
        if state.grid.placed == state.solution:
            return Outcome((score + POINTS_FOR_SOLVING,), over=True, reason="solved")
        return Outcome((score,), over=True, reason="three mistakes")

    def public(self, state: State) -> Json:
        """`{board, kinds, asked, candidates, last, mistakes, mistakes_allowed, score}`.

        `board` is nine rows of digits, 0 for empty, and `kinds` nine rows of "given", "auto"
        (filled by the engine), "right" (played) or null. `asked` is a cell, 0 to 80 in reading
        order, or null at the end; `candidates` are its digits. `last` is null, or the decision just
        made: `{cell, digit, right}`.
        """
        digits = cell_digits(state.grid.placed)
        sets = {"auto": state.grid.placed, "given": state.givens, "right": state.right}
        kinds = {index % 81: kind for kind, bits in sets.items() for index in solver.indexes(bits)}
        last = state.last and {
            "cell": state.last[0],
            "digit": state.last[1],
            "right": bool(bit(*state.last) & state.right),
        }
        return {
            "board": [digits[at : at + 9] for at in _ROWS],
            "kinds": [[kinds.get(cell) for cell in range(at, at + 9)] for at in _ROWS],
            "asked": state.asked,
            "candidates": [int(key) for key in self.offered(state, "raw")],
            "last": last,
            "mistakes": state.wrong.bit_count(),
            "mistakes_allowed": MISTAKES_ALLOWED,
            "score": self.outcome(state).scores[0],
        }

    def stats(self, state: State) -> Mapping[str, float]:
        solved = state.grid.placed == state.solution
        return {"solved": int(solved), "mistakes": state.wrong.bit_count()}

    def identity(self, state: State) -> str:
        return f"{state.givens:x} {state.right:x} {state.wrong:x}"

    def phase(self, state: State) -> str:
        filled = state.grid.placed.bit_count()
        return "opening" if filled < 32 else "middle" if filled < 40 else "late"

    def greedy(self, state: State, keys: Sequence[str]) -> str:
        return min(keys, key=lambda key: sorted(_other_places(state, key)))

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        """1 for the solution's digit, and 0 for any other."""
        assert state.asked is not None
        return {key: float(bool(bit(state.asked, int(key)) & state.solution)) for key in keys}

    def position(self, state: State) -> str:
        still_open = (
            f"r{cell // 9 + 1}c{cell % 9 + 1} not {plane + 1}"
            for plane, cell in (divmod(index, 81) for index in solver.indexes(state.wrong))
            if not state.grid.placed & solver.CELL.shape << cell
        )
        return " ".join(["".join(_marks(state)), *still_open])

    def from_position(self, text: str, seed: int) -> State:
        givens = _read_givens(_BARRED.sub(" ", text))
        barred = {(9 * int(r) + int(c) - 10, int(digit)) for r, c, digit in _BARRED.findall(text)}
        if len(barred) >= MISTAKES_ALLOWED:
            raise InputError("a Sudoku position bars at most two digits: a third ends the game")
        wrong = sum(bit(cell, digit) for cell, digit in barred)
        found = list(islice(solver.solutions(Grid().place(givens).bar(wrong)), 2))
        if len(found) != 1:
            reason = "several solutions" if found else "no solution"
            raise InputError(f"this Sudoku has {reason}, and needs exactly one")
        return _opening(givens, found[0], wrong)
