import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_arcade import catalog
from decision_arcade.errors import InputError
from decision_arcade.rules import drop7 as rules

GAME = catalog.game("drop7")
TAPES = GAME.tapes(3)
seeds = st.integers(0, 10**6)
picks = st.lists(st.integers(0, 6), max_size=30)


def at(position, hidden=7):
    """A typed position in which every cover hides one number."""
    state = GAME.from_position(position, 0)
    return with_hidden(state, lambda: hidden)


def with_hidden(state, draw):
    board = (d if d < rules.LAYER else d // rules.LAYER * rules.LAYER + draw() for d in state.board)
    return state._replace(board=bytes(board))


def rows(state):
    return GAME.position(state).split()[0]


def score(state):
    return GAME.outcome(state).scores[0]


def play_on(state, choices):
    """The last state that is still in play."""
    for choice in choices:
        keys = GAME.offered(state, "raw")
        after = GAME.step(state, keys[choice % len(keys)])
        if GAME.outcome(after).over:
            break
        state = after
    return state


@pytest.mark.parametrize(
    ("position", "key", "after", "points"),
    [
        ("####### disc 5 rise 5", "1", "5....../#######", 0),
        ("####### disc 2 rise 5", "1", "+######", 7),
        ("####### disc 1 rise 5", "4", "###+###", 7),
        ("+###### disc 2 rise 5", "2", "++#####", 7),
        ("+#..... disc 1 rise 5", "1", "7#.....", 7),
        ("3#....# disc 3 rise 5", "3", ".7....#", 14),
        ("35....# disc 6 rise 5", "3", ".56...#", 7),
        ("32#5..# disc 1 rise 5", "7", "32#5..+", 7),
        ("4....../2....../2...... disc 4 rise 5", "1", ".......", 2 * 7 + 2 * 39 + 70_000),
    ],
)
def test_a_drop(position, key, after, points):
    state = GAME.step(at(position), key)
    assert (rows(state), score(state)) == (after, points)


def test_each_step_of_a_chain_scores_more():
    state = GAME.step(at("7....../5....../5....../3....../3....../1#..... disc 7 rise 5"), "1")
    frames = GAME.public(state)["last"]["frames"]
    assert [frame["points"] for frame in frames] == [0, 2 * 7, 2 * 39, 2 * 109, 224]
    assert GAME.stats(state) == {"clears_per_move": 7, "reveals_per_move": 0, "deepest_chain": 4}


def test_a_revealed_number_joins_the_chain():
    assert score(GAME.step(at("+#..... disc 1 rise 5", hidden=2), "7")) == 7
    assert score(GAME.step(at("+#..... disc 1 rise 5", hidden=2), "1")) == 7 + 39


def test_a_covered_row_rises_after_the_fifth_move():
    state = GAME.step(at("####### disc 5 rise 1"), "2")
    assert (rows(state), score(state)) == (".5...../#######/#######", 17_000)
    assert GAME.public(state)["to_rise"] == 5


def test_a_rise_can_set_off_a_chain():
    state = GAME.step(at("####### disc 3 rise 1"), "1")
    assert (rows(state), score(state)) == ("+######/#######", 17_007)
    frames = GAME.public(state)["last"]["frames"]
    assert [(frame["kind"], frame["cleared"], frame["points"]) for frame in frames] == [
        ("drop", [], 0),
        ("rise", [], 17_000),
        ("clear", [[4, 0]], 7),
    ]


def test_a_rise_that_pushes_a_disc_out_ends_the_game_and_the_guard_avoids_it():
    state = at("/".join(["#......"] * 6) + " disc 5 rise 1")
    assert GAME.outcome(GAME.step(state, "1")) == ((0,), True, "overflow", False)
    assert GAME.observe(state, "hinted").options[0].text.endswith("overflows")
    assert GAME.offered(state, "assisted") == ("2", "3", "4", "5", "6", "7")


def test_a_full_column_is_not_offered_and_a_full_board_ends_the_game():
    state = at("######./" + "/".join(["#######"] * 6) + " disc 5 rise 3")
    assert GAME.offered(state, "raw") == GAME.offered(state, "assisted") == ("7",)
    assert GAME.outcome(GAME.step(state, "7")).reason == "overflow"


def test_the_question_and_greedy():
    state = at("..3..../+###### disc 2 rise 4")
    question = GAME.observe(state, "hinted")
    assert question.state.splitlines()[1:] == ["Row 2: . . 3 . . . .", "Row 1: + # # # # # #"]
    assert question.criteria["1"] == "clears 1, chain 1, cracks 0, reveals 1, height 1"
    assert question.criteria["3"] == "clears 2, chain 2, cracks 1, reveals 1, height 1"
    assert GAME.greedy(state, question.keys) == "3"


@given(seeds, picks, st.randoms())
def test_hidden_numbers_and_future_luck_change_nothing_that_is_seen(seed, choices, rng):
    state = play_on(GAME.reset(seed), choices)._replace(last=None)
    other = with_hidden(state, lambda: rng.randint(1, 7))
    other = other._replace(source=GAME.reset(seed + 1).source)
    for control in ("raw", "hinted", "assisted"):
        assert GAME.observe(other, control) == GAME.observe(state, control)
    assert GAME.public(other) == GAME.public(state)
    keys = GAME.offered(state, "raw")
    assert GAME.values(other, keys) == GAME.values(state, keys)
    assert max(GAME.values(state, keys).values()) == 1
    assert GAME.greedy(other, keys) == GAME.greedy(state, keys)


@given(seeds, picks)
def test_frames_lead_to_the_board_and_hints_never_overstate(seed, choices):
    state = play_on(GAME.reset(seed), choices)
    for key, hint in GAME.observe(state, "hinted").options:
        after = GAME.step(state, key)
        view = GAME.public(after)
        frames = view["last"]["frames"]
        assert frames[-1]["board"] == view["board"]
        assert sum(frame["points"] for frame in frames) == score(after) - score(state)
        assert int(hint.split(",")[0].split()[1]) <= sum(len(f["cleared"]) for f in frames)
        assert GAME.outcome(after).over or "overflows" not in hint


@given(seeds, picks)
def test_a_position_gives_the_same_question_again(seed, choices):
    state = play_on(GAME.reset(seed), choices)
    typed = GAME.position(state).upper().replace("/", " \r\n")
    assert GAME.observe(GAME.from_position(typed, 1), "hinted") == GAME.observe(state, "hinted")


@given(picks)
def test_written_tapes_play_their_seeds_game(choices):
    written, seeded = play_on(GAME.from_tapes(99, TAPES), choices), play_on(GAME.reset(3), choices)
    assert GAME.identity(written) == GAME.identity(seeded)


def test_a_hidden_number_travels_with_its_disc():
    tapes = {"discs": [5, 5, 6, 6, 4, 1, 1] + [7] * 1993, "hidden": [6] + [5] * 2806}
    state = play_on(GAME.from_tapes(0, tapes), [2, 2, 4, 6, 6, 0, 0])
    assert GAME.public(state)["board"][5][0] == "6"


@pytest.mark.parametrize(
    ("tapes", "cause"),
    [
        ({**TAPES, "disks": []}, "unknown tape 'disks'"),
        ({"discs": TAPES["discs"]}, "'hidden' has 0 numbers and needs 2807"),
        ({**TAPES, "discs": [1] * 1999}, "'discs' has 1999 numbers and needs 2000"),
        ({**TAPES, "discs": [1, 8] * 1000}, r"'discs' holds 1 to 7, not 8 \(at index 1\)"),
        ({**TAPES, "hidden": [True] * 2807}, "'hidden' holds 1 to 7, not True"),
    ],
)
def test_a_bad_tape_is_refused_by_name(tapes, cause):
    with pytest.raises(InputError, match=cause):
        GAME.from_tapes(0, tapes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#######", "ends with the disc"),
        ("####### disc 8 rise 1", "ends with the disc"),
        ("###### disc 1 rise 1", "seven cells"),
        ("3....../.###### disc 1 rise 1", "column 1 has nothing under it"),
        (".2...../####### disc 1 rise 1", "row 2, column 2 would have cleared"),
    ],
)
def test_a_bad_position_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        GAME.from_position(text, 0)


def test_the_oracle_outlasts_greedy():
    def total(choose):
        points = 0
        for seed in range(5):
            state = GAME.reset(seed)
            while not GAME.outcome(state).over:
                state = GAME.step(state, choose(state, GAME.offered(state, "raw")))
            points += score(state)
        return points

    oracle = total(lambda state, keys: max(keys, key=GAME.values(state, keys).get))
    assert oracle > 2 * total(GAME.greedy)
