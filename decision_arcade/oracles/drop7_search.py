"""The Drop7 oracle: expectimax over two drops, on a learned estimate of the points to come.

Hidden numbers are sampled afresh for each drop from a fixed table, so the search cannot know one
before it shows. `scripts/train_drop7.py` learns the weights. All sums are of integers.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

from decision_arcade.luck import Luck
from decision_arcade.rules import drop7 as rules
from decision_arcade.rules.drop7 import CELLS, COVER, LAYER, MOVES_PER_RISE, SIZE

Array = NDArray[Any]

WEIGHTS_FILE = Path(__file__).parents[1] / "data" / "weightsdrop7.npz"
TABLE_SIZE = 1 << 15
TABLES = 7
MOST_FEATURES = 4 * CELLS + SIZE + 2
POINTS_PER_UNIT = 4
SECOND_DROP_SAMPLES = 3
SAMPLES = np.array(
    [Luck("drop7", 0).shuffled(range(1, 8), "samples", cell) for cell in range(CELLS + SIZE)]
).T.copy()
"""Seven guesses at each cell's hidden number, then at a rising row's. Each tries all of 1 to 7."""

for _rule in (
    *(rules.height, rules.matches, rules.clear, rules.chain),
    *(rules.is_empty, rules.discs_in_row, rules.overflows, rules.play),
):
    register_jitable(_nrt=False)(_rule)
_play: Any = rules.play
_height: Any = rules.height
# Numba's cache watches only this file: touch it after a change to the rules.
_compiled = njit(cache=True, nogil=True)


@_compiled  # type: ignore[untyped-decorator]
def _face(board: Array, column: int, row: int) -> int:
    """What a player sees in a cell: 0 empty, 1 to 7, 8 cracked, 9 covered, 10 off the board."""
    if not (0 <= column < SIZE and 0 <= row < SIZE):
        return 10
    disc = int(board[column * SIZE + row])
    return disc if disc < LAYER else 7 + disc // LAYER


@_compiled  # type: ignore[untyped-decorator]
def features(board: Array, to_rise: int, found: Array) -> int:
    """Writes the indexes of a board's weights to `found`, and returns how many."""
    count = total = tallest = covered = 0
    for column in range(SIZE):
        discs = _height(board, column)
        total, tallest = total + discs, max(tallest, discs)
        left = _height(board, column - 1) if column else 8
        right = _height(board, column + 1) if column < SIZE - 1 else 8
        found[count] = ((to_rise * 8 + discs) * 9 + min(left, right)) * 9 + max(left, right)
        count += 1
        for row in range(discs):
            face = _face(board, column, row)
            up, down = _face(board, column, row + 1), _face(board, column, row - 1)
            west, east = _face(board, column - 1, row), _face(board, column + 1, row)
            sides = min(west, east) * 11 + max(west, east)
            found[count] = TABLE_SIZE + (face * 121 + sides) * 14 + row * 2 + (up == 0)
            found[count + 1] = 2 * TABLE_SIZE + ((face * 11 + up) * 11 + down) * 8 + discs
            count += 2
            if face > SIZE:
                covered += 1
                continue
            first = last = column
            while first > 0 and board[(first - 1) * SIZE + row]:
                first -= 1
            while last < SIZE - 1 and board[(last + 1) * SIZE + row]:
                last += 1
            # How many discs the column at each end of the run needs to join it; 0 for a wall.
            near = min(row + 1 - _height(board, first - 1), 3) if first else 0
            far = min(row + 1 - _height(board, last + 1), 3) if last < SIZE - 1 else 0
            covers = int(7 < west < 10) + int(7 < east < 10) + int(7 < up < 10) + int(7 < down < 10)
            shape = ((face - 1) * 7 + last - first) * 7 + discs - 1
            found[count] = 3 * TABLE_SIZE + (shape * 7 + row) * 5 + covers
            gaps = min(near, far) * 4 + max(near, far)
            found[count + 1] = 4 * TABLE_SIZE + (shape * 16 + gaps) * 5 + to_rise - 1
            count += 2
    found[count] = 5 * TABLE_SIZE + (to_rise * 50 + total) * 8 + tallest
    found[count + 1] = 6 * TABLE_SIZE + (to_rise * 50 + total) * 50 + covered
    return count + 2


@_compiled  # type: ignore[untyped-decorator]
def drop(
    board: Array, column: int, disc: int, to_rise: int, guess: Array, after: Array, tally: Array
) -> bool:
    """Plays a move into `after` and `tally`, as if the hidden numbers were those of `guess`."""
    for cell in range(CELLS):
        cover = board[cell] & (COVER | LAYER)
        after[cell] = cover + guess[cell] if cover else board[cell]
    tally[:] = 0
    row = guess[CELLS if to_rise == 1 else len(guess) :]
    return bool(_play(after, column, disc, row, tally, None))


@_compiled  # type: ignore[untyped-decorator]
def best_drop(
    board: Array, disc: int, to_rise: int, guesses: Array, weights: Array
) -> tuple[int, int]:
    """The best column by the weights alone, and its worth in points."""
    after, tally = np.empty_like(board), np.empty(rules.TALLY_SIZE, np.int64)
    found = np.empty(MOST_FEATURES, np.int64)
    best, best_worth = 0, -1
    for column in range(SIZE):
        if board[column * SIZE + SIZE - 1]:
            continue
        worth = tried = 0
        for guess in guesses:
            if drop(board, column, disc, to_rise, guess, after, tally):
                units = 0
                for feature in range(features(after, to_rise - 1 or MOVES_PER_RISE, found)):
                    units += weights[found[feature]]
                worth += max(0, int(units * POINTS_PER_UNIT))
            worth, tried = worth + tally[rules.POINTS], tried + 1
            if not tally[rules.REVEALS]:
                break
        if worth // tried > best_worth:
            best, best_worth = column, worth // tried
    return best, best_worth


@_compiled  # type: ignore[untyped-decorator]
def _worth(board: Array, column: int, disc: int, to_rise: int, weights: Array) -> int:
    after, tally = np.empty_like(board), np.empty(rules.TALLY_SIZE, np.int64)
    worth = tried = 0
    for guess in SAMPLES:
        if drop(board, column, disc, to_rise, guess, after, tally):
            for next_disc in range(1, SIZE + 1):
                start = (tried + next_disc) % (len(SAMPLES) + 1 - SECOND_DROP_SAMPLES)
                guesses = SAMPLES[start : start + SECOND_DROP_SAMPLES]
                wait = to_rise - 1 or MOVES_PER_RISE
                worth += best_drop(after, next_disc, wait, guesses, weights)[1]
        worth, tried = worth + SIZE * tally[rules.POINTS], tried + 1
        if not tally[rules.REVEALS]:
            break
    return worth // (SIZE * tried)


@cache
def _weights() -> NDArray[np.int16]:
    with np.load(WEIGHTS_FILE) as arrays:
        weights: NDArray[np.int16] = arrays["weights"]
    return weights


def expected_points(seen: bytes, columns: Sequence[int], disc: int, to_rise: int) -> list[int]:
    """The points still to come after dropping `disc` into each of `columns`."""
    board = np.frombuffer(seen, np.uint8).astype(np.int64)
    return [_worth(board, column, disc, to_rise, _weights()) for column in columns]
