"""Attention in float32, in one pass that skips the blocks of keys that a mask hides."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numba import njit, prange

from decision_arcade.backends.fast.threads import kernel_threads
from decision_arcade.backends.fast.tile import COLUMNS, ROWS, float_tile

_HIDDEN = -1e30
_ARITHMETIC = {"reassoc", "contract", "nsz", "arcp"}


class Mask(NamedTuple):
    added: Any
    """By sequence, query and key, with keys padded to whole blocks. An axis of 1 serves all."""
    visible: Any
    """By sequence, tile of queries and block of keys: whether any score there counts."""

    @classmethod
    def of(cls, mask: torch.Tensor | None, keys: int) -> "Mask":
        """From torch's form: sequence, 1, query, key; True or 0 where a key is seen."""
        mask = torch.zeros(1, 1, 1, keys) if mask is None else mask
        added = torch.where(mask, 0.0, _HIDDEN) if mask.dtype == torch.bool else mask.float()
        added = torch.nn.functional.pad(added[:, 0], (0, -keys % COLUMNS), value=_HIDDEN)
        highest = torch.nn.functional.max_pool2d(added, (ROWS, COLUMNS), ceil_mode=True)
        return cls(added.clamp(min=_HIDDEN).numpy(), (highest > _HIDDEN).numpy())


class Relative(NamedTuple):
    """DeBERTa's scores for the distance between a query and a key."""

    keys: Any
    """By head, feature and bucket of distance, with COLUMNS spare buckets."""
    queries: Any
    buckets: Any
    """The bucket of query i and key j, at `length - 1 - i + j`. It never rises."""


_NO_TABLE = np.empty((0, 0, 0), np.float32)
_ABSOLUTE = Relative(_NO_TABLE, _NO_TABLE, np.empty(0, np.uint32))


@njit(cache=True, inline="always")  # type: ignore[untyped-decorator]
def _exp(x: Any) -> Any:
    """e to the x, for x up to 0, within 3 parts in 10 million. Unlike libm's, it vectorises."""
    f = np.float32
    exponent = max(x, f(-60)) * f(1.4426950408889634)
    whole = np.rint(exponent)
    r = (exponent - whole) * f(0.6931471805599453)
    tail = f(1 / 6) + r * (f(1 / 24) + r * (f(1 / 120) + r * f(1 / 720)))
    power = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return (f(1) + r * (f(1) + r * (f(0.5) + r * tail))) * power if x > f(-60) else f(0)


@njit(cache=True, fastmath=_ARITHMETIC, error_model="numpy")  # type: ignore[untyped-decorator]
def _exponentiate(scores: Any) -> Any:
    """Softmax in place, but for its division. Returns what to multiply by."""
    # With the other bits of negative floats flipped, floats sort as integers, which vectorise.
    bits, top = scores.view(np.int32), np.int32(-(2**31))
    for at in range(len(bits)):
        top = max(top, np.int32(bits[at] ^ ((bits[at] >> 31) & 0x7FFFFFFF)))
    highest = np.int32(top ^ ((top >> 31) & 0x7FFFFFFF)).view(np.float32)
    total = np.float32(0)
    for at in range(len(scores)):
        scores[at] = _exp(scores[at] - highest)
        total += scores[at]
    return np.float32(1) / max(total, np.float32(1))


@njit(cache=True, inline="always")  # type: ignore[untyped-decorator]
def _product(
    left: Any, left_at: int, right: Any, right_at: int, depth: int, out: Any, out_at: int, adds: int
) -> None:
    """One tile, from the given cells of three matrices."""
    start = left.ctypes.data + 4 * left_at
    float_tile(
        start,
        left.strides[0],
        right.ctypes.data + 4 * right_at,
        right.strides[0],
        depth,
        out.ctypes.data + 4 * out_at,
        out.strides[0],
        adds,
        start,
    )


@njit(cache=True)  # type: ignore[untyped-decorator]
def _of_head(tokens: Any, head: int, count: int, scale: float) -> Any:
    """One head's rows, scaled, with zeros up to `count`."""
    copy = np.zeros((count, tokens.shape[2]), np.float32)
    for row in range(len(tokens)):
        for at in range(tokens.shape[2]):
            copy[row, at] = tokens[row, head, at] * np.float32(scale)
    return copy


@njit(cache=True)  # type: ignore[untyped-decorator]
def _by_distance(rows: Any, table: Any, buckets: Any, of_keys: bool) -> Any:
    """Each row's product with the table's column for its distance from every other token."""
    length = (len(buckets) + 1) // 2
    found = np.empty((length, length), np.float32)
    products = np.empty((ROWS, table.shape[1]), np.float32)
    for top in range(0, length, ROWS):
        last = min(top + ROWS, length) - 1
        near, far = (top, last) if of_keys else (length - 1 - last, length - 1 - top)
        for bucket in range(np.int64(buckets[far + length - 1]), buckets[near] + 1, COLUMNS):
            _product(rows, top * len(table), table, bucket, len(table), products, bucket, 0)
        for row in range(top, last + 1):
            own, start = products[row - top], row if of_keys else length - 1 - row
            window = buckets[start : start + length]
            if of_keys:
                for at in range(length):
                    found[np.uint32(length - 1 - at), row] = own[window[at]]
            else:
                for at in range(length):
                    found[row, at] = own[window[at]]
    return found


@njit(cache=True, fastmath={"contract"})  # type: ignore[untyped-decorator]
def _attend_head(
    queries: Any, key: Any, values: Any, added: Any, visible: Any, bias: Any, out: Any, head: int
) -> None:
    padded, features = values.shape
    keys = np.empty((padded // COLUMNS * features, COLUMNS), np.float32)
    for token in range(padded):
        for at in range(features):
            keys[token // COLUMNS * features + at, token % COLUMNS] = key[token, at]
    scores = np.empty((ROWS, padded), np.float32)
    mixed = np.empty((ROWS, features), np.float32)
    starts, shares = np.empty(padded // COLUMNS, np.int64), np.empty(ROWS, np.float32)
    for top in range(0, len(out), ROWS):
        count, height = 0, min(ROWS, len(out) - top)
        for start in range(0, padded, COLUMNS):
            if visible[top // ROWS % len(visible), start // COLUMNS]:
                at = count * COLUMNS
                _product(queries, top * features, keys, start * features, features, scores, at, 0)
                starts[count] = start
                count += 1
        for row in range(height):
            own, mask = scores[row], added[(top + row) % len(added)]
            for block in range(count):
                to, source = np.uint64(block * COLUMNS), np.uint64(starts[block])
                for step in range(np.uint64(COLUMNS)):
                    own[to + step] += mask[source + step]
            if len(bias):
                for at in range(bias.shape[1]):
                    own[at] += bias[top + row, at]
            shares[row] = _exponentiate(own[: count * COLUMNS])
        mixed[:] = 0
        for block in range(count):
            for at in range(0, features, COLUMNS):
                cell = starts[block] * features + at
                _product(scores, block * COLUMNS, values, cell, COLUMNS, mixed, at, 1)
        for row in range(height):
            for at in range(features):
                out[top + row, head, at] = mixed[row, at] * shares[row]


@njit(cache=True, parallel=True, nogil=True)  # type: ignore[untyped-decorator]
def _attend(
    query: Any,
    key: Any,
    value: Any,
    scale: float,
    added: Any,
    visible: Any,
    by_key: Any,
    by_query: Any,
    buckets: Any,
    out: Any,
) -> None:
    sequences, length, heads, _ = query.shape
    group, padded = heads // key.shape[2], added.shape[2]
    for job in prange(sequences * heads):
        head, sequence = np.int64(job) // sequences, np.int64(job) % sequences
        queries = _of_head(query[sequence], head, length + ROWS, scale)
        keys = _of_head(key[sequence], head // group, padded + ROWS, 1.0)
        values = _of_head(value[sequence], head // group, padded, 1.0)
        bias = np.empty((0, 0), np.float32)
        if len(buckets):
            bias = _by_distance(queries, by_key[head], buckets, False)
            _add_scaled(bias, _by_distance(keys, by_query[head], buckets, True), scale)
        at = sequence % len(added)
        _attend_head(queries, keys, values, added[at], visible[at], bias, out[sequence], head)


@njit(cache=True)  # type: ignore[untyped-decorator]
def _add_scaled(total: Any, more: Any, scale: float) -> None:
    for row in range(len(total)):
        for at in range(total.shape[1]):
            total[row, at] += more[row, at] * np.float32(scale)


def suits(features: int) -> bool:
    """Whether heads of this width can be used."""
    return features % COLUMNS == 0


def attend(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    scale: float,
    mask: Mask,
    relative: Relative = _ABSOLUTE,
) -> torch.Tensor:
    """Takes and gives tensors by sequence, token, head and feature.

    With `relative`, the mask must hide only the last keys of a sequence.
    """
    arrays = [each.contiguous().numpy() for each in (query, key, value)]
    out = torch.empty(query.shape)
    with kernel_threads:
        _attend(*arrays, scale, *mask, *relative, out.numpy())
    return out
