"""Linear layers in 16-bit integers.

Each row of the input and of the weights is scaled by its length, so that by the Cauchy-Schwarz
inequality no sum can pass 31 bits. Sums of integers are exact, so a row's result is the same on
any processor, with any number of threads and beside any other rows.
"""

from typing import Any

import numpy as np
import torch
from numba import njit, prange

from decision_arcade.backends.fast.threads import kernel_threads
from decision_arcade.backends.fast.tile import COLUMNS, LINE_BYTES, ROWS, pair_tile

# Rounding lengthens a row by at most half the root of its width, and 46,340 squared is 2^31.
_LENGTH = 46_000.0
_LARGEST = 32_767.0
_CACHED_INPUT_BYTES = 384 * 1024
_PREFIX_ROWS = 96
_PREFIX_GROWTH = 16


@njit(cache=True, fastmath={"reassoc", "nsz"}, error_model="numpy")  # type: ignore[untyped-decorator]
def _quantise(row: Any, rounded: Any) -> Any:
    """Fills `rounded`, and returns what one unit of it is worth."""
    squares = np.float32(0)
    largest = np.int32(0)
    bits = row.view(np.int32)
    for at in range(len(row)):
        squares += row[at] * row[at]
        # Floats without their sign sort as integers do, and this maximum vectorises.
        largest = max(largest, np.int32(bits[at] & np.int32(0x7FFFFFFF)))
    unit = np.float32(
        max(np.sqrt(squares) / _LENGTH, np.int32(largest).view(np.float32) / _LARGEST)
    )
    scale = np.float32(1) / unit if unit > 1e-30 else np.float32(0)
    for at in range(len(row)):
        rounded[at] = np.int32(np.rint(row[at] * scale))
    return unit


@njit(cache=True, parallel=True, nogil=True)  # type: ignore[untyped-decorator]
def _pack(weight: Any, panels: Any, units: Any) -> None:
    """Lays the weights out as the tile reads them: COLUMNS outputs side by side, input by input."""
    for panel in prange(len(panels)):
        pairs = np.empty(panels.shape[1], np.int32)
        for column in range(min(COLUMNS, len(weight) - panel * COLUMNS)):
            output = panel * COLUMNS + column
            units[output] = _quantise(weight[output], pairs.view(np.int16))
            for at in range(len(pairs)):
                panels[panel, at, column] = pairs[at]


@njit(cache=True, nogil=True, fastmath={"contract"})  # type: ignore[untyped-decorator]
def _multiply_panel(
    rounded: Any, row_units: Any, panel: Any, units: Any, bias: Any, out: Any, first: int
) -> None:
    depth, step = len(panel), rounded.strides[0]
    sums = np.empty((ROWS, COLUMNS), np.int32)
    left, right = rounded.ctypes.data, panel.ctypes.data
    for top in range(0, len(out), ROWS):
        # The first tiles fetch the next panel from memory, a part each.
        ahead = right + panel.nbytes + min(top // ROWS * depth * LINE_BYTES, panel.nbytes)
        at, width = left + top * step, 4 * COLUMNS
        pair_tile(at, step, right, width, depth, sums.ctypes.data, width, 0, ahead)
        for row in range(min(ROWS, len(out) - top)):
            unit, target = row_units[top + row], out[top + row, first : first + len(units)]
            for column in range(len(units)):
                target[column] = np.float32(sums[row, column]) * units[column] * unit + bias[column]


@njit(cache=True, parallel=True, nogil=True)  # type: ignore[untyped-decorator]
def _multiply(rows: Any, panels: Any, units: Any, bias: Any, out: Any) -> None:
    count, width = rows.shape
    # The last tile reads spare rows, whose results are dropped.
    rounded = np.empty((count + ROWS, width), np.int16)
    row_units = np.empty(count, np.float32)
    for row in prange(count):
        row_units[row] = _quantise(rows[row], rounded[row])
    blocks = -(-count * width * 2 // _CACHED_INPUT_BYTES)
    height = -(-count // (blocks * ROWS)) * ROWS
    for job in prange(blocks * len(panels)):
        top, panel = np.int64(job) // len(panels) * height, np.int64(job) % len(panels)
        first = panel * COLUMNS
        _multiply_panel(
            rounded[top:],
            row_units[top:],
            panels[panel],
            units[first : first + COLUMNS],
            bias[first : first + COLUMNS],
            out[top : top + height],
            first,
        )


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _equal_rows(rows: Any, earlier: Any) -> int:
    """How many rows at the start of both are the same."""
    count = min(len(rows), len(earlier))
    for row in range(count):
        differs = False
        for at in range(rows.shape[1]):
            differs |= rows[row, at] != earlier[row, at]
        if differs:
            return row
    return count


class Int16Linear:
    """In a `causal` network, questions that start alike give the same first rows in every layer.

    Their results are kept from one call to the next. Rows are compared, so reuse changes no bit.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None, causal: bool) -> None:
        outputs, inputs = weight.shape
        # torch aligns its memory to cache lines, and NumPy does not.
        shape = -(-outputs // COLUMNS), inputs // 2, COLUMNS
        self._panels = torch.zeros(shape, dtype=torch.int32).numpy()
        self._units = np.empty(outputs, np.float32)
        self._bias = (torch.zeros(outputs) if bias is None else bias).detach().numpy()
        room = _PREFIX_ROWS if causal else 0
        self._kept_rows = np.empty((room, inputs), np.float32)
        self._kept_out = np.empty((room, outputs), np.float32)
        self._kept = 0
        with kernel_threads:
            _pack(weight.detach().contiguous().numpy(), self._panels, self._units)

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.contiguous().numpy().reshape(-1, inputs.shape[-1])
        result = torch.empty((*inputs.shape[:-1], len(self._units)))
        out = result.numpy().reshape(len(rows), -1)
        known = _equal_rows(rows, self._kept_rows[: self._kept])
        out[:known] = self._kept_out[:known]
        if known < len(rows):
            with kernel_threads:
                _multiply(rows[known:], self._panels, self._units, self._bias, out[known:])
        # Copying costs time, so the prefix grows only a little past what has come again.
        self._kept = min(known + _PREFIX_GROWTH, len(rows), len(self._kept_rows))
        new = slice(known, self._kept)
        self._kept_rows[new], self._kept_out[new] = rows[new], out[new]
        return result
