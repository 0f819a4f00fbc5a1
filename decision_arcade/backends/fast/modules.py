"""Quicker forward passes for modules that transformers' architectures share."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import torch
from torch import nn

from decision_arcade.backends.fast import attention
from decision_arcade.backends.fast.tile import COLUMNS

Forward = Callable[..., Any]


def replacements(network: nn.Module) -> Iterator[tuple[nn.Module, Forward]]:
    for module in network.modules():
        name = type(module).__name__
        if name == "DisentangledSelfAttention" and _DebertaAttention.suits(module):
            yield module, _DebertaAttention(module)


@lru_cache(1)
def _buckets(length: int, buckets: int, reach: int, span: int) -> Any:
    from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

    distances = torch.arange(length - 1, -length, -1)
    if buckets > 0:
        distances = make_log_bucket_position(distances, buckets, reach).long()
    return (distances + span).clamp(0, 2 * span - 1).to(torch.uint32).numpy()


class _DebertaAttention:
    """DeBERTa v2 and v3, which project 512 constant position vectors in each layer of each call."""

    def __init__(self, module: Any) -> None:
        self._module = module
        self._tables: list[Any] = []

    @staticmethod
    def suits(module: Any) -> bool:
        return (
            getattr(module, "share_att_key", False)
            and module.relative_attention
            and {*module.pos_att_type} == {"c2p", "p2c"}
            and attention.suits(module.attention_head_size)
        )

    def _table(self, projection: Any, positions: torch.Tensor) -> Any:
        module = self._module
        projected = torch.addmm(projection.bias, positions, projection.weight.T)
        by_head = projected.T.reshape(module.num_attention_heads, module.attention_head_size, -1)
        return nn.functional.pad(by_head, (0, COLUMNS)).contiguous().numpy()

    def __call__(
        self, hidden: torch.Tensor, mask: torch.Tensor, *_: Any, rel_embeddings: Any, **__: Any
    ) -> tuple[torch.Tensor, None]:
        module = self._module
        span, length, width = module.pos_ebd_size, hidden.shape[1], module.attention_head_size
        if not self._tables:
            projections = module.key_proj, module.query_proj
            self._tables = [self._table(each, rel_embeddings[: 2 * span]) for each in projections]
        buckets = _buckets(length, module.position_buckets, module.max_relative_positions, span)
        query, key, value = (
            projection(hidden).unflatten(-1, (-1, width))
            for projection in (module.query_proj, module.key_proj, module.value_proj)
        )
        # The first token is never padding, so its row of the mask says which keys are.
        padding = attention.Mask.of(mask[:, :, :1].bool(), length)
        relative = attention.Relative(self._tables[0], self._tables[1], buckets)
        mixed = attention.attend(query, key, value, 1 / math.sqrt(3 * width), padding, relative)
        return mixed.flatten(2), None
