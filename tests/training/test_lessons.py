from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_arcade.game import Option, Question
from decision_arcade.runner.exams.labelled_file import Example
from decision_arcade.training import scratch
from decision_arcade.training.from_file import split
from decision_arcade.training.reading import Reader, by_length

QUESTION = Question(
    "Row 1: 2 4 0 0",
    "Choose.",
    tuple(Option(f"k{number}", f"points {number}, empty cells 6") for number in range(30)),
)
TARGET = {key: float(key == "k7") for key in QUESTION.keys}


@pytest.fixture(scope="module")
def tokenizer():
    return scratch.learn_tokenizer([QUESTION] * 10)


def test_a_familiar_clause_is_one_token_and_so_is_each_tile(tokenizer):
    ids = tokenizer("Row 1: 2 4 0 0, empty cells 6", add_special_tokens=False)["input_ids"]
    pieces = [tokenizer.decode([each]) for each in ids]
    assert pieces == ["Row 1", ": 2", " 4", " 0", " 0", ", empty cells 6"]


@given(text=st.text(st.characters(codec="utf-8")))
def test_any_text_survives_the_tokenizer(tokenizer, text):
    assert tokenizer.decode(tokenizer(text, add_special_tokens=False)["input_ids"]) == text


def test_a_lesson_is_the_sequence_that_laya_builds_in_play(tokenizer):
    from laya.common import build_sequence

    reader = Reader(tokenizer, {"max_len": 512, "head_max_len": 512})
    (lesson,) = reader.lessons(QUESTION, TARGET, {})
    asked = {"t": "choice", "ins": "Choose.", "crit": QUESTION.criteria}
    ids, markers = build_sequence(tokenizer, QUESTION.state, asked, 512, 512)
    assert (reader.encode(lesson)["ids"], reader.encode(lesson)["markers"]) == (ids, markers)


@pytest.mark.parametrize(
    ("config", "options"),
    [({}, 30), ({"option_layout": "parallel"}, 16), ({"head_max_len": 60}, 10)],
)
def test_labels_follow_their_option_through_shuffles_thinning_and_heats(tokenizer, config, options):
    reader = Reader(tokenizer, config)
    (lesson,) = reader.lessons(QUESTION, TARGET, {key: 1 - TARGET[key] for key in TARGET})
    for seed in range(5):
        encoded = reader.encode(lesson, Random(seed))
        slot = encoded["target"].index(1)
        assert tokenizer.decode([encoded["ids"][encoded["markers"][slot] + 1]]) == " k7"
        assert (len(encoded["markers"]), encoded["regret"].index(0)) == (options, slot)


@given(st.lists(st.integers(1, 120)))
def test_batches_hold_every_row_within_their_limits(lengths):
    batches = list(by_length([{"ids": [0] * length} for length in lengths], tokens=100, rows=4))
    assert [len(each["ids"]) for batch in batches for each in batch] == sorted(lengths)
    assert all(len(b) == 1 or (len(b) <= 4 and len(b) * len(b[-1]["ids"]) <= 100) for b in batches)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 60))), st.integers(0, 9))
def test_nothing_held_out_shares_a_group_or_a_question_with_training(rows, seed):
    rows = rows + [(group, 100 + group) for group in range(5)]
    examples = [
        Example(line, "q", QUESTION._replace(state=str(state)), TARGET, str(group))
        for line, (group, state) in enumerate(rows)
    ]
    parts = split(examples, 0.2, seed)
    seen = parts.training + parts.calibration
    assert parts.training
    assert len(seen) + len(parts.held_out) + parts.repeated == len(examples)
    assert not {each.group for each in seen} & {each.group for each in parts.held_out}
    assert not {each.question for each in seen} & {each.question for each in parts.held_out}
