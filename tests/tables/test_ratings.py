import math

import numpy as np
import pytest

from decision_arcade.measure.intervals import Estimate
from decision_arcade.measure.meetings import at_the_board, by_score
from decision_arcade.measure.ratings import ratings


def rated(*scores, anchor=0):
    return ratings(by_score(np.array(scores, dtype=float)), anchor)


def test_ten_wins_then_ten_losses_is_level():
    anchor, other = rated([1] * 20, [2] * 10 + [0] * 10)
    assert anchor == (1500, (1500, 1500))
    assert other.value == 1500


def test_three_wins_in_four_is_191_points():
    assert rated([1] * 4000, [2, 2, 2, 0] * 1000)[1].value == pytest.approx(1690.8, abs=0.2)


def test_perfect_records_and_endless_draws_are_finite_and_uncertain():
    elo, (low, high) = rated([0] * 10, [1] * 10)[1]
    assert elo == pytest.approx(1500 + 400 * math.log10(21), abs=0.01)
    assert 1500 < low < elo < high < 4000
    elo, (low, high) = rated([0] * 10, [0] * 10)[1]
    assert low < elo == 1500 < high


def test_a_long_chain_of_perfect_records_converges():
    elos = [each.value for each in rated(*([rank] * 50 for rank in range(30)))]
    assert np.all(np.diff(elos) > 0)


def test_the_order_of_players_does_not_matter():
    scores = np.random.default_rng(0).integers(0, 4, (5, 12)) + np.arange(5)[:, None] // 2
    assert rated(*scores[::-1], anchor=4)[::-1] == rated(*scores)


def test_a_player_with_no_chain_of_games_to_the_anchor_has_no_rating():
    nan = math.nan
    found = rated([1, nan, nan], [2, 2, nan], [nan, 3, nan], [nan, nan, 9])
    assert found[2].value > found[1].value > 1500
    assert found[3] == Estimate()


def test_both_seats_of_a_seed_are_resampled_together():
    def width(seed_of):
        leads = [1, 1, -1, -1] * 50
        games = [(seed_of(at), 1, 0, lead) for at, lead in enumerate(leads)]
        low, high = ratings(at_the_board(games, seed_of(199) + 1, 2), 0)[1].interval
        return high - low

    assert width(lambda at: at // 2) / width(lambda at: at) == pytest.approx(2**0.5, rel=0.15)


def test_ten_seeds_cover_the_true_rating():
    random = np.random.default_rng(0)
    truth = 1500 + 400 * math.log10(0.7 / 0.3)
    trials = (rated([0.5] * 10, random.random(10) < 0.7)[1].interval for _ in range(200))
    assert np.mean([low <= truth <= high for low, high in trials]) >= 0.9
