from itertools import pairwise

import pytest

from decision_arcade import catalog
from decision_arcade.game import CONTROLS
from decision_arcade.players.baselines import Oracle
from decision_arcade.toplevel import engineflappy as flappy
from tests.games.playing import after, mean_score, played, points_of_a_fixed_key

GAME = catalog.game("flappy")
SEED = next(seed for seed in range(99) if flappy._course(GAME.luck(seed))[:2] == (3, 5))
"""Its gaps are rows 3 to 6 on tick 9, then rows 5 to 8 on tick 15."""


class Worst(Oracle):
    def choose(self, turn):
        return min(turn.keys, key=turn.values().__getitem__)


def test_a_flap_rises_then_falls_no_faster_than_2():
    state, rows = GAME.reset(SEED), []
    for key in ("flap", "none", "none", "none", "none", "none"):
        state = GAME.step(state, key)
        rows.append(state.row)
    assert rows == [3, 2, 2, 3, 5, 7]


@pytest.mark.parametrize(("key", "reason"), [("flap", "ceiling"), ("none", "floor")])
def test_the_edges_end_the_run(key, reason):
    state = after(GAME, GAME.reset(SEED), f"{key} {key}")
    assert not GAME.outcome(state).over
    assert GAME.outcome(GAME.step(state, key)) == ((0,), True, f"hit the {reason}", False)


@pytest.mark.parametrize(("row", "score"), [(2, 0), (3, 10), (6, 10), (7, 0)])
def test_only_the_gaps_four_rows_pass(row, score):
    outcome = GAME.outcome(GAME.step(flappy.State(SEED, 8, row, speed=-1), "none"))
    assert outcome[:3] == ((score,), not score, None if score else "hit the pipe")


def test_gaps_shift_by_at_most_2():
    courses = [flappy._course(GAME.luck(seed)) for seed in range(20)]
    assert {b - a for course in courses for a, b in pairwise(course)} == {-2, -1, 0, 1, 2}


def test_wording():
    state = flappy.State(SEED, tick=8, row=6, speed=1)
    hinted = GAME.observe(state, "hinted")
    assert hinted.state == (
        "Bird: row 6, falling 1. Next pipe in 1: gap from 3 up to level. "
        "Later pipe in 7: gap from 1 up to 2 down."
    )
    assert hinted.criteria == {
        "none": "glide: crashes into the pipe",
        "flap": "flap: row 4, rising 2, gap row 2 of 4",
    }
    assert GAME.observe(state, "raw").criteria == {"none": "glide", "flap": "flap"}
    assert GAME.values(state, flappy.KEYS) == {"none": 0, "flap": 1}


def test_a_pipe_comes_into_sight_9_ticks_ahead():
    assert "Later" not in GAME.observe(flappy.State(SEED, tick=5), "raw").state
    assert "Later pipe in 9" in GAME.observe(flappy.State(SEED, tick=6), "raw").state
    assert GAME.public(flappy.State(SEED, tick=6))["pipes"] == [
        {"id": 0, "column": 5, "gap_top": 3, "gap_bottom": 6},
        {"id": 1, "column": 11, "gap_top": 5, "gap_bottom": 8},
    ]


def test_the_guard_drops_crashing_plans_and_one_control_is_played():
    state = GAME.reset(SEED)
    dropped = set(flappy.PLANS) - set(GAME.offered(state, "assisted"))
    assert dropped == {"none-none-none", "flap-flap-flap", "flap-none-flap"}
    assert GAME.step(state, "flap-none-none") == GAME.step(state, "flap")
    forecasts = GAME.public(state)["forecasts"]
    assert forecasts["flap-none-none"] == {"rows": [3, 2, 2], "hit": None}
    assert forecasts["none-none-none"] == {"rows": [6, 8, 10], "hit": "floor"}


def test_a_bird_doomed_by_a_running_clock_still_has_options():
    assert GAME.offered(flappy.State(SEED, tick=8, row=0), "assisted") == flappy.PLANS


def test_no_pipe_that_comes_into_sight_can_doom_a_safe_bird():
    """Every course at once: the scenes that safe keys reach, whichever gap appears."""
    reached = set()
    waiting = [flappy.Scene(5, 0, 9, (top,)) for top in flappy.GAP_TOPS]
    while waiting:
        if (scene := waiting.pop()) in reached:
            continue
        reached.add(scene)
        safe = [flappy._after(scene, key) for key in flappy.KEYS if flappy._value(scene, key)]
        assert safe, scene
        for then in safe:
            near = [top for top in flappy.GAP_TOPS if abs(top - then.gaps[0]) <= 2]
            appears = [then._replace(gaps=(*then.gaps, top)) for top in near]
            waiting += appears if then.distance == 3 else [then]
    assert len(reached) > 1000


@pytest.mark.parametrize("control", CONTROLS)
def test_the_oracle_finishes_200_of_200_seeds(control):
    assert mean_score(GAME, "oracle", 200, control) == 1000


def test_behind_the_guard_the_worst_pick_finishes_so_there_are_no_points():
    assert mean_score(GAME, Worst("worst", "worst"), 50, "assisted") == 1000
    assert list(GAME.no_points) == ["assisted"]


def test_a_finished_game_can_be_drawn():
    match = played(GAME, "oracle", 0)
    assert match.outcome == ((1000,), True, "finished", False)
    assert GAME.public(match.state)["forecasts"] == {}


def test_greedy_averages_about_40():
    assert 30 < mean_score(GAME, "greedy") < 50


@pytest.mark.parametrize("key", flappy.KEYS)
def test_a_fixed_key_earns_at_most_10_points(key):
    assert points_of_a_fixed_key(GAME, key, oracle_mean=1000) <= 10
