import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_arcade import catalog
from decision_arcade.errors import InputError
from decision_arcade.game import CONTROLS
from tests.games.playing import after
from tests.games.two_seats import duel

GAME = catalog.game("santorini")
FLAT = "00000/00000/00000/00000/00000"


def at(text):
    return GAME.from_position(text, 0)


def keys(state, control="raw"):
    return " ".join(GAME.offered(state, control))


def values(state):
    return GAME.values(state, GAME.offered(state, "raw"))


def wandered(seed, steps):
    chance, state = random.Random(seed), GAME.reset(seed)
    for _ in range(steps):
        following = GAME.step(state, chance.choice(GAME.offered(state, "raw")))
        if GAME.outcome(following).over:
            break
        state = following
    return state


def test_every_seed_has_its_own_opening_until_they_run_out():
    assert GAME.distinct_seeds == 600
    assert len({GAME.position(GAME.reset(seed)) for seed in range(600)}) == 600
    assert GAME.reset(607) == GAME.reset(7)


def test_second_workers_are_placed_and_then_all_four_take_turns():
    state = at(f"{FLAT} a1 e5 place")
    assert len(GAME.offered(state, "raw")) == 23
    seen = []
    for key in ("c3", "e1", "a2", "a1", "e4", "e5", "c4", "c3", "d1", "e1"):
        view = GAME.public(state)
        active = [worker["square"] for worker in view["workers"] if worker["active"]]
        seen.append(f"{GAME.to_move(state)} {view['stage']} {''.join(active)}".strip())
        state = GAME.step(state, key)
    assert seen == [
        *("0 place", "1 place", "0 move a1", "0 build a2", "1 move e5", "1 build e4"),
        *("0 move c3", "0 build c4", "1 move e1", "1 build d1"),
    ]
    assert GAME.position(state) == "00001/00000/00100/00000/10001 a2 e4 c4 d1 move"


def test_a_worker_climbs_one_level_and_drops_any_but_meets_no_dome_or_worker():
    assert keys(at("00000/02340/00110/02000/00000 c3 d3 a1 e5 move")) == "b2 b3 b4 c2 d2"
    assert keys(at("00000/00000/00000/24000/20000 a1 c3 d3 e5 move")) == "a2 b1"


def test_the_edges_do_not_wrap():
    assert keys(at(f"{FLAT} e2 c3 c4 c5 move")) == "d1 d2 d3 e1 e3"
    assert keys(at(f"{FLAT} a5 c3 c4 c5 move")) == "a4 b4 b5"


def test_building_reaches_any_height_and_ends_in_a_dome():
    state = at("00000/00000/00000/34000/00000 a1 b1 d3 e5 build")
    assert keys(state) == "a2"
    assert GAME.public(GAME.step(state, "a2"))["levels"][3] == [4, 4, 0, 0, 0]


def test_moving_up_to_level_three_wins_at_once():
    state = GAME.step(at("00000/00000/00000/30000/20000 a1 c3 d3 e5 move"), "a2")
    assert GAME.outcome(state) == ((0, 1), True, "reached level 3", False)
    assert GAME.stats(state) == {"level": [0, 3]}
    assert (GAME.public(state)["winner"], GAME.public(state)["targets"]) == (1, [])


def test_a_side_loses_when_the_worker_whose_turn_it_is_cannot_move():
    state = at("00000/00000/00000/42000/01000 c1 a1 d3 e5 build")
    assert GAME.observe(state, "hinted").criteria["b1"].endswith("traps the rival and wins")
    assert GAME.outcome(GAME.step(state, "b1")) == ((0, 1), True, "worker trapped", False)
    assert not GAME.outcome(GAME.step(state, "d1")).over


def test_hints_give_consequences_and_raw_gives_none():
    state = at("00000/00000/20000/10000/00000 a1 e5 e4 e3 move")
    assert GAME.observe(state, "hinted").criteria == {
        "a2": "move a2, up to level 1, 5 exits, beside level 2",
        "b1": "move b1, stays on level 0, 5 exits, beside level 1",
        "b2": "move b2, stays on level 0, 7 exits, beside level 1",
    }
    assert GAME.observe(state, "raw").criteria["a2"] == "move a2"
    assert (
        GAME.observe(GAME.step(state, "a2"), "hinted").criteria["a3"] == "build a3, makes level 3"
    )


def test_the_guard_greedy_and_the_oracle_stop_a_win():
    state = at("00032/00000/00000/00000/00000 b3 e5 a1 e1 move")
    assert (keys(state, "assisted"), GAME.greedy(state, GAME.offered(state, "raw"))) == ("c4", "c4")
    assert GAME.observe(state, "hinted").criteria["b2"].endswith("rival can then win")
    assert {key for key, value in values(state).items() if value} == {"c4"}
    assert keys(GAME.step(state, "c4"), "assisted") == "d5"


def test_the_guard_leaves_everything_when_all_is_lost():
    state = at("00032/00000/00000/00000/00000 a1 e5 b1 e1 move")
    assert keys(state, "assisted") == keys(state) == "a2 b2"


def test_the_oracle_sees_a_win_two_turns_off():
    state = at("00000/00000/00000/22000/21000 c2 e5 a1 e4 build")
    assert values(state)["b2"] == 1
    assert max(value for key, value in values(state).items() if key != "b2") == 0


def test_the_oracles_values_are_the_same_on_every_machine():
    assert values(at("00000/00000/20000/10000/00000 a1 e5 e4 e3 move")) == {
        "a2": 1.0,
        "b1": 0.875,
        "b2": 0.90125,
    }


@pytest.mark.parametrize(("opponent", "least"), [("random", 0.9), ("greedy", 0.65)])
def test_the_oracle_wins(opponent, least):
    assert duel(GAME, "oracle", opponent, seeds=20) >= least


@given(st.integers(0, 599), st.integers(0, 90))
def test_a_position_reads_back_and_fits_its_question(seed, steps):
    state = wandered(seed, steps)
    assert at(GAME.position(state)) == state
    for control in CONTROLS:
        assert GAME.observe(state, control).keys == GAME.offered(state, control)


def test_a_position_may_be_typed_loosely():
    loose = at("0 0 0 0 0 / 00000/00000/00000/00000\r\n A1, E5, c3, e1  Move\n")
    assert loose == after(GAME, at(f"{FLAT} a1 e5 place"), "c3 e1")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "five rows"),
        ("50000/00000/00000/00000/00000 a1 a2 a3 a4 move", "five rows"),
        (f"{FLAT} a1 a1 a3 a4 move", "one square"),
        (f"{FLAT} a1 a2 a3 move", "all four"),
        (f"{FLAT} a1 a2 a3 a4 place", "two or three"),
        ("30000/00000/00000/00000/00000 a5 a2 a3 a4 move", "a5 is above level 2"),
        ("00000/00000/00000/44000/04000 a1 c2 c3 c4 build", "nowhere to build"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        at(text)
