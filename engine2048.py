"""2048: slide and merge tiles on a 4x4 board."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from decision_arcade.errors import InputError
from decision_arcade.game import Control, Game, Json, Option, Outcome, Question
from decision_arcade.luck import Luck
from decision_arcade.oracles.scale import capped_loss_values
from decision_arcade.rules import tiles2048 as rules
from decision_arcade.rules.tiles2048 import CORNERS, LINES, TILES, Slide

INSTRUCTIONS = (
    "Choose the best move in 2048. Equal tiles merge. Keep the largest tile in a corner, "
    "with the next largest in order along its edge."
)
LATE_FROM = 768
"""The sum of tiles from which the oracle's late net judges."""
LOSS_CAPS = {"early": 512, "late": 16_384}
"""The loss at which an option's value reaches 0: about four times each net's median stake."""
ORACLE_VERSION = 2
"""Raised with each change to the oracle's weights or scale."""

_LARGEST_TYPED = 131_072
_ROW_LABEL = re.compile(r"row\s*(\d+)\s*:", re.IGNORECASE)


class State(NamedTuple):
    board: bytes
    """Exponents in reading order, 0 for an empty cell."""
    slides: Mapping[str, Slide]
    """What each legal key does before the new tile."""
    luck: Luck
    moves: int = 0
    score: int = 0
    last: tuple[bytes, str] | None = None
    """The board before the last move, and its key."""


@cache
def _row_text(row: bytes) -> str:
    return " ".join(str(TILES[tile]) for tile in row)


def _board_text(board: bytes) -> str:
    return (
        f"Row 1: {_row_text(board[:4])}\nRow 2: {_row_text(board[4:8])}\n"
        f"Row 3: {_row_text(board[8:12])}\nRow 4: {_row_text(board[12:])}"
    )


@cache
def _raw_options(*keys: str) -> tuple[Option, ...]:
    return tuple(Option(key, f"slide {key}") for key in keys)


def _hint(slide: Slide) -> str:
    board, points = slide
    in_order = rules.in_order(board)
    return (
        f"points {points}, empty cells {board.count(0)}, "
        f"largest {'in a corner' if in_order else 'off the corners'}, "
        f"in order along its edge {in_order}, merges open {rules.merges_open(board)}"
    )


def _last_move(state: State) -> Json | None:
    if state.last is None:
        return None
    before, key = state.last
    slides = [
        {"from": cells[place], "to": cells[destination], "value": TILES[before[cells[place]]]}
        for cells in LINES[key]
        for place, destination in rules.destinations(bytes(before[cell] for cell in cells)).items()
    ]
    arrivals = [slide["to"] for slide in slides]
    slid, points = rules.slides(before)[key]
    spawned = next(cell for cell in range(16) if slid[cell] != state.board[cell])
    return {
        "key": key,
        "points": points,
        "slides": slides,
        "merges": [cell for cell in range(16) if arrivals.count(cell) == 2],
        "spawn": {"cell": spawned, "value": TILES[state.board[spawned]]},
    }


def _read_board(text: str) -> bytes:
    if _ROW_LABEL.findall(text) not in ([], ["1", "2", "3", "4"]):
        raise InputError("label the rows of a 2048 position 'Row 1:' to 'Row 4:', in that order")
    lines = re.split(r"[/;\n]", _ROW_LABEL.sub("/", text))
    rows = [line.replace(",", " ").split() for line in lines]
    rows = [row for row in rows if row]
    if [len(row) for row in rows] not in ([4, 4, 4, 4], [16]):
        raise InputError(
            "a 2048 position is four rows of four numbers, with / between rows and 0 for empty, "
            "such as '2 4 0 0/0 0 0 0/0 0 0 0/0 0 0 2'"
        )
    exponents = {str(tile): n for n, tile in enumerate(TILES) if tile <= _LARGEST_TYPED} | {".": 0}
    words = [word for row in rows for word in row]
    for word in words:
        if word not in exponents:
            raise InputError(
                f"{word[:20]!r} is no 2048 tile: use 0 or a power of two from 2 to {_LARGEST_TYPED}"
            )
    board = bytes(exponents[word] for word in words)
    if not any(board):
        raise InputError("a 2048 position needs at least one tile")
    return board


class Game2048(Game[State]):
    """Slide all tiles up, down, left or right; only moves that change the board are legal.

    Two equal tiles that meet merge, once a move, starting from the side moved toward, and score
    their sum. A 2 (90%) or a 4 then appears. Play goes on past 2048, until no move is left.
    The guard keeps the largest tile in its corner. `greedy` takes the most points, then the most
    empty cells. A position is four rows of numbers, with `/` between rows and 0 for empty.
    """

    id = "2048"
    title = "2048"
    menu_order = 1
    max_steps = 20_000
    score_range = (0, None)
    log_scores = True
    columns = MappingProxyType({"best_tile": "best tile"})
    blunder = 1.0

    def reset(self, seed: int) -> State:
        luck = self.luck(seed)
        board = rules.spawn(rules.spawn(bytes(16), luck, -2), luck, -1)
        return State(board, rules.slides(board), luck)

    def all_keys(self, control: Control) -> tuple[str, ...]:
        return ("up", "down", "left", "right")

    def offered(self, state: State, control: Control) -> tuple[str, ...]:
        if control != "assisted":
            return tuple(state.slides)
        largest = max(state.board)
        homes = [corner for corner in CORNERS if state.board[corner] == largest]
        safe = tuple(
            key
            for key, (slid, _) in state.slides.items()
            if any(slid[home] >= largest for home in homes)
        )
        return safe or tuple(state.slides)

    def observe(self, state: State, control: Control) -> Question:
        if control == "raw":
            options = _raw_options(*state.slides)
        else:
            keys = self.offered(state, control)
            options = tuple(Option(key, _hint(state.slides[key])) for key in keys)
        return Question(_board_text(state.board), INSTRUCTIONS, options)

    def step(self, state: State, action: str) -> State:
        before, slides, luck, moves, score, _ = state
        slid, points = slides[action]
        board, last = rules.spawn(slid, luck, moves), (before, action)
        return State(board, rules.slides(board), luck, moves + 1, score + points, last)

    def outcome(self, state: State) -> Outcome:
        over = not state.slides
        return Outcome((state.score,), over, "no move left" if over else None)

    def public(self, state: State) -> Json:
        """`{board, score, moves, best_tile, last}`; `board` is four rows of tiles, 0 for empty.

        `last` is null, or the move just played: `{key, points, slides: [{from, to, value}],
        merges: [cell], spawn: {cell, value}}`. Cells count 0 to 15 in reading order. `slides` has
        every tile of the board before, moved or not, with its value before any merge.
        """
        tiles = [TILES[tile] for tile in state.board]
        return {
            "board": [tiles[start : start + 4] for start in range(0, 16, 4)],
            "score": state.score,
            "moves": state.moves,
            "best_tile": max(tiles),
            "last": _last_move(state),
        }

    def stats(self, state: State) -> Mapping[str, float]:
        return {"best_tile": TILES[max(state.board)]}

    def identity(self, state: State) -> str:
        return f"{state.board.hex()} {state.moves} {state.score}"

    def phase(self, state: State) -> str:
        largest = TILES[max(state.board)]
        return "opening" if largest <= 64 else "middle" if largest <= 512 else "late"

    def greedy(self, state: State, keys: Sequence[str]) -> str:
        def merit(key: str) -> tuple[int, int]:
            slid, points = state.slides[key]
            return points, slid.count(0)

        return max(keys, key=merit)

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        """1 minus the expected points lost against the best of `keys`, as a share of the cap."""
        from decision_arcade.oracles.ntuple2048 import expected_points

        slides = [state.slides[key] for key in keys]
        stage = "early" if sum(map(TILES.__getitem__, state.board)) < LATE_FROM else "late"
        to_come = expected_points([slid for slid, _ in slides], stage)
        worths = [points + more for (_, points), more in zip(slides, to_come, strict=True)]
        return capped_loss_values(keys, worths, LOSS_CAPS[stage])

    def oracle_id(self) -> str:
        return f"{super().oracle_id()}-ntuple-{ORACLE_VERSION}"

    def position(self, state: State) -> str:
        return "/".join(_row_text(state.board[start : start + 4]) for start in range(0, 16, 4))

    def from_position(self, text: str, seed: int) -> State:
        board = _read_board(text)
        return State(board, rules.slides(board), self.luck(seed))
