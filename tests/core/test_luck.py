from collections import Counter
from hashlib import sha256

from hypothesis import given
from hypothesis import strategies as st

from decision_arcade.luck import Luck


def test_a_draw_is_the_hash_of_its_four_parts():
    assert Luck("2048", 7).bits("tile", 3) == int(sha256(b"2048|7|tile|3").hexdigest(), 16)


@given(st.integers(0, 10**9), st.integers(0, 300))
def test_a_shuffle_keeps_every_item(seed, size):
    assert sorted(Luck("g", seed).shuffled(range(size), "order")) == list(range(size))


@given(st.integers(0, 10**9), st.integers(1, 1000))
def test_draws_stay_in_range(seed, bound):
    assert 0 <= Luck("g", seed).below(bound, "pick") < bound
    assert 0 <= Luck("g", seed).unit("pick") < 1


def test_every_order_is_as_likely():
    orders = Counter(tuple(Luck("g", 0).shuffled("abc", "order", i)) for i in range(6000))
    assert len(orders) == 6
    assert all(900 < count < 1100 for count in orders.values())


def test_the_tail_of_a_long_shuffle_is_shuffled_too():
    tails = [Luck("g", 0).shuffled(range(218), "order", i)[-2:] for i in range(400)]
    assert 160 < sum(first < second for first, second in tails) < 240
