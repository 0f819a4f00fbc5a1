import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_arcade.backends.base import Reply
from decision_arcade.players.check import checked

KEYS = ("b", "a", "c")


def test_rounded_probabilities_are_renormalised_in_the_order_of_the_options():
    answer = checked(Reply({"a": 0.33, "b": 0.33, "c": 0.33}, "c"), KEYS)
    assert answer.choice == "c"
    assert list(answer.probabilities) == ["b", "a", "c"]
    assert answer.probabilities["a"] == pytest.approx(1 / 3)


def test_without_a_choice_the_first_of_the_most_probable_is_taken():
    assert checked(Reply({"a": 0.5, "b": 0.5}), KEYS)[:2] == ("b", {"b": 0.5, "a": 0.5, "c": 0})


def test_numpy_numbers_become_plain_ones():
    answer = checked(Reply({np.str_("a"): np.float32(0.75), "b": np.float64(0.25)}), KEYS)
    assert json.dumps(answer.probabilities) == '{"b": 0.25, "a": 0.75, "c": 0.0}'


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply({"a": 0.5, "z": 0.5}), "'z' was not offered"),
        (Reply({"A": 1}), "'A' was not offered"),
        (Reply({"a": 1}, "z"), "'z' was not offered"),
        (Reply({"a": 1}, ["a"]), "['a'] was not offered"),
        (Reply({"a": math.nan, "b": 1}), "nan for 'a' is not a probability"),
        (Reply({"a": math.inf}), "inf for 'a' is not a probability"),
        (Reply({"a": -0.1, "b": 0.6, "c": 0.5}), "-0.1 for 'a' is not a probability"),
        (Reply({"a": "1"}), "'1' for 'a' is not a probability"),
        (Reply({"a": True}), "True for 'a' is not a probability"),
        (Reply({"a": None}), "None for 'a' is not a probability"),
        (Reply({"a": 0.6, "b": 0.6}), "the probabilities sum to 1.2"),
        (Reply({}), "the probabilities sum to 0"),
        (Reply({"a": 0.7, "b": 0.3}, "b"), "it chose 'b' at 0.3 over 'a' at 0.7"),
        (Reply("a"), "expected a probability for each key, not 'a'"),
        (Reply(None, "a"), "expected a probability for each key, not None"),
    ],
)
def test_invalid_replies(reply, reason):
    assert checked(reply, KEYS)[:3] == (None, None, reason)


def test_rounding_adds_up_over_many_options_but_only_for_rounded_numbers():
    keys = [str(index) for index in range(60)]
    assert checked(Reply(dict.fromkeys(keys, 0.02)), keys).choice == "0"
    assert checked(Reply(dict.fromkeys(keys, 0.0201)), keys).choice is None
    assert checked(Reply({"0": 0.6, "1": 0.6}), keys).choice is None


@given(st.lists(st.floats(0.01, 1), min_size=2, max_size=60), st.integers(2, 6))
def test_any_distribution_survives_rounding(weights, digits):
    keys = [str(index) for index in range(len(weights))]
    numbers = {key: round(w / sum(weights), digits) for key, w in zip(keys, weights, strict=True)}
    best = keys[weights.index(max(weights))]
    answer = checked(Reply(numbers, best), keys)
    assert answer.choice == best
    assert sum(answer.probabilities.values()) == pytest.approx(1)
