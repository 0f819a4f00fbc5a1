from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_arcade import catalog
from decision_arcade.errors import InputError

GAME = catalog.game("sudoku")
UNITS = [
    *(range(start, start + 9) for start in range(0, 81, 9)),
    *(range(start, 81, 9) for start in range(9)),
    *([c for c in range(81) if c // 27 * 3 + c % 9 // 3 == box] for box in range(9)),
]
PUZZLE = "5..1.4..2.8.....3..4.5..7...2..96....63....8.1.......9..23........4.......6....53"
NEEDS_A_GUESS = ".24187.6.7986351241..9428..9....14.6471.63.986...94.31.1.4.96822..318.4.84..2631."
seeds = st.integers(0, 2 * 10**9)


def cells(view, field="board"):
    return [each for row in view[field] for each in row]


def answer(state):
    keys = GAME.offered(state, "raw")
    return max(keys, key=GAME.values(state, keys).get)


def mistake(state):
    return next(key for key in GAME.offered(state, "raw") if key != answer(state))


def played(state, choose):
    states = [state]
    while not GAME.outcome(states[-1]).over:
        states.append(GAME.step(states[-1], choose(states[-1])))
    return states


def candidates(board, cell):
    return set(range(1, 10)) - {board[other] for unit in UNITS if cell in unit for other in unit}


@given(seeds)
def test_a_seeds_puzzle_has_one_solution_and_five_decisions(seed):
    states = played(GAME.reset(seed), answer)
    view = GAME.public(states[-1])
    board, kinds = cells(view), cells(view, "kinds")
    assert all(sorted(board[cell] for cell in unit) == list(range(1, 10)) for unit in UNITS)
    assert 20 <= kinds.count("given") <= 31
    assert kinds.count("right") == len(states) - 1 >= 5
    assert GAME.outcome(states[-1]) == ((100 + 10 * kinds.count("right"),), True, "solved", False)
    givens = "".join(str(d) if k == "given" else "." for d, k in zip(board, kinds, strict=True))
    assert GAME.from_position(givens, 0) == states[0]


@given(seeds)
def test_hints_match_a_plain_count_and_only_the_answer_has_a_zero(seed):
    for state in played(GAME.reset(seed), answer)[:3]:
        view = GAME.public(state)
        board, asked = cells(view), view["asked"]
        open_cells = {cell: candidates(board, cell) for cell in range(81) if not board[cell]}
        assert min(map(len, open_cells.values())) > 1
        question = GAME.observe(state, "hinted")
        assert question.keys == tuple(map(str, sorted(open_cells[asked])))
        for key, text in question.options:
            counts = [
                sum(int(key) in open_cells.get(cell, ()) for cell in unit) - 1
                for unit in UNITS
                if asked in unit
            ]
            assert text == "other places: row {}, column {}, box {}".format(*counts)
            assert (0 in counts) == (key == answer(state))
        assert GAME.greedy(state, question.keys) == answer(state)


def test_the_answer_is_as_often_the_lower_of_two_digits_as_the_higher():
    places = Counter(
        GAME.offered(state, "raw").index(answer(state))
        for seed in range(500)
        for state in played(GAME.reset(seed), answer)[:-1]
        if len(GAME.offered(state, "raw")) == 2
    )
    assert 0.45 < places[0] / places.total() < 0.55


def test_a_wrong_digit_is_barred_and_not_placed():
    state = GAME.from_position(PUZZLE, 0)
    assert GAME.observe(state, "raw").state.splitlines()[5] == "Row 5: ? 6 3 . . . . 8 ."
    assert GAME.values(state, ("4", "7", "9")) == {"4": 0, "7": 0, "9": 1}
    after = GAME.step(state, "4")
    view = GAME.public(after)
    assert view["board"] == GAME.public(state)["board"]
    assert (view["asked"], view["candidates"], view["score"]) == (36, [7, 9], 0)
    assert view["last"] == {"cell": 36, "digit": 4, "right": False}
    assert GAME.position(after) == f"{PUZZLE} r5c1 not 4"
    assert GAME.public(GAME.step(after, "9"))["kinds"][4][0] == "right"
    assert GAME.public(GAME.step(after, "7"))["kinds"][4][0] == "auto"


def test_the_third_mistake_ends_the_game():
    states = played(GAME.from_position(PUZZLE, 0), mistake)
    assert len(states) == 4
    assert GAME.outcome(states[-1]) == ((0,), True, "three mistakes", False)
    assert GAME.stats(states[-1]) == {"solved": 0, "mistakes": 3}
    assert GAME.public(states[-1])["board"] == GAME.public(states[-2])["board"]


def test_with_no_forced_digit_a_cell_with_the_fewest_candidates_is_asked():
    state = GAME.from_position(NEEDS_A_GUESS, 0)
    question, board = GAME.observe(state, "hinted"), cells(GAME.public(state))
    assert not any("0" in option.text for option in question.options)
    assert len(question.keys) == min(len(candidates(board, c)) for c in range(81) if not board[c])
    assert GAME.outcome(played(state, answer)[-1]).reason == "solved"


@given(seeds, st.randoms())
def test_a_position_gives_the_same_question_again(seed, rng):
    for state in played(GAME.reset(seed), lambda s: rng.choice(GAME.offered(s, "raw")))[:-1]:
        again = GAME.from_position(GAME.position(state), 0)
        assert GAME.observe(again, "hinted") == GAME.observe(state, "hinted")


def test_the_solution_reaches_neither_question_nor_view():
    state = GAME.from_position(PUZZLE, 0)
    blind = state._replace(solution=0)
    assert GAME.public(blind) == GAME.public(state)
    assert GAME.observe(blind, "hinted") == GAME.observe(state, "hinted")


@pytest.mark.parametrize(
    "text",
    [
        PUZZLE.replace(".", "0"),
        "\r\n".join(" ".join(PUZZLE[start : start + 9]) for start in range(0, 81, 9)),
        " | ".join(PUZZLE[start : start + 3] for start in range(0, 81, 3)) + "\n---+---\n",
    ],
)
def test_a_position_is_read_as_people_type_it(text):
    assert GAME.from_position(text, 0) == GAME.from_position(PUZZLE, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PUZZLE[1:], "81 cells, and this one has 80"),
        ("x" + PUZZLE[1:], "'x' is no Sudoku cell"),
        ("." * 81, "several solutions"),
        ("11" + "." * 79, "no solution"),
        ("12345678." + "." * 8 + "9" + "." * 63, "no solution"),
        ("123......" + "456......" + "78....9.." + "." * 54, "no solution"),
        (PUZZLE + " r1c1 not 1 r1c1 not 2 r1c1 not 3", "at most two"),
    ],
)
def test_a_bad_position_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        GAME.from_position(text, 0)
