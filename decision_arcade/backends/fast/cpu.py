"""Runs a package's own code with its linear layers and attention diverted to quicker kernels."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from decision_arcade.backends.fast import attention, int16, modules, threads, tile

Linear = Callable[[Tensor], Tensor]
_NARROWEST_LAYER = 32


def _onednn(weight: Tensor, bias: Tensor | None, inputs: Tensor) -> Tensor:
    out: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return out


def _float32(weight: Tensor, bias: Tensor | None, causal: bool) -> Linear:
    """The same weights through oneDNN, as torch's default, MKL, is slow on AMD's processors."""
    return lambda inputs: _onednn(weight, bias, inputs)


def _bfloat16(weight: Tensor, bias: Tensor | None, causal: bool) -> Linear:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16(), 256)
    half_bias = None if bias is None else bias.bfloat16()
    return lambda inputs: _onednn(packed, half_bias, inputs.bfloat16()).float()


LINEARS: dict[str, Callable[[Tensor, Tensor | None, bool], Linear]] = {
    "int16": int16.Int16Linear,
    "bfloat16": _bfloat16,
    "float32": _float32,
}


def paths() -> list[str]:
    """Those that this processor can run, the likeliest to win first."""
    onednn = hasattr(torch.ops.mkldnn, "_linear_pointwise")
    runs = {
        "int16": tile.SUPPORTED,
        "bfloat16": onednn and torch.ops.mkldnn._is_mkldnn_bf16_supported(),
        "float32": onednn,
    }
    return [name for name in LINEARS if runs[name]]


class Kernels(TorchFunctionMode):
    """One network's packed weights. Its own are left as they are, for the exact path."""

    def __init__(self, network: nn.Module, path: str) -> None:
        super().__init__()
        self._make_linear = LINEARS[path]
        self._causal = any(getattr(each, "is_causal", False) for each in network.modules())
        self._forwards = list(modules.replacements(network)) if tile.SUPPORTED else []
        self._weights = {id(weight) for weight in network.parameters() if _is_worth_packing(weight)}
        self._linears: dict[object, Linear] = {}
        self._masks: dict[tuple[int, int, bool], tuple[Tensor | None, attention.Mask]] = {}

    @contextmanager
    def applied(self) -> Iterator[None]:
        """For one call of the network, which no other thread may use meanwhile."""
        threads.follow_torch()
        for module, forward in self._forwards:
            vars(module)["forward"] = forward
        try:
            with self:
                yield
        finally:
            self._masks.clear()
            for module, _ in self._forwards:
                del module.forward

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is nn.functional.linear and len(args) > 1 and self._is_constant(args[1]):
            return self._linear(*args, **kwargs)
        if func is nn.functional.scaled_dot_product_attention and _fits_kernel(*args, **kwargs):
            return self._attention(*args, **kwargs)
        return func(*args, **kwargs)

    def _is_constant(self, weight: Tensor) -> bool:
        """Whether it is one of the network's large matrices, or a slice of one."""
        return id(weight) in self._weights or id(weight._base) in self._weights

    def _linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        # Packed on first use, so layers that no decision reaches cost no memory.
        name = weight.data_ptr(), weight.shape, weight.stride(), bias is None or bias.data_ptr()
        if name not in self._linears:
            self._linears[name] = self._make_linear(weight, bias, self._causal)
        return self._linears[name](inputs)

    def _attention(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        attn_mask: Tensor | None = None,
        is_causal: bool = False,
        scale: float | None = None,
        **_: Any,
    ) -> Tensor:
        length = query.shape[2]
        name = id(attn_mask), length, is_causal
        if name not in self._masks:  # All layers share a mask or two. Holding one keeps its id.
            seen = torch.ones(1, 1, length, length).tril().bool() if is_causal else attn_mask
            self._masks[name] = attn_mask, attention.Mask.of(seen, length)
        scale = query.shape[3] ** -0.5 if scale is None else scale
        query, key, value = (each.transpose(1, 2) for each in (query, key, value))
        return attention.attend(query, key, value, scale, self._masks[name][1]).transpose(1, 2)


def _is_worth_packing(weight: Tensor) -> bool:
    is_matrix = weight.dim() == 2 and weight.dtype == torch.float32
    return is_matrix and min(weight.shape) >= _NARROWEST_LAYER and weight.shape[1] % 2 == 0


def _fits_kernel(
    query: Tensor, key: Tensor, value: Tensor, attn_mask: Tensor | None = None, **_: Any
) -> bool:
    """Self-attention in float32, with one mask for all heads."""
    if not (tile.SUPPORTED and query.dim() == 4 and query.dtype == torch.float32):
        return False
    sequences, _heads, length, features = query.shape
    return (
        attention.suits(features)
        and key.shape == value.shape == (sequences, key.shape[1], length, features)
        and (attn_mask is None or attn_mask.shape[1::2] == (1, length))
    )
