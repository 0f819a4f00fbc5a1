"""How 2048's tiles slide, merge and appear.

A board is 16 bytes in reading order: each tile's exponent, or 0 for an empty cell.
"""

from functools import cache, lru_cache

from decision_arcade.luck import Luck

TILES = (0, *(2**exponent for exponent in range(1, 22)))
LINES = {
    "up": [range(column, 16, 4) for column in range(4)],
    "down": [range(column + 12, -1, -4) for column in range(4)],
    "left": [range(start, start + 4) for start in range(0, 16, 4)],
    "right": [range(start + 3, start - 1, -1) for start in range(0, 16, 4)],
}
"""For each key, the cells of each line, from the side moved toward."""
CORNERS = (0, 3, 12, 15)
_EDGES = [line for lines in LINES.values() for line in lines if line[0] in CORNERS]
_DIGITS_MASK = 16**60 - 1
_HEX_TO_CELL = bytes.maketrans(b"0123456789abcdef", bytes(range(16)))

Slide = tuple[bytes, int]
"""The board after a slide and before the new tile, and the points gained."""


def destinations(line: bytes) -> dict[int, int]:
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
    for place, destination in destinations(line).items():
        merges = after[destination] > 0
        after[destination] = line[place] + merges
        points += TILES[after[destination]] * merges
    return bytes(after), points


@cache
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


def slides(board: bytes) -> dict[str, Slide]:
    """What each legal key does."""
    columns = _transposed(board)
    up, down, vertical = _slide_rows(columns)
    left, right, horizontal = _slide_rows(board)
    legal = {}
    if up != columns:
        legal["up"] = _transposed(up), vertical
    if down != columns:
        legal["down"] = _transposed(down), vertical
    if left != board:
        legal["left"] = left, horizontal
    if right != board:
        legal["right"] = right, horizontal
    return legal


@lru_cache(maxsize=4096)
def _new_tile(luck: Luck, index: int) -> tuple[bytes, bytes]:
    """A tile and a ranking of the cells. Cached, as all games on a seed read the same tape."""
    cells, tile = divmod(luck.bits("tile", index), 10)
    # Each hex digit names a cell, and cells rank by first mention: far cheaper than a shuffle.
    ranking = (b"%060x0123456789abcdef" % (cells & _DIGITS_MASK)).translate(_HEX_TO_CELL)
    return b"\1" if tile else b"\2", ranking


def spawn(board: bytes, luck: Luck, index: int) -> bytes:
    tile, ranking = _new_tile(luck, index)
    # Translating the ranking through the board lists the tiles in ranked order.
    cell = ranking[ranking.translate(board.ljust(256)).index(0)]
    return board[:cell] + tile + board[cell + 1 :]


def in_order(board: bytes) -> int:
    """How many of the largest tiles lie in order along an edge, counted from a corner."""
    ranked, longest = sorted(board, reverse=True), 0
    for edge in _EDGES:
        run = 0
        while run < 4 and board[edge[run]] == ranked[run] > 0:
            run += 1
        if run > longest:
            longest = run
    return longest


def merges_open(board: bytes) -> int:
    """How many merges one more slide would make, across and down together."""
    slid_again = _slide_rows(board)[0] + _slide_rows(_transposed(board))[0]
    return slid_again.count(0) - 2 * board.count(0)
