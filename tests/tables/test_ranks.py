import numpy as np
import pytest

from decision_arcade.measure.meetings import by_score, versus_points
from decision_arcade.measure.ranks import leads, more_needed, places, too_many_invalid


def ranked(**scores):
    return places(list(scores), lambda a, b: np.subtract(scores[a], scores[b], dtype=float), {})


def test_five_straight_wins_could_be_luck_and_six_could_not():
    assert ranked(a=[2] * 5, b=[1] * 5)["a"] == (1, "b", 1, ())
    assert ranked(a=[2] * 5, b=[1] * 5)["b"].rank == 1
    assert ranked(a=[2] * 6, b=[1] * 6)["b"].rank == 2


def test_a_rank_ends_only_where_all_above_beat_all_below():
    placed = ranked(a=[6] * 8, b=[9, 1] * 4, c=[4] * 8, d=[0] * 8)
    assert [each.rank for each in placed.values()] == [1, 1, 1, 4]
    assert placed["a"].beats == ("c", "d")


def test_intervals_that_are_apart_need_no_shared_seed():
    placed = places(["a", "b"], lambda a, b: np.zeros(0), {"a": (5, 9), "b": (1, 4)})
    assert placed["b"].rank == 2


@pytest.mark.parametrize("games", [10, 40])
def test_equal_players_are_rarely_parted(games):
    a, b = np.random.default_rng(0).lognormal(size=(2, 2000, games))
    assert np.mean([leads(each) or leads(-each) for each in a - b]) < 0.06


def test_the_games_asked_for_usually_suffice():
    seen = np.array([1.3, -0.7] * 5)
    total = len(seen) + more_needed(seen)
    trials = np.random.default_rng(0).normal(0.3, 1, (1000, total))
    assert 0.72 < np.mean([leads(each) for each in trials]) < 0.88
    assert more_needed(np.zeros(10)) is None


def test_five_percent_invalid_is_still_ranked():
    assert too_many_invalid(5, 100) is None
    assert too_many_invalid(0, 0) is None
    assert too_many_invalid(6, 100) == "6 of 100 replies were invalid (over 5%)"


def test_versus_splits_ties_and_round_robin_counts_every_pair():
    scores = np.array([[5.0, 1, 2], [5, 3, 2], [0, 2, 2]])
    assert versus_points(scores).sum(axis=1) == pytest.approx([5 / 6, 11 / 6, 1 / 3])
    assert by_score(scores).records()[0].tolist() == [[0, 0, 0], [0, 2, 1], [1, 1, 1]]
