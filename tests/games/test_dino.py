from itertools import pairwise

import pytest

from decision_arcade import catalog
from decision_arcade.game import CONTROLS
from decision_arcade.toplevel import enginedino as dino
from tests.games.playing import after, mean_score, played, points_of_a_fixed_key

GAME = catalog.game("dino")


def facing(kind, distance):
    """The first obstacle arrives on tick 12."""
    seed = next(seed for seed in range(99) if GAME.phase(GAME.reset(seed)) == kind)
    return dino.State(seed, tick=12 - distance)


def test_a_jump_follows_its_arc_whatever_is_pressed():
    state, heights = GAME.reset(0), []
    for key in ("jump", "duck", "jump", "none", "jump", "none"):
        state = GAME.step(state, key)
        heights.append(GAME.public(state)["runner"]["height"])
    assert heights == [2, 3, 3, 2, 0, 0]


@pytest.mark.parametrize(
    ("kind", "keys", "survives"),
    [
        ("cactus", "none", False),
        ("cactus", "duck", False),
        ("cactus", "jump", True),
        ("cactus", "jump none none none", True),
        ("cactus", "jump none none none jump", False),
        ("low bird", "none", False),
        ("low bird", "duck", True),
        ("low bird", "duck none", False),
        ("low bird", "jump", False),
        ("low bird", "jump duck", False),
        ("low bird", "jump none none none duck", True),
        ("high bird", "none", True),
        ("high bird", "duck", True),
        ("high bird", "jump", False),
        ("high bird", "jump duck", False),
    ],
)
def test_collisions(kind, keys, survives):
    state = after(GAME, facing(kind, len(keys.split())), keys)
    expected = ((10,), False, None) if survives else ((0,), True, f"hit a {kind}")
    assert GAME.outcome(state)[:3] == expected
    assert GAME.stats(state)["hit"] == ("nothing" if survives else kind)
    nearest = GAME.public(state)["obstacles"][0]
    assert (nearest["kind"], nearest["column"], nearest["hit"]) == (kind, 3, not survives)


def test_spacing_shrinks_from_12_to_8():
    gaps = [later - earlier for earlier, later in pairwise((0, *dino.ARRIVALS))]
    assert gaps == [12] * 12 + [11] * 12 + [10] * 12 + [9] * 12 + [8] * 52


def test_kinds_come_in_their_stated_shares():
    firsts = [GAME.phase(GAME.reset(seed)) for seed in range(1000)]
    shares = [firsts.count(kind) / 1000 for kind in ("cactus", "low bird", "high bird")]
    assert shares == pytest.approx([0.5, 0.3, 0.2], abs=0.04)


def test_hints_count_a_jumps_whole_arc_and_raw_gives_nothing_away():
    state = facing("cactus", 5)
    assert GAME.observe(state, "hinted").criteria == {
        "none": "keep running: height 0",
        "duck": "duck down: height 0, ducking",
        "jump": "jump up: height 2, crashes into the cactus",
    }
    assert GAME.observe(state, "raw").options == GAME.observe(facing("low bird", 1), "raw").options


@pytest.mark.parametrize(
    ("kind", "distance", "keys", "offered"),
    [
        ("cactus", 4, "", ("none",)),
        ("cactus", 3, "", ("none", "duck", "jump")),
        ("cactus", 3, "jump", ("none", "duck")),
        ("cactus", 1, "", ("jump",)),
        ("low bird", 1, "", ("duck",)),
        ("high bird", 1, "", ("none", "duck")),
        ("high bird", 2, "jump", ("none", "duck")),
    ],
)
def test_guard(kind, distance, keys, offered):
    assert GAME.offered(after(GAME, facing(kind, distance), keys), "assisted") == offered


@pytest.mark.parametrize(
    ("kind", "distance", "values"),
    [
        ("cactus", 6, [1, 1, 0.8]),
        ("cactus", 5, [1, 1, 0]),
        ("cactus", 3, [1, 1, 1]),
        ("cactus", 2, [0.8, 0.8, 1]),
        ("cactus", 1, [0, 0, 1]),
        ("low bird", 1, [0, 1, 0]),
        ("high bird", 4, [1, 1, 0]),
    ],
)
def test_oracle_scale(kind, distance, values):
    assert list(GAME.values(facing(kind, distance), ("none", "duck", "jump")).values()) == values


def test_the_raw_text_decides_the_values():
    values_by_text = {}
    for seed in range(3):
        state = GAME.reset(seed)
        for key in played(GAME, "noisy:0.97", seed).actions:
            values = GAME.values(state, dino.KEYS)
            assert values_by_text.setdefault(GAME.observe(state, "raw").state, values) == values
            state = GAME.step(state, key)


@pytest.mark.parametrize("control", CONTROLS)
def test_the_oracle_finishes_200_of_200_seeds(control):
    assert mean_score(GAME, "oracle", 200, control) == 1000


@pytest.mark.parametrize("key", dino.KEYS)
def test_a_fixed_key_earns_at_most_10_points(key):
    assert points_of_a_fixed_key(GAME, key, oracle_mean=1000) <= 10
