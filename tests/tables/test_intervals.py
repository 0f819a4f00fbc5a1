import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from decision_arcade.measure.intervals import Estimate, average, mean
from decision_arcade.measure.points import Yardstick, points

CAPPED = (0, 1000)
SHAPES = {
    "short runs": (lambda random, size: 10.0 * (random.geometric(0.15, size) - 1), CAPPED),
    "long tail": (lambda random, size: random.lognormal(7, 0.8, size), (0, math.inf)),
    "mostly zero": (
        lambda random, size: (random.random(size) < 0.15) * random.uniform(0, 1000, size),
        CAPPED,
    ),
    "mostly capped": (
        lambda random, size: np.minimum(10.0 * random.geometric(0.001, size), 1000),
        CAPPED,
    ),
}


def test_equal_scores_leave_room_for_what_ten_games_can_miss():
    low, high = mean([0] * 10, CAPPED).interval
    assert low == 0
    assert 210 < high < 310
    assert mean([1000] * 10, CAPPED).interval == pytest.approx((1000 - high, 1000))
    assert mean([0] * 1000, CAPPED).interval[1] < 4


def test_no_interval_is_better_than_one_of_no_width():
    assert mean([]) == Estimate()
    assert mean([7], CAPPED) == Estimate(7)
    assert mean([0] * 10, (0, math.inf)) == Estimate(0)
    assert mean([0] * 10, (0, math.inf), plausible=(0, 50)).interval[1] > 10


def test_wins_and_losses_are_covered_at_every_rate():
    low, high = np.transpose([mean([1] * k + [0] * (10 - k), (0, 1)).interval for k in range(11)])
    for rate in np.linspace(0, 1, 501):
        assert binom.pmf(range(11), 10, rate)[(low <= rate) & (rate <= high)].sum() > 0.9


@pytest.mark.parametrize("shape", SHAPES)
def test_ten_games_cover_the_mean_and_the_points(shape):
    draw, limits = SHAPES[shape]
    random = np.random.default_rng(0)
    truth = draw(random, 10**6).mean()
    top = 1000 if limits == CAPPED else 5000
    means, shares = [], []
    for scores in draw(random, (500, 10)):
        low, high = mean(scores, limits).interval
        means.append(low <= truth <= high)
        yardstick = Yardstick(random.uniform(0, 10, 10), np.full(10, top))
        low, high = points(scores, yardstick, limits).interval
        shares.append(low <= 100 * (truth - 5) / (top - 5) <= high)
    assert min(np.mean(means), np.mean(shares)) >= 0.9


def test_many_games_give_the_textbook_width():
    scores = np.random.default_rng(0).normal(500, 100, 2000)
    low, high = mean(scores, CAPPED).interval
    assert high - low == pytest.approx(2 * 1.96 * scores.std() / 2000**0.5, rel=0.1)


@given(st.lists(st.integers(0, 1000), min_size=2, max_size=40))
def test_an_interval_holds_its_mean_within_the_limits_in_any_order(scores):
    value, (low, high) = mean(scores, CAPPED)
    assert 0 <= low <= value <= high <= 1000
    assert low < high
    assert mean(scores[::-1], CAPPED).interval == pytest.approx((low, high))


def test_points_are_a_ratio_of_means_and_may_be_negative():
    yardstick = Yardstick(np.array([10.0, 30.0]), np.array([60.0, 180.0]))
    assert points(np.array([20.0, 70.0]), yardstick).value == 25
    assert points(np.array([0.0, 0.0]), yardstick).value == -20


def test_an_average_adds_each_sides_margins_in_quadrature():
    assert average([Estimate(10, (7, 16)), Estimate(30, (26, 38))]) == Estimate(20, (17.5, 25))
    assert average([Estimate(10, (7, 16)), Estimate(30)]) == Estimate(20)
    assert average([Estimate(10, (7, 16)), Estimate()]) == Estimate()
