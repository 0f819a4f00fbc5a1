"""Lets several questions share one pass of a model's encoder, whatever package drives it.

Each question's own call runs until it reaches the encoder and is stopped there. The encoder runs
once for all, and the calls run again, each being handed its rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from decision_arcade.game import Json

Result = TypeVar("Result")
_BATCH_TOKENS = 16_384


class _ReachedEncoder(BaseException):
    """No `Exception`, so that it passes through a package's own handlers."""

    def __init__(self, inputs: Json) -> None:
        self.inputs = inputs


@contextmanager
def _forward_replaced(module: nn.Module, forward: Callable[..., Any]) -> Iterator[None]:
    own = vars(module).get("forward")
    vars(module)["forward"] = forward
    try:
        yield
    finally:
        del module.forward
        if own:
            vars(module)["forward"] = own


def _replay(encoder: nn.Module, call: Callable[[], Result], outputs: list[Any]) -> Result:
    """Runs `call` with the encoder's outputs so far. It raises if it needs one more."""
    known = iter(outputs)

    def forward(input_ids: Tensor, **others: Any) -> Any:
        for output in known:
            return output
        raise _ReachedEncoder({"input_ids": input_ids, **others})

    with _forward_replaced(encoder, forward):
        return call()


def _padded(tensor: Tensor, length: int) -> Tensor:
    own = tensor.shape[-1]
    if tensor.dim() == 2:
        return nn.functional.pad(tensor, (0, length - own))
    # A mask by query and key. Padding sees itself, as a row that sees nothing gives NaN.
    seen, hidden = (True, False) if tensor.dtype == torch.bool else (0.0, -torch.inf)
    wider = nn.functional.pad(tensor, (0, length - own) * 2, value=hidden)
    wider.diagonal(dim1=-2, dim2=-1)[..., own:] = seen
    return wider


def _encode(encoder: nn.Module, requests: Sequence[Json], half: bool) -> list[Any]:
    from transformers.modeling_outputs import BaseModelOutputWithPast

    shapes = [request["input_ids"].shape for request in requests]
    longest = max(length for _, length in shapes)
    merged = {
        name: torch.cat([_padded(request[name], longest) for request in requests])
        if isinstance(value, Tensor)
        else value
        for name, value in requests[0].items()
    }
    with torch.autocast(merged["input_ids"].device.type, torch.float16, enabled=half):
        states = encoder(**merged).last_hidden_state
    parts = states.to(next(encoder.parameters()).dtype).split([rows for rows, _ in shapes])
    return [
        BaseModelOutputWithPast(last_hidden_state=part[:, :length])
        for part, (_, length) in zip(parts, shapes, strict=True)
    ]


def _of_like_length(requests: dict[int, Json]) -> Iterator[list[int]]:
    """Batches in which padding at most doubles a row, and whose memory is bounded."""
    batch: list[int] = []
    rows = shortest = 0
    for index in sorted(requests, key=lambda index: requests[index]["input_ids"].shape[1]):
        count, length = requests[index]["input_ids"].shape
        if batch and (length > 2 * shortest or (rows + count) * length > _BATCH_TOKENS):
            yield batch
            batch = []
        if not batch:
            rows, shortest = 0, length
        batch.append(index)
        rows += count
    if batch:
        yield batch


def together(encoder: nn.Module, calls: Sequence[Callable[[], Result]], half: bool) -> list[Result]:
    """Each call's result. With `half`, the encoder multiplies in float16."""
    results: dict[int, Result] = {}
    outputs: dict[int, list[Any]] = defaultdict(list)
    while waiting := [index for index in range(len(calls)) if index not in results]:
        requests = {}
        for index in waiting:
            try:
                results[index] = _replay(encoder, calls[index], outputs[index])
            except _ReachedEncoder as reached:
                requests[index] = reached.inputs
        for batch in _of_like_length(requests):
            encoded = _encode(encoder, [requests[index] for index in batch], half)
            for index, output in zip(batch, encoded, strict=True):
                outputs[index].append(output)
    return [results[index] for index in range(len(calls))]
