import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from scipy.stats import binomtest

from decision_arcade.measure.calibration import calibration, forecast
from decision_arcade.measure.findings import Pick, key_habits, slot_habits
from decision_arcade.measure.sequential import Bounds, PairedTest
from decision_arcade.measure.skill import Grade, grade, skill
from decision_arcade.measure.stability import consensus
from decision_arcade.turn import Answer

RIGHT, WRONG = Grade(1, 0.5, 1, 0), Grade(0, 0.5, 1, 0)


def coin_flips(right):
    return [RIGHT if each else WRONG for each in right]


def test_skill_is_a_ratio_of_sums_and_an_invalid_reply_is_the_worst_option():
    wide, narrow = {"a": 1.0, "b": 0.5, "c": 0.0}, {"a": 0.6, "b": 0.4}
    assert grade(wide, None) == (0.0, 0.5, 1.0, 0.0)
    assert skill([[grade(wide, "a")], [grade(narrow, "b")]]).value == pytest.approx(100 * 0.4 / 0.6)


def test_skill_is_null_without_a_stake_and_has_no_interval_from_one_cluster():
    assert skill([]) == skill([[Grade(1, 1, 1, 1)], []]) == (None, None)
    assert skill([[RIGHT, WRONG, RIGHT, RIGHT]]) == (50, None)


def test_a_flawless_record_gets_the_exact_binomial_bound():
    exact = binomtest(200, 200).proportion_ci().low
    assert skill([[RIGHT]] * 200).interval == pytest.approx((200 * exact - 100, 100), abs=0.05)


def test_copies_within_a_group_do_not_narrow_the_interval():
    rows = coin_flips([True] * 14 + [False] * 6)
    alone = skill([[row] for row in rows], alike=True).interval
    copied = skill([[row] * 50 for row in rows], alike=True).interval
    assert copied == pytest.approx(alone, abs=2)


@pytest.mark.parametrize(
    ("cluster", "clusters", "truth", "floor"),
    [
        (lambda draws: draws.random(4) < 0.6, 50, 20, 0.93),
        (lambda draws: draws.random(4) < 0.995, 50, 99, 0.93),
        (lambda draws: [draws.random() < 0.8] * 4, 50, 60, 0.93),
        (lambda draws: [True] * (draws.geometric(0.1) - 1) + [False], 10, 80, 0.9),
        (lambda draws: draws.random(30) < draws.beta(4, 1), 10, 60, 0.9),
    ],
    ids=["plain", "near the cap", "all alike", "dies at a mistake", "good and bad games"],
)
def test_skill_intervals_cover_the_truth(cluster, clusters, truth, floor):
    draws = np.random.default_rng(0)
    samples = ([coin_flips(cluster(draws)) for _ in range(clusters)] for _ in range(300))
    low, high = np.array([skill(sample).interval for sample in samples]).T
    assert np.mean((low <= truth) & (truth <= high)) >= floor
    assert np.mean(high - low) < 60


@given(
    st.lists(st.lists(st.lists(st.floats(0, 1), min_size=2, max_size=4), max_size=4), max_size=6)
)
def test_a_skill_interval_is_finite_and_holds_its_value(clusters):
    graded = [[grade(dict(enumerate(values)), 0) for values in each] for each in clusters]
    value, interval = skill(graded)
    if interval:
        assert np.isfinite(interval).all()
        assert interval[0] - 1e-6 <= value <= interval[1] + 1e-6 <= 100 + 1e-5


def run_test(leads, margin=3, require=None, bounds=(1, 0.5, 0.5)):
    test = PairedTest(Bounds(*bounds), margin, require)
    for lead in leads:
        test.add(lead, 0.5)
        if test.settled:
            break
    return test


@pytest.mark.parametrize(
    ("leads", "odds"),
    [([-1, 0, 1], [0.25, 0.5, 0.25]), ([-1, 1 / 19], [0.05, 0.95])],
    ids=["even", "rare disasters"],
)
def test_peeking_after_every_cluster_rarely_finds_a_false_difference(leads, odds):
    draws = np.random.default_rng(1)
    verdicts = [run_test(draws.choice(leads, 150, p=odds)).verdict for _ in range(200)]
    assert verdicts.count("better") + verdicts.count("worse") <= 10


def test_the_interval_holds_the_truth_where_it_stops():
    draws = np.random.default_rng(2)
    tests = [run_test(draws.choice([-1, 0, 1], 2000, p=[0.1, 0.6, 0.3])) for _ in range(100)]
    assert {test.verdict for test in tests} == {"better"}
    assert sum(test.interval[0] <= 40 <= test.interval[1] for test in tests) >= 95


def test_agreement_is_the_same_only_once_there_is_enough_of_it():
    assert run_test([0] * 50).verdict == "unclear"
    assert not run_test([0] * 50, require="not-worse").requirement_met
    enough = run_test([0] * 1000, require="not-worse")
    assert (enough.verdict, enough.requirement_met) == ("same", True)
    assert not run_test([0] * 1000, require="better").requirement_met


def test_not_worse_goes_on_past_a_loss_that_may_lie_within_the_margin():
    plain, gate = (
        run_test([-0.05] * 1000, margin=12, require=require, bounds=(0.1, 0.5, 0.5))
        for require in (None, "not-worse")
    )
    assert (plain.verdict, plain.requirement_met) == ("worse", False)
    assert (gate.verdict, gate.requirement_met) == ("worse", True)


def test_calibration_by_hand():
    values = {"a": 1.0, "b": 0.0}
    sure = [
        forecast({"a": 0.9, "b": 0.1}, "a", values),
        forecast({"a": 0.1, "b": 0.9}, "b", values),
    ]
    found = calibration([*sure, forecast({"a": 0.6, "b": 0.4}, "a", values)])
    assert found.ece == pytest.approx(2 / 3 * 0.4 + 1 / 3 * 0.4)
    assert found.brier == pytest.approx((0.02 + 1.62 + 0.32) / 3)
    assert [(each.high, each.n) for each in found.bins] == [(0.6, 1), (0.9, 2)]
    assert forecast({"a": 0.5, "b": 0.5, "c": 0}, "a", {"a": 1, "b": 1, "c": 0}).brier == 0


def test_votes_are_aligned_by_key_and_mean_probability_breaks_a_tie():
    one, two = Answer("a", {"a": 0.6, "b": 0.4}), Answer("b", {"b": 0.9, "a": 0.1})
    found = consensus([one, two], ["a", "b"])
    assert (found.choice, found.agreement) == ("b", 0.5)
    assert found.variance == pytest.approx(0.125)
    assert found.stability == pytest.approx(1 - jensenshannon([0.6, 0.4], [0.1, 0.9], base=2))


def test_stability_is_null_without_every_distribution():
    sure, other = Answer("a", {"a": 1.0, "b": 0.0}), Answer("b", {"a": 0.0, "b": 1.0})
    assert consensus([sure, sure, other], "ab").stability == pytest.approx(1 / 3)
    assert consensus([sure, sure, Answer("b")], "ab") == ("a", 2 / 3, None, None)
    assert consensus([Answer(None), Answer(None)], "ab") == (None, 0, None, None)


def test_habits_are_named_only_on_enough_evidence_and_when_undeserved():
    flaps = [
        Pick(["flap", "none"], "flap", {"flap": best, "none": 1 - best}) for best in [0, 1] * 50
    ]
    assert list(key_habits(flaps)) == ["always picks 'flap', which is best 50% of the time"]
    assert list(slot_habits(flaps)) == ["picks the first option 100% of the time (chance: 50%)"]
    assert not [*key_habits(flaps[:4]), *slot_habits(flaps[:4]), *key_habits(flaps[1::2])]
