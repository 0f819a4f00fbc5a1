"""Learns one of the 2048 oracle's nets by self-play: `python scripts/train_2048.py early|late`.

Temporal-difference learning on afterstates, with a step size for each weight (temporal coherence).
"""

import argparse
from pathlib import Path
from time import process_time
from typing import cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from decision_arcade.oracles import ntuple2048 as net
from decision_arcade.oracles.ntuple2048 import CELLS, LEVELS, OFFSETS

Cells = NDArray[np.int64]
Table = NDArray[np.float32]
Worths = NDArray[np.float64]
WEIGHT, ERROR, ABSOLUTE_ERROR = range(3)
MOVES_PER_ROUND = 10_000_000
ROUNDS = {"early": 3, "late": 22}
LONGEST_RANDOM_OPENING = 150
SLIP_RATE = 0.5
"""The share of random moves in the games that the early net foresees."""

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
def survey(board: Cells, table: Table, afters: Cells, indexes: Cells) -> tuple[Cells, Worths]:
    """Each direction's points (-1 if illegal) and worth. Its board goes to `afters`."""
    points, worths = np.empty(4, np.int64), np.full(4, -np.inf)
    for direction in range(4):
        points[direction] = slide(board, direction, afters[direction])
        if points[direction] >= 0:
            worths[direction] = points[direction] + read(afters[direction], table, indexes)
    return points, worths


@njit  # type: ignore[untyped-decorator]
def random_move(points: Cells, rng: np.random.Generator) -> int:
    return int(np.argmax(np.array([rng.random() if gain >= 0 else -1 for gain in points])))


@njit  # type: ignore[untyped-decorator]
def play_early(table: Table, rng: np.random.Generator) -> tuple[int, int]:
    """Plays one game with slips, learning after each move. Returns its score and length."""
    board, afters = np.zeros(16, np.int64), np.zeros((4, 16), np.int64)
    indexes = np.zeros(len(CELLS), np.int64)
    spawn(board, rng)
    score = moves = 0
    while True:
        previous = board.copy()
        spawn(board, rng)
        points, worths = survey(board, table, afters, indexes)
        legal = worths[points >= 0]
        target = SLIP_RATE * legal.mean() + (1 - SLIP_RATE) * legal.max() if len(legal) else 0.0
        learn(table, indexes, target - read(previous, table, indexes))
        if not len(legal):
            return score, moves
        move = random_move(points, rng) if rng.random() < SLIP_RATE else worths.argmax()
        board[:] = afters[move]
        score, moves = score + points[move], moves + 1


@njit  # type: ignore[untyped-decorator]
def play_late(table: Table, rng: np.random.Generator, random_moves: int) -> tuple[int, int]:
    """Plays its best after a random opening, then learns from the game, last move first."""
    board, afters = np.zeros(16, np.int64), np.zeros((4, 16), np.int64)
    indexes = np.zeros(len(CELLS), np.int64)
    spawn(board, rng)
    score = 0
    history = []
    while True:
        spawn(board, rng)
        gains, worths = survey(board, table, afters, indexes)
        if gains.max() < 0:
            break
        move = random_move(gains, rng) if random_moves > 0 else worths.argmax()
        board[:] = afters[move]
        score, random_moves = score + gains[move], random_moves - 1
        if random_moves <= 0:
            history.append((board.copy(), gains[move]))

    target = 0.0
    for after, points in history[::-1]:
        estimate = read(after, table, indexes)
        learn(table, indexes, target - estimate)
        # TD(0.5): half of what the rest of the game taught reaches the move before.
        target = points + (target + read(after, table, indexes)) / 2
    return score, len(history)


def play(stage: str, table: Table, rng: np.random.Generator) -> tuple[int, int]:
    if stage == "early":
        return cast(tuple[int, int], play_early(table, rng))
    # Half the games open with random moves, which show the net untidy boards.
    random_moves = max(0, int(rng.integers(-LONGEST_RANDOM_OPENING, LONGEST_RANDOM_OPENING)))
    return cast(tuple[int, int], play_late(table, rng, random_moves))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=ROUNDS)
    parser.add_argument("--rounds", type=int, help="of ten million moves each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="in place of the shipped weights")
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    table = np.zeros((len(net.GROUPS) * net.TABLE_SIZE, 3), np.float32)
    for number in range(1, (args.rounds or ROUNDS[args.stage]) + 1):
        moves, scores = 0, []
        while moves < MOVES_PER_ROUND:
            score, length = play(args.stage, table, rng)
            moves += length
            scores.append(score)
        units = np.rint(table[:, WEIGHT] / net.POINTS_PER_UNIT[args.stage])
        weights = units.clip(-(2**15), 2**15 - 1).astype(np.int16)
        np.savez_compressed(args.out or net.weights_file(args.stage), weights=weights)
        print(f"round {number}: mean {np.mean(scores):,.0f}, {process_time():.0f} s", flush=True)


if __name__ == "__main__":
    main()
