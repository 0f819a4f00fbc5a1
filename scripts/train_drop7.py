"""Learns the Drop7 oracle's weights by self-play: `python scripts/train_drop7.py`.

Temporal-difference learning on the boards at rest, with a step size that falls round by round.
"""

import argparse
from pathlib import Path
from time import process_time

import numpy as np
from numba import njit

from decision_arcade.oracles import drop7_search as search
from decision_arcade.oracles.drop7_search import POINTS_PER_UNIT, Array, best_drop, drop, features
from decision_arcade.rules import drop7 as rules
from decision_arcade.rules.drop7 import CELLS, MOVES_PER_RISE, SIZE

MOVES_PER_ROUND = 1_000_000
FIRST_RATE, LAST_RATE = 0.1, 0.01


@njit  # type: ignore[untyped-decorator]
def play(weights: Array, guesses: Array, rng: np.random.Generator, rate: float) -> tuple[int, int]:
    """Plays one game, learns from it last move first, and returns its score and length."""
    board = np.zeros(CELLS, np.int64)
    board[::SIZE] = rules.COVER
    tally = np.zeros(rules.TALLY_SIZE, np.int64)
    to_rise, alive, score = MOVES_PER_RISE, True, 0
    history = []
    while alive:
        disc, start = int(rng.random() * SIZE) + 1, int(rng.random() * (len(guesses) - 3))
        column = best_drop(board, disc, to_rise, guesses[start : start + 3], weights)[0]
        after = np.empty_like(board)
        alive = drop(board, column, disc, to_rise, guesses[start + 3], after, tally)
        history.append((board, to_rise, tally[rules.POINTS]))
        board, to_rise, score = after, to_rise - 1 or MOVES_PER_RISE, score + tally[rules.POINTS]

    found, target = np.empty(search.MOST_FEATURES, np.int64), 0.0
    for board, to_rise, points in history[::-1]:
        target += points / POINTS_PER_UNIT
        indexes = found[: features(board, to_rise, found)]
        estimate = weights[indexes].sum()
        for index in indexes:
            weights[index] += rate * (target - estimate) / len(indexes)
        target = (target + max(0.0, estimate)) / 2
    return score, len(history)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=12, help="of a million moves each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=search.WEIGHTS_FILE)
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    guesses = rng.integers(1, SIZE + 1, (4096, CELLS + SIZE))
    weights = np.zeros(search.TABLES * search.TABLE_SIZE)
    for number, rate in enumerate(np.linspace(FIRST_RATE, LAST_RATE, args.rounds), 1):
        moves, scores = 0, []
        while moves < MOVES_PER_ROUND:
            score, length = play(weights, guesses, rng, rate)
            moves += length
            scores.append(score)
        units = np.rint(weights).clip(-(2**15), 2**15 - 1).astype(np.int16)
        np.savez_compressed(args.out, weights=units)
        print(f"round {number}: mean {np.mean(scores):,.0f}, {process_time():.0f} s", flush=True)


if __name__ == "__main__":
    main()
