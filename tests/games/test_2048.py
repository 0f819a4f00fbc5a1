from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_arcade import catalog
from decision_arcade.errors import InputError
from decision_arcade.oracles.ntuple2048 import weights_file

GAME = catalog.game("2048")
EMPTY = "0 0 0 0"
boards = st.lists(st.sampled_from([0, 0, 2, 2, 4, 8, 64, 32768]), min_size=16, max_size=16).filter(
    any
)


def at(*rows, seed=0):
    return GAME.from_position("/".join([*rows, *[EMPTY] * (4 - len(rows))]), seed)


def from_tiles(tiles, seed=0):
    return GAME.from_position(" ".join(map(str, tiles)), seed)


def tiles_of(state):
    return [tile for row in GAME.public(state)["board"] for tile in row]


def before_spawn(state):
    tiles = tiles_of(state)
    tiles[GAME.public(state)["last"]["spawn"]["cell"]] = 0
    return tiles


@pytest.mark.parametrize(
    ("row", "key", "after", "points"),
    [
        ("2 2 2 2", "left", [4, 4, 0, 0], 8),
        ("2 2 2 0", "left", [4, 2, 0, 0], 4),
        ("2 2 2 0", "right", [0, 0, 2, 4], 4),
        ("4 2 2 0", "left", [4, 4, 0, 0], 4),
        ("2 2 4 8", "left", [4, 4, 8, 0], 4),
        ("2 0 0 2", "right", [0, 0, 0, 4], 4),
        ("2 4 2 0", "right", [0, 2, 4, 2], 0),
        ("2048 2048 0 0", "left", [4096, 0, 0, 0], 4096),
        ("131072 131072 0 0", "left", [262144, 0, 0, 0], 262144),
    ],
)
def test_a_tile_merges_once_from_the_side_moved_toward(row, key, after, points):
    state = GAME.step(at(row), key)
    assert before_spawn(state) == after + [0] * 12
    assert GAME.outcome(state) == ((points,), False, None, False)


def test_columns_slide_like_rows():
    state = at("2 0 0 8", "2 4 0 0", "2 0 0 0", "0 4 0 0")
    assert before_spawn(GAME.step(state, "up")) == [4, 8, 0, 8, 2] + [0] * 11
    assert before_spawn(GAME.step(state, "down")) == [0] * 8 + [2, 0, 0, 0, 4, 8, 0, 8]


def test_only_moves_that_change_the_board_are_legal():
    assert GAME.offered(at("2 4 0 0"), "raw") == ("down", "right")
    stuck = at("2 4 2 4", "4 2 4 2", "2 4 2 4", "4 2 4 2")
    assert GAME.outcome(stuck) == ((0,), True, "no move left", False)


def test_a_game_opens_with_two_tiles_and_one_in_ten_is_a_four():
    openings = [[tile for tile in tiles_of(GAME.reset(seed)) if tile] for seed in range(1000)]
    assert {len(tiles) for tiles in openings} == {2}
    assert 160 < sum(tiles.count(4) for tiles in openings) < 240


def test_the_new_tile_takes_the_first_free_cell_of_a_fair_ranking():
    def spawn(seed, *rows):
        return GAME.public(GAME.step(at(*rows, seed=seed), "right"))["last"]["spawn"]["cell"]

    cells = Counter(spawn(seed, "2 0 0 0") for seed in range(3000))
    assert len(cells) == 15
    assert 150 < min(cells.values()) <= max(cells.values()) < 250
    for seed in range(100):
        cell = spawn(seed, "2 0 0 0")
        assert spawn(seed, "2 0 0 0", "2 4 8 0") == cell or cell in (5, 6, 7)


def test_the_question():
    question = GAME.observe(at("64 32 8 8", "0 0 16 0"), "hinted")
    assert question.state == "Row 1: 64 32 8 8\nRow 2: 0 0 16 0\nRow 3: 0 0 0 0\nRow 4: 0 0 0 0"
    assert question.criteria == {
        "down": "points 0, empty cells 11, largest in a corner, "
        "in order along its edge 4, merges open 0",
        "left": "points 16, empty cells 12, largest in a corner, "
        "in order along its edge 3, merges open 0",
        "right": "points 16, empty cells 12, largest off the corners, "
        "in order along its edge 0, merges open 1",
    }


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        (("8 2 0 0", "0 4 0 0"), ("left",)),
        (("8 8 2 4", "2 4 8 2"), ("left",)),
        (("8 2 0 0",), ("down", "right")),
        ((EMPTY, "0 8 0 0"), ("up", "down", "left", "right")),
    ],
    ids=["stays", "doubles in place", "nothing is left", "not in a corner"],
)
def test_the_guard_keeps_the_largest_tile_in_its_corner(rows, kept):
    assert GAME.observe(at(*rows), "assisted").keys == kept


def test_greedy_takes_points_then_empty_cells():
    assert GAME.greedy(at("2 2 0 16", "0 0 0 16"), ("left", "up")) == "up"
    assert GAME.greedy(at("2 2 0 4", "2 2 0 4", "8 8 0 0"), ("up", "left")) == "left"
    assert GAME.greedy(at("4 2 2 0", "4 0 0 0", "0 8 2 2"), ("up", "right")) == "up"


@given(boards, st.integers(0, 99))
def test_the_public_slides_rebuild_the_board(tiles, seed):
    state = from_tiles(tiles, seed)
    for key in GAME.offered(state, "raw"):
        after = GAME.step(state, key)
        last, rebuilt = GAME.public(after)["last"], [0] * 16
        for slide in last["slides"]:
            assert tiles[slide["from"]] == slide["value"]
            rebuilt[slide["to"]] += slide["value"]
        assert rebuilt == before_spawn(after)
        assert sum(rebuilt) == sum(tiles)
        assert sum(rebuilt[cell] for cell in last["merges"]) == GAME.outcome(after).scores[0]


@given(boards)
def test_values_peak_at_one_and_mirror_with_the_board(tiles):
    state = from_tiles(tiles)
    mirrored = from_tiles([tiles[cell ^ 3] for cell in range(16)])
    if keys := GAME.offered(state, "raw"):
        values = list(GAME.values(state, keys).values())
        swapped = [{"left": "right", "right": "left"}.get(key, key) for key in keys]
        assert values == list(GAME.values(mirrored, swapped).values())
        assert max(values) == 1
        assert min(values) >= 0


def test_the_oracle_plays_far_beyond_greedy():
    scores = []
    for seed in range(5):
        state = GAME.reset(seed)
        while keys := GAME.offered(state, "raw"):
            state = GAME.step(state, max(keys, key=GAME.values(state, keys).get))
        scores += GAME.outcome(state).scores
    assert sum(scores) / 5 > 50_000
    assert sum(weights_file(stage).stat().st_size for stage in ("early", "late")) < 3_000_000


@pytest.mark.parametrize(
    "text",
    [
        " 2 4 0 0 / 0 0 0 0 / 0 0 0 0 / 0 0 0 8 / ",
        "2,4,0,0/0,0,0,0/0,0,0,0/0,0,0,8",
        "2\t4 . .\r\n. . . .\r\n\r\n. . . .\r\n. . . 8\r\n",
        "row 1: 2 4 0 0 Row 2: 0 0 0 0 ROW 3: 0 0 0 0, Row4: 0 0 0 8",
    ],
)
def test_a_position_is_read_as_people_type_it(text):
    assert GAME.position(GAME.from_position(text, 0)) == "2 4 0 0/0 0 0 0/0 0 0 0/0 0 0 8"


def test_the_text_of_a_question_is_a_position():
    state = GAME.reset(3)
    assert GAME.from_position(GAME.observe(state, "raw").state, 0).board == state.board


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "four rows of four"),
        ("2 0 0/0 0 0 0 0/0 0 0 0/0 0 0 0", "four rows of four"),
        ("3 0 0 0/0 0 0 0/0 0 0 0/0 0 0 0", "'3' is no 2048 tile"),
        ("1 0 0 0/0 0 0 0/0 0 0 0/0 0 0 0", "'1' is no 2048 tile"),
        ("262144 0 0 0/0 0 0 0/0 0 0 0/0 0 0 0", "from 2 to 131072"),
        ("/".join([EMPTY] * 4), "at least one tile"),
        ("Row 2: 2 0 0 0 Row 1: 0 0 0 0 Row 3: 0 0 0 0 Row 4: 0 0 0 0", "in that order"),
    ],
)
def test_a_bad_position_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        GAME.from_position(text, 0)
