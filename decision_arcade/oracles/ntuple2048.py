"""The 2048 oracle's two n-tuple nets, which estimate the points still to come from a board.

A board is 16 exponents in reading order, taken after a slide and before the new tile. Its worth is
the sum of 32 weights: four groups of five cells, each read in the board's eight symmetries.
`scripts/train_2048.py` learns them. They are integers, so every machine gets the same sums.

A strong player recovers from any move among small tiles, so its estimates there differ mostly by
noise, and would grade weak players at random. The early net therefore foresees a player that slips
half the time, and the late net takes over where best play needs it.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

GROUPS = ((0, 1, 2, 3, 4), (4, 5, 6, 7, 8), (0, 1, 2, 4, 5), (4, 5, 6, 8, 9))
LEVELS = 16
"""Exponents that the net tells apart. Tiles above 32,768 are read as 32,768."""
TABLE_SIZE = LEVELS ** len(GROUPS[0])
POINTS_PER_UNIT = {"early": 1, "late": 8}

_GRID = np.arange(16).reshape(4, 4)
_SYMMETRIES = [np.rot90(grid, turns).ravel() for grid in (_GRID, _GRID.T) for turns in range(4)]
CELLS = np.array([view[list(group)] for group in GROUPS for view in _SYMMETRIES])
"""The cells of each reading, lowest digit of its index first."""
OFFSETS = np.repeat(np.arange(len(GROUPS)) * TABLE_SIZE, len(_SYMMETRIES))
"""Where each reading's table starts."""

_PLACE_VALUES = np.zeros((16, len(CELLS)), np.int64)
_PLACE_VALUES[CELLS, np.arange(len(CELLS))[:, None]] = LEVELS ** np.arange(CELLS.shape[1])
_CLAMP = bytes(min(exponent, LEVELS - 1) for exponent in range(256))


def weights_file(stage: str) -> Path:
    return Path(__file__).parents[1] / "data" / f"weights2048-{stage}.npz"


@cache
def _weights(stage: str) -> NDArray[np.int16]:
    with np.load(weights_file(stage)) as arrays:
        weights: NDArray[np.int16] = arrays["weights"]
    return weights


def expected_points(boards: Sequence[bytes], stage: str) -> list[int]:
    """The points still to come from each board, by the "early" or the "late" net."""
    exponents = np.frombuffer(b"".join(boards).translate(_CLAMP), np.uint8).reshape(-1, 16)
    readings = _weights(stage).take(exponents.dot(_PLACE_VALUES) + OFFSETS).tolist()
    return [sum(weights) * POINTS_PER_UNIT[stage] for weights in readings]
