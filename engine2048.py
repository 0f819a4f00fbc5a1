"""2048: slide and merge tiles on a 4x4 board."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from decision_arcade.errors import InputError
from decision_arcade.game import Control, Game, Json, Option, Outcome, Question
from decision_arcade.luck import Luck
from decision_arcade.oracles.scale import capped_loss_values

KEYS = ("up", "down", "left", "right")
INSTRUCTIONS = (
    "Choose the best move in 2048. Equal tiles merge. Keep the largest tile in a corner, "
    "with the next largest in order along its edge."
)
LOSS_CAP = 1024
"""The loss of expected points at which an option's value reaches 0."""
ORACLE_VERSION = 0
"""Raised with each change to the oracle's weights or scale."""

_TILES = (0, *(2**exponent for exponent in range(1, 22)))
_LARGEST_TYPED = 131_072
_LINES = {
    "up": [range(column, 16, 4) for column in range(4)],
    "down": [range(column + 12, -1, -4) for column in range(4)],
    "left": [range(start, start + 4) for start in range(0, 16, 4)],
    "right": [range(start + 3, start - 1, -1) for start in range(0, 16, 4)],
}
"""For each key, the cells of each line, from the side moved toward."""
_CORNERS = (0, 3, 12, 15)
_EDGES = [line for lines in _LINES.values() for line in lines if line[0] in _CORNERS]
_RAW_OPTIONS = {key: Option(key, f"slide {key}") for key in KEYS}
_cached_by_line = lru_cache(maxsize=None)


class Slide(NamedTuple):
    board: bytes
    points: int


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


def _destinations(line: bytes) -> dict[int, int]:
    """Where each tile of a line lands as it slides toward place 0. Merging tiles share a place."""
    places, filled, open_tile = {}, 0, 0
    for place, tile in enumerate(line):
        if tile:
            merges = tile == open_tile
            filled += not merges
            places[place], open_tile = filled - 1, 0 if merges else tile
    return places


def _slid(line: bytes) -> tuple[bytes, int]:
    after, points = bytearray(4), 0
    for place, destination in _destinations(line).items():
        merges = after[destination] > 0
        after[destination] = line[place] + merges
        points += _TILES[after[destination]] * merges
    return bytes(after), points


@_cached_by_line
def _both_ways(line: bytes) -> tuple[bytes, bytes, int]:
    """A line slid toward its start and toward its end. Both earn the same points."""
    toward_start, points = _slid(line)
    return toward_start, _slid(line[::-1])[0][::-1], points


def _slide_rows(board: bytes) -> tuple[bytes, bytes, int]:
    a, b = _both_ways(board[:4]), _both_ways(board[4:8])
    c, d = _both_ways(board[8:12]), _both_ways(board[12:])
    return a[0] + b[0] + c[0] + d[0], a[1] + b[1] + c[1] + d[1], a[2] + b[2] + c[2] + d[2]


def _transposed(board: bytes) -> bytes:
    # Cell i of the transpose is cell 4i modulo 15, and the last cell stays.
    return (board[:15] * 4)[::4] + board[15:]


def _slides(board: bytes) -> dict[str, Slide]:
    up, down, vertical = _slide_rows(_transposed(board))
    left, right, horizontal = _slide_rows(board)
    results = (
        ("up", _transposed(up), vertical),
        ("down", _transposed(down), vertical),
        ("left", left, horizontal),
        ("right", right, horizontal),
    )
    return {key: Slide(after, points) for key, after, points in results if after != board}


@lru_cache(maxsize=4096)
def _new_tile(luck: Luck, index: int) -> tuple[bytes, bytes]:
    """A tile and a ranking of the cells. Cached, as all games on a seed read the same tape."""
    tile = b"\2" if luck.below(10, "tile", index) == 0 else b"\1"
    return tile, bytes(luck.shuffled(range(16), "cells", index))


def _spawn(board: bytes, luck: Luck, index: int) -> bytes:
    tile, ranking = _new_tile(luck, index)
    cell = ranking[ranking.translate(board.ljust(256)).index(0)]
    return board[:cell] + tile + board[cell + 1 :]


@_cached_by_line
def _row_text(row: bytes) -> str:
    return " ".join(str(_TILES[tile]) for tile in row)


def _rows_text(board: bytes) -> list[str]:
    return [_row_text(board[start : start + 4]) for start in (0, 4, 8, 12)]


def _in_order(board: bytes) -> int:
    """How many of the largest tiles lie in order along an edge, counted from a corner."""
    ranked, longest = sorted(board, reverse=True), 0
    for edge in _EDGES:
        run = 0
        while run < 4 and board[edge[run]] == ranked[run] > 0:
            run += 1
        if run > longest:
            longest = run
    return longest


def _hint(slide: Slide) -> str:
    board = slide.board
    empty, in_order = board.count(0), _in_order(board)
    slid_again = _slide_rows(board)[0] + _slide_rows(_transposed(board))[0]
    return (
        f"points {slide.points}, empty cells {empty}, "
        f"largest {'in a corner' if in_order else 'off the corners'}, "
        f"in order along its edge {in_order}, merges open {slid_again.count(0) - 2 * empty}"
    )


def _last_move(state: State) -> Json | None:
    if state.last is None:
        return None
    before, key = state.last
    slides = [
        {"from": cells[place], "to": cells[destination], "value": _TILES[before[cells[place]]]}
        for cells in _LINES[key]
        for place, destination in _destinations(bytes(before[cell] for cell in cells)).items()
    ]
    arrivals = [slide["to"] for slide in slides]
    slid = _slides(before)[key]
    spawned = next(cell for cell in range(16) if slid.board[cell] != state.board[cell])
    return {
        "key": key,
        "points": slid.points,
        "slides": slides,
        "merges": [cell for cell in range(16) if arrivals.count(cell) == 2],
        "spawn": {"cell": spawned, "value": _TILES[state.board[spawned]]},
    }


def _read_board(text: str) -> bytes:
    rows = [row.replace(",", " ").split() for row in re.split(r"[/;\n]", text)]
    rows = [row for row in rows if row]
    if [len(row) for row in rows] not in ([4, 4, 4, 4], [16]):
        raise InputError(
            "a 2048 position is four rows of four numbers, with / between rows and 0 for empty, "
            "such as '2 4 0 0/0 0 0 0/0 0 0 0/0 0 0 2'"
        )
    exponents = {str(tile): n for n, tile in enumerate(_TILES) if tile <= _LARGEST_TYPED} | {".": 0}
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
        board = _spawn(_spawn(bytes(16), luck, -2), luck, -1)
        return State(board, _slides(board), luck)

    def offered(self, state: State, control: Control) -> tuple[str, ...]:
        if control != "assisted":
            return tuple(state.slides)
        largest = max(state.board)
        homes = [corner for corner in _CORNERS if state.board[corner] == largest]
        safe = tuple(
            key
            for key, slide in state.slides.items()
            if any(slide.board[home] >= largest for home in homes)
        )
        return safe or tuple(state.slides)

    def observe(self, state: State, control: Control) -> Question:
        text = "Row 1: {}\nRow 2: {}\nRow 3: {}\nRow 4: {}".format(*_rows_text(state.board))
        if control == "raw":
            options = [_RAW_OPTIONS[key] for key in state.slides]
        else:
            keys = self.offered(state, control)
            options = [Option(key, _hint(state.slides[key])) for key in keys]
        return Question(text, INSTRUCTIONS, tuple(options))

    def step(self, state: State, action: str) -> State:
        before, slides, luck, moves, score, _ = state
        slid, points = slides[action]
        board = _spawn(slid, luck, moves)
        return State(board, _slides(board), luck, moves + 1, score + points, (before, action))

    def outcome(self, state: State) -> Outcome:
        over = not state.slides
        return Outcome((state.score,), over, "no move left" if over else None)

    def public(self, state: State) -> Json:
        """`{board, score, moves, best_tile, last}`; `board` is four rows of tiles, 0 for empty.

        `last` is null, or the move just played: `{key, points, slides: [{from, to, value}],
        merges: [cell], spawn: {cell, value}}`. Cells count 0 to 15 in reading order. `slides` has
        every tile of the board before, moved or not, with its value before any merge.
        """
        tiles = [_TILES[tile] for tile in state.board]
        return {
            "board": [tiles[start : start + 4] for start in range(0, 16, 4)],
            "score": state.score,
            "moves": state.moves,
            "best_tile": max(tiles),
            "last": _last_move(state),
        }

    def stats(self, state: State) -> Mapping[str, float]:
        return {"best_tile": _TILES[max(state.board)]}

    def identity(self, state: State) -> str:
        return f"{state.board.hex()} {state.moves} {state.score}"

    def phase(self, state: State) -> str:
        largest = _TILES[max(state.board)]
        return "opening" if largest <= 64 else "middle" if largest <= 512 else "late"

    def greedy(self, state: State, keys: Sequence[str]) -> str:
        slides = state.slides
        return max(keys, key=lambda key: (slides[key].points, slides[key].board.count(0)))

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        """1 minus the expected points lost against the best of `keys`, as a share of `LOSS_CAP`."""
        from decision_arcade.oracles.ntuple2048 import expected_points

        slides = [state.slides[key] for key in keys]
        to_come = expected_points([slide.board for slide in slides])
        worths = [slide.points + more for slide, more in zip(slides, to_come, strict=True)]
        return capped_loss_values(keys, worths, LOSS_CAP)

    def oracle_id(self) -> str:
        return f"{super().oracle_id()}-ntuple-{ORACLE_VERSION}"

    def position(self, state: State) -> str:
        return "/".join(_rows_text(state.board))

    def from_position(self, text: str, seed: int) -> State:
        board = _read_board(text)
        return State(board, _slides(board), self.luck(seed))
