import os
import subprocess
import sys

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from decision_arcade.backends.fast import attention, int16, tile
from decision_arcade.backends.fast.int16 import Int16Linear

pytestmark = pytest.mark.skipif(not tile.SUPPORTED, reason="the kernels need AVX2")


@given(st.integers(1, 40), st.integers(1, 150), st.integers(1, 140), st.booleans())
def test_int16_products_of_any_shape_are_within_a_thousandth(rows, pairs, outputs, has_bias):
    torch.manual_seed(rows)
    inputs, weight = torch.randn(rows, 2 * pairs), torch.randn(outputs, 2 * pairs)
    bias = torch.randn(outputs) if has_bias else None
    error = Int16Linear(weight, bias, False)(inputs) - torch.nn.functional.linear(
        inputs, weight, bias
    )
    assert error.abs().max() < 1e-3 * inputs.norm(dim=1).max()


def test_inputs_too_many_for_the_processors_cache_are_split():
    inputs, weight = torch.randn(5, 131, 1024), torch.randn(70, 1024) / 32
    torch.testing.assert_close(
        Int16Linear(weight, None, False)(inputs), inputs @ weight.T, atol=2e-3, rtol=0
    )


@pytest.mark.parametrize("width", [2, 1024, 16_384])
def test_the_largest_possible_sums_do_not_overflow(width):
    rows = torch.stack([torch.ones(width), -torch.ones(width), torch.zeros(width)])
    rows = torch.cat([rows, 1e4 * torch.eye(1, width)])
    torch.testing.assert_close(
        Int16Linear(rows, None, False)(rows), rows @ rows.T, atol=0, rtol=3e-3
    )


def test_numbers_that_are_not_finite_stay_so():
    inputs = torch.ones(2, 64)
    inputs[0, 5], inputs[1, 9] = torch.nan, torch.inf
    assert not Int16Linear(torch.ones(8, 64), None, False)(inputs).isfinite().any()


def test_a_row_depends_on_neither_its_neighbours_nor_earlier_calls():
    weight, start = torch.randn(70, 64), torch.randn(50, 64)
    alone, reusing = Int16Linear(weight, None, False), Int16Linear(weight, None, True)
    for shared in (50, 50, 50, 50, 20, 0, 50, 50):
        inputs = torch.cat([start[:shared], torch.randn(7, 64)])
        expected = torch.cat([alone(row[None]) for row in inputs])
        result = reusing(inputs)
        assert torch.equal(result, expected)
        result.zero_()  # As a model may, with an activation in place.


def test_a_prefix_is_reused_after_one_that_began_alike(monkeypatch):
    linear, start, computed = Int16Linear(torch.randn(8, 64), None, True), torch.randn(50, 64), []
    multiply = int16._multiply
    monkeypatch.setattr(
        int16, "_multiply", lambda rows, *rest: computed.append(len(rows)) or multiply(rows, *rest)
    )
    for shared in (10, 50, 50, 50, 50):
        linear(torch.cat([start[:shared], torch.randn(7, 64)]))
    assert computed == [17, 47, 31, 15, 7]


def _masks(length):
    at = torch.arange(length)
    causal = (at[None] <= at[:, None])[None, None]
    return {
        "none": None,
        "causal": causal.expand(2, -1, -1, -1),
        "window": ((at[None] - at[:, None]).abs() < 9)[None, None],
        "padding": (at < torch.tensor([[length], [length // 2 + 1]]))[:, None, None],
        "added": torch.where(causal, torch.randn(length, length), -torch.inf),
    }


@given(st.integers(1, 150), st.sampled_from(list(_masks(1))), st.sampled_from([1, 2]))
def test_attention_equals_torchs(length, kind, key_heads):
    torch.manual_seed(length)
    query = 4 * torch.randn(2, length, 2, 64)
    key, value = torch.randn(2, 2, length, key_heads, 64)
    mask = _masks(length)[kind]
    expected = torch.nn.functional.scaled_dot_product_attention(
        *(each.transpose(1, 2) for each in (query, key, value)), mask, enable_gqa=True
    )
    found = attention.attend(query, key, value, 1 / 8, attention.Mask.of(mask, length))
    torch.testing.assert_close(found.transpose(1, 2), expected, atol=5e-5, rtol=0)


@pytest.mark.skipif(tile.LANES == 8, reason="the tests above ran the AVX2 kernels")
def test_the_avx2_kernels_pass_the_same_tests():
    only_avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__]
    done = subprocess.run(command, env=os.environ | only_avx2, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "1 skipped" in done.stdout
