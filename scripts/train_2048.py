"""Learns the 2048 oracle's weights by self-play: `python scripts/train_2048.py`.

Temporal-difference learning on afterstates, with a step size for each weight (temporal coherence).
The oracle grades weak players too, so half the games open with random moves, which show the net
the untidy boards that such players reach.
"""

import argparse
from pathlib import Path
from time import process_time

import numpy as np
from numba import njit
from numpy.typing import NDArray

from decision_arcade.oracles import ntuple2048 as net
from decision_arcade.oracles.ntuple2048 import CELLS, LEVELS, OFFSETS

Cells = NDArray[np.int64]
Table = NDArray[np.float32]
WEIGHT, ERROR, ABSOLUTE_ERROR = range(3)
MOVES_PER_ROUND = 10_000_000
LONGEST_RANDOM_OPENING = 150

_GRID = np.arange(16).reshape(4, 4)
LINES = np.array([_GRID, _GRID[:, ::-1], _GRID.T, _GRID.T[:, ::-1]])


@njit  # type: ignore[untyped-decorator]
def slide(board: Cells, direction: int, after: Cells) -> int:
    """Writes the slid board to `after`. Returns the points, or -1 if nothing moved."""
    points, moved = 0, False
    after[:] = 0
    for line in range(4):
        filled, open_tile = 0, 0
        for place in range(4):
            tile = board[LINES[direction, line, place]]
            if tile and tile == open_tile:
                after[LINES[direction, line, filled - 1]] = min(tile + 1, LEVELS - 1)
                points, moved, open_tile = points + (2 << tile), True, 0
            elif tile:
                after[LINES[direction, line, filled]] = open_tile = tile
                moved |= filled != place
                filled += 1
    return points if moved else -1


@njit  # type: ignore[untyped-decorator]
def spawn(board: Cells, rng: np.random.Generator) -> None:
    cell = int(rng.random() * 16)
    while board[cell]:
        cell = int(rng.random() * 16)
    board[cell] = 2 if rng.random() < 0.1 else 1


@njit  # type: ignore[untyped-decorator]
def read(board: Cells, table: Table, indexes: Cells) -> float:
    """Writes the board's table rows to `indexes`, and returns its worth."""
    for reading in range(len(CELLS)):
        index = 0
        for place in range(CELLS.shape[1] - 1, -1, -1):
            index = index * LEVELS + board[CELLS[reading, place]]
        indexes[reading] = OFFSETS[reading] + index
    worth = 0.0
    for index in indexes:
        worth += table[index, WEIGHT]
    return worth


@njit  # type: ignore[untyped-decorator]
def learn(table: Table, indexes: Cells, error: float) -> None:
    # A weight read twice moves the sum four times as far. Uncounted, that makes learning diverge.
    leverage = 0
    for index in indexes:
        for reading in range(len(CELLS)):
            leverage += indexes[reading] == index
    for index in indexes:
        seen = table[index, ABSOLUTE_ERROR]
        coherence = abs(table[index, ERROR]) / seen if seen else 1.0
        table[index, WEIGHT] += coherence * error / leverage
        table[index, ERROR] += error
        table[index, ABSOLUTE_ERROR] += abs(error)


@njit  # type: ignore[untyped-decorator]
def play(table: Table, rng: np.random.Generator, random_moves: int) -> tuple[int, int]:
    """Plays one game, learns from it last move first, and returns its score and length."""
    board = np.zeros(16, np.int64)
    afters = np.zeros((4, 16), np.int64)
    indexes = np.zeros(len(CELLS), np.int64)
    spawn(board, rng)
    score = 0
    history = []
    while True:
        spawn(board, rng)
        best, best_points, best_worth = -1, 0, -np.inf
        for direction in range(4):
            points = slide(board, direction, afters[direction])
            if points < 0:
                continue
            if random_moves > 0:
                worth = rng.random()
            else:
                worth = points + read(afters[direction], table, indexes)
            if worth > best_worth:
                best, best_points, best_worth = direction, points, worth
        if best < 0:
            break
        board[:] = afters[best]
        score, random_moves = score + best_points, random_moves - 1
        if random_moves <= 0:
            history.append((board.copy(), best_points))

    target = 0.0
    for after, points in history[::-1]:
        estimate = read(after, table, indexes)
        learn(table, indexes, target - estimate)
        # TD(0.5): half of what the rest of the game taught reaches the move before.
        target = points + (target + read(after, table, indexes)) / 2
    return score, len(history)


def save(table: Table, path: Path) -> None:
    units = np.rint(table[:, WEIGHT] / net.POINTS_PER_UNIT)
    np.savez_compressed(path, weights=units.clip(-(2**15), 2**15 - 1).astype(np.int16))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=36, help="of ten million moves each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=net.WEIGHTS_FILE)
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    table = np.zeros((len(net.GROUPS) * net.TABLE_SIZE, 3), np.float32)
    for number in range(1, args.rounds + 1):
        moves, scores = 0, []
        while moves < MOVES_PER_ROUND:
            random_moves = max(0, rng.integers(-LONGEST_RANDOM_OPENING, LONGEST_RANDOM_OPENING))
            score, length = play(table, rng, int(random_moves))
            moves += length
            if not random_moves:
                scores.append(score)
        save(table, args.out)
        print(f"round {number}: mean {np.mean(scores):,.0f}, {process_time():.0f} s", flush=True)


if __name__ == "__main__":
    main()
