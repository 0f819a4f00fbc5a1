"""Drop7: drop numbered discs, set off chains, and outlast the rising floor."""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from decision_arcade.errors import InputError, unknown
from decision_arcade.game import Control, Game, Json, Option, Outcome, Question, Tapes
from decision_arcade.luck import Luck
from decision_arcade.oracles.scale import capped_loss_values
from decision_arcade.rules import drop7 as rules
from decision_arcade.rules.drop7 import CELLS, COVER, LAYER, MOVES_PER_RISE, SIZE, UNKNOWN

INSTRUCTIONS = (
    "Choose the column for this Drop7 disc. A disc clears when its number equals the length of "
    "its run, across or down. Two clears beside a cover reveal it. Keep the columns low."
)
MAX_MOVES = 2000
TAPE_LENGTHS = {"discs": MAX_MOVES, "hidden": SIZE * (1 + MAX_MOVES // MOVES_PER_RISE)}
LOSS_CAP = 16_384
"""The loss of expected points at which an option's value reaches 0."""
ORACLE_VERSION = 3
"""Raised with each change to the oracle's search, weights or scale."""

_MASK = bytes(disc if disc < LAYER else disc // LAYER * LAYER + UNKNOWN for disc in range(256))
_MARKS = {0: ".", COVER + UNKNOWN: "#", LAYER + UNKNOWN: "+"} | {n: str(n) for n in range(1, 8)}
_KEYS = tuple(str(column + 1) for column in range(SIZE))
_POSITION = re.compile(r"(.*)disc\s*([1-7])[\s,;]*rise\s*([1-5])\s*", re.IGNORECASE | re.DOTALL)
_EXAMPLE = "'..3..../###+### disc 4 rise 5'"


class Source(NamedTuple):
    """Where the numbers come from: written tapes if there are any, else the seed."""

    luck: Luck
    written: Mapping[str, bytes] | None = None

    def number(self, tape: str, index: int) -> int:
        if self.written is None:
            return 1 + self.luck.below(SIZE, tape, index)
        # The state at the cap shows one more disc, which is never dropped.
        return self.written[tape][index % TAPE_LENGTHS[tape]]

    def row(self, index: int) -> list[int]:
        return [self.number("hidden", index * SIZE + column) for column in range(SIZE)]


class State(NamedTuple):
    board: bytes
    """In the layout of `rules.drop7`, hidden numbers included."""
    disc: int
    source: Source
    moves: int = 0
    tally: tuple[int, ...] = (0,) * rules.TALLY_SIZE
    alive: bool = True
    last: tuple[bytes, int, int] | None = None
    """The board before the last move, and that move's column and disc."""

    @property
    def seen(self) -> bytes:
        return self.board.translate(_MASK)

    @property
    def to_rise(self) -> int:
        return MOVES_PER_RISE - self.moves % MOVES_PER_RISE


class Preview(NamedTuple):
    """What a drop is sure to do before any rise, whatever the hidden numbers."""

    tally: list[int]
    heights: list[int]
    overflows: bool


def _preview(state: State, key: str) -> Preview:
    board, column, tally = bytearray(state.seen), int(key) - 1, [0] * rules.TALLY_SIZE
    board[column * SIZE + rules.height(board, column)] = state.disc
    while found := rules.matches(board):
        # A number that has just shown may clear in this step too, so no later step is sure.
        is_last = tally[rules.REVEALS] > 0
        rules.clear(board, found, tally[rules.DEPTH] + 1, tally)
        if is_last:
            break
    overflows = not tally[rules.REVEALS] and rules.overflows(board, state.to_rise == 1)
    return Preview(tally, [rules.height(board, each) for each in range(SIZE)], overflows)


def _hint(state: State, key: str) -> str:
    tally, heights, overflows = _preview(state, key)
    return (
        f"clears {tally[rules.CLEARS]}, chain {tally[rules.DEPTH]}, cracks {tally[rules.CRACKS]}, "
        f"reveals {tally[rules.REVEALS]}, "
        + ("overflows" if overflows else f"height {heights[int(key) - 1]}")
    )


def _rising_row(source: Source, moves: int) -> list[int]:
    """The hidden numbers that rise once `moves` moves are played, if any do."""
    return [] if moves % MOVES_PER_RISE else source.row(moves // MOVES_PER_RISE)


def _rows(board: bytes) -> list[list[str]]:
    """The marks that a player sees, top row first."""
    seen = board.translate(_MASK)
    return [[_MARKS[disc] for disc in seen[row::SIZE]] for row in reversed(range(SIZE))]


def _filled_rows(board: bytes) -> list[list[str]]:
    return [row for row in _rows(board) if set(row) != {"."}] or [["."] * SIZE]


def _last_move(state: State) -> Json | None:
    if state.last is None:
        return None
    before, column, disc = state.last
    frames: rules.Frames = []
    row = _rising_row(state.source, state.moves)
    rules.play(bytearray(before), column, disc, row, [0] * rules.TALLY_SIZE, frames)
    shown = [
        {
            "kind": kind,
            "board": _rows(board),
            "cleared": [[SIZE - 1 - cell % SIZE, cell // SIZE] for cell in cleared],
            "points": points,
        }
        for kind, board, cleared, points in frames or ()
    ]
    landing = SIZE - 1 - rules.height(bytearray(before), column)
    return {"row": landing, "column": column, "disc": disc, "frames": shown}


def _opening(source: Source) -> State:
    board = bytearray(CELLS)
    board[::SIZE] = (COVER + number for number in source.row(0))
    return State(bytes(board), source.number("discs", 0), source)


def _read_board(text: str, luck: Luck) -> bytes:
    rows = [re.sub(r"[\s,;]", "", row).replace("0", ".") for row in re.split(r"[/\n]", text)]
    rows = [row for row in rows if row]
    if not 1 <= len(rows) <= SIZE or not all(re.fullmatch(r"[1-7.#+]{7}", row) for row in rows):
        raise InputError(
            "a Drop7 board is up to seven rows of seven cells, top row first: 1 to 7, . for empty, "
            f"# for covered and + for cracked, as in {_EXAMPLE}"
        )
    board, discs = bytearray(CELLS), {mark: disc for disc, mark in _MARKS.items()}
    for row, marks in enumerate(reversed(rows)):
        for cell, mark in zip(range(row, CELLS, SIZE), marks, strict=True):
            board[cell] = discs[mark]
            if board[cell] > LAYER:
                board[cell] += 1 + luck.below(SIZE, "typed", cell) - UNKNOWN
            if row and board[cell] and not board[cell - 1]:
                raise InputError(f"a disc in column {cell // SIZE + 1} has nothing under it")
    if found := rules.matches(board):
        column, row = divmod(found.bit_length() - 1, SIZE)
        raise InputError(f"the disc in row {row + 1}, column {column + 1} would have cleared")
    return bytes(board)


def _read_tape(name: str, tapes: Tapes) -> bytes:
    tape, needed = tapes.get(name, ()), TAPE_LENGTHS[name]
    if len(tape) < needed:
        raise InputError(f"the tape {name!r} has {len(tape)} numbers and needs {needed}")
    for index, number in enumerate(tape):
        if type(number) is not int or not 1 <= number <= SIZE:
            raise InputError(f"the tape {name!r} holds 1 to 7, not {number!r} (at index {index})")
    return bytes(list(tape[:needed]))


class Drop7(Game[State]):
    """Drop a numbered disc into one of seven columns, on a 7x7 board with one covered row.

    A disc clears when its number equals the length of its unbroken run, across or down. A covered
    disc cracks at one neighbouring clear and shows its number at the second. A clear at step n of
    a chain scores 7 x n^2.5, and an empty board 70,000. After every fifth move a covered row rises,
    for 17,000, and may start a new chain. A disc pushed out of the top, or a full board, ends the
    game. The guard removes drops that are sure to end it. `greedy` takes the most sure points, then
    the lowest column. A position is its rows, top first, then the disc and the moves to the rise:
    `..3..../###+### disc 4 rise 5`.
    """

    id = "drop7"
    title = "Drop7"
    menu_order = 6
    max_steps = MAX_MOVES
    score_range = (0, None)
    columns = MappingProxyType(
        {
            "clears_per_move": "clears per move",
            "reveals_per_move": "reveals per move",
            "deepest_chain": "deepest chain",
        }
    )
    blunder = 1.0

    def reset(self, seed: int) -> State:
        return _opening(Source(self.luck(seed)))

    def tapes(self, seed: int) -> dict[str, list[int]]:
        """A seed's luck written out: `from_tapes` then plays the same game as `reset`.

        `discs` has the disc for each move. `hidden` has seven numbers for each covered row, left
        to right, starting with the opening row.
        """
        source = Source(self.luck(seed))
        return {
            name: [source.number(name, index) for index in range(length)]
            for name, length in TAPE_LENGTHS.items()
        }

    def from_tapes(self, seed: int, tapes: Tapes) -> State:
        for name in tapes:
            if name not in TAPE_LENGTHS:
                raise unknown("tape", name, TAPE_LENGTHS)
        written = {name: _read_tape(name, tapes) for name in TAPE_LENGTHS}
        return _opening(Source(self.luck(seed), written))

    def all_keys(self, control: Control) -> tuple[str, ...]:
        return _KEYS

    def offered(self, state: State, control: Control) -> tuple[str, ...]:
        tops = state.board[SIZE - 1 :: SIZE]
        legal = tuple(key for key, top in zip(_KEYS, tops, strict=True) if not top)
        if control != "assisted":
            return legal
        return tuple(key for key in legal if not _preview(state, key).overflows) or legal

    def observe(self, state: State, control: Control) -> Question:
        rows = _filled_rows(state.board)
        lines = [
            f"Disc to drop: {state.disc}. Drops until the floor rises: {state.to_rise}. "
            "Row 1 is the floor and row 7 the top; # is covered, + cracked.",
            *(f"Row {len(rows) - above}: {' '.join(row)}" for above, row in enumerate(rows)),
        ]
        options = tuple(
            Option(key, f"column {key}" if control == "raw" else _hint(state, key))
            for key in self.offered(state, control)
        )
        return Question("\n".join(lines), INSTRUCTIONS, options)

    def step(self, state: State, action: str) -> State:
        board, tally, column = bytearray(state.board), list(state.tally), int(action) - 1
        source, moves = state.source, state.moves + 1
        alive = rules.play(board, column, state.disc, _rising_row(source, moves), tally, None)
        disc, last = source.number("discs", moves), (state.board, column, state.disc)
        return State(bytes(board), disc, source, moves, tuple(tally), alive, last)

    def outcome(self, state: State) -> Outcome:
        reason = None if state.alive else "overflow"
        return Outcome((state.tally[rules.POINTS],), not state.alive, reason)

    def public(self, state: State) -> Json:
        """`{board, disc, to_rise, moves_per_rise, score, moves, last}`.

        `board` is seven rows, top first, of marks: "." empty, "1" to "7", "#" covered, "+" cracked.
        `disc` is the one to drop now. `last` is null, or the move just played: `{row, column, disc,
        frames: [{kind, board, cleared, points}]}`, with rows and columns as indexes into `board`.
        A frame's kind is "drop", "clear" or "rise", and its board is the one after that stage.
        `cleared` lists the `[row, column]` of each disc that left the frame before.
        """
        return {
            "board": _rows(state.board),
            "disc": state.disc,
            "to_rise": state.to_rise,
            "moves_per_rise": MOVES_PER_RISE,
            "score": state.tally[rules.POINTS],
            "moves": state.moves,
            "last": _last_move(state),
        }

    def stats(self, state: State) -> Mapping[str, float]:
        moves = max(state.moves, 1)
        return {
            "clears_per_move": round(state.tally[rules.CLEARS] / moves, 4),
            "reveals_per_move": round(state.tally[rules.REVEALS] / moves, 4),
            "deepest_chain": state.tally[rules.DEPTH],
        }

    def identity(self, state: State) -> str:
        return f"{state.board.hex()} {state.disc} {state.moves} {state.tally[rules.POINTS]}"

    def phase(self, state: State) -> str:
        discs = CELLS - state.board.count(0)
        return "low board" if discs < 18 else "half full" if discs < 30 else "high board"

    def greedy(self, state: State, keys: Sequence[str]) -> str:
        def merit(key: str) -> tuple[int, int]:
            tally, heights, _ = _preview(state, key)
            return tally[rules.POINTS], -heights[int(key) - 1]

        return max(keys, key=merit)

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        """1 minus the expected points lost against the best of `keys`, as a share of `LOSS_CAP`."""
        from decision_arcade.oracles.drop7_search import expected_points

        columns = [int(key) - 1 for key in keys]
        worths = expected_points(state.seen, columns, state.disc, state.to_rise)
        return capped_loss_values(keys, worths, LOSS_CAP)

    def oracle_id(self) -> str:
        return f"{super().oracle_id()}-expectimax-{ORACLE_VERSION}"

    def position(self, state: State) -> str:
        rows = "/".join("".join(row) for row in _filled_rows(state.board))
        return f"{rows} disc {state.disc} rise {state.to_rise}"

    def from_position(self, text: str, seed: int) -> State:
        parts = _POSITION.fullmatch(text)
        if parts is None:
            raise InputError(
                "a Drop7 position ends with the disc (1 to 7) and the moves to the rise (1 to 5), "
                f"as in {_EXAMPLE}"
            )
        luck = self.luck(seed)
        board = _read_board(parts[1], luck)
        alive = not rules.overflows(bytearray(board), rises=False)
        moves = MOVES_PER_RISE - int(parts[3])
        return State(board, int(parts[2]), Source(luck), moves, alive=alive)
