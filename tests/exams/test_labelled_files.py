import json

import pytest

from decision_arcade.errors import InputError
from decision_arcade.runner.exams.file_suite import FileSuite
from decision_arcade.runner.exams.labelled_file import read_examples
from tests.exams.conftest import ticket

MIXED = {
    "state": {"subject": "Rechnung über 5 €"},
    "questions": {
        "team": {"type": "choice", "instructions": "Route it.", "criteria": ["billing", 7]},
        "urgent": {"type": "noul", "instructions": "Urgent?", "criteria": {"true": "today"}},
        "anger": {"type": "score", "instructions": "Anger?", "criteria": ["calm", "cross", "mad"]},
        "unlabelled": {"type": "noul", "instructions": "Spam?"},
    },
    "gold": {"team": {"probabilities": {"billing": 3, "7": 1}}},
    "expected": {"urgent": "Yes", "anger": 1.25},
}


def test_every_type_of_question_becomes_a_choice(write_rows):
    anger, team, urgent = read_examples(write_rows([MIXED]))
    assert team.question.state == '{"subject": "Rechnung über 5 €"}'
    assert team.question.criteria == {"billing": "", "7": ""}
    assert team.target == {"billing": 0.75, "7": 0.25}
    assert (urgent.question.criteria["true"], urgent.target) == ("today", {"false": 0, "true": 1})
    assert anger.target == {"0": 0, "1": 0.75, "2": 0.25}
    assert team.group == urgent.group == anger.group


def test_a_file_saved_on_windows_and_typed_loosely_reads_the_same(write_rows, tmp_path):
    rows = [ticket(number) for number in range(3)]
    loose = [row | {"expected": {"Team": f" {row['expected']['team'].upper()}"}} for row in rows]
    text = "\ufeff# routed by hand\r\n" + "\r\n\r\n".join(map(json.dumps, loose))
    (tmp_path / "loose.jsonl").write_bytes(text.encode())
    assert FileSuite(tmp_path / "loose.jsonl").id == FileSuite(write_rows(rows)).id


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"state": "cut', "not JSON"),
        ("[1]", "a row must be a JSON object"),
        ("[" * 100_000, "unreadable JSON"),
        ('{"state": "\\ud800"}', "unreadable JSON"),
        (ticket(1, state=" "), "'state' is missing or empty"),
        (ticket(1, questions=[1]), "'questions' must be a JSON object"),
        (ticket(1, expected={}), "no question has a label"),
        (ticket(1, expected={"taem": "bug"}), "question 'taem' is not one of: team"),
        (ticket(1, expected={"team": "legal"}), "'legal' is not one of: billing, bug, sales"),
        (ticket(1, gold={"team": {"probabilities": {"bug": -1}}}), "probability of 'bug' is -1"),
        (ticket(1, gold={"team": "bug"}), "must be a JSON object"),
        (ticket(1, questions={"team": {"type": "rank", "instructions": "x"}}), "not 'rank'"),
        (ticket(1, questions={"team": {"type": "choice"}}), "'instructions' is missing"),
        (MIXED | {"expected": {"anger": 3}}, "not a level from 0 to 2"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_with_its_cause(write_rows, line, cause):
    with pytest.raises(InputError) as refusal:
        read_examples(write_rows([ticket(0), "", line]))
    assert "line 3: " in str(refusal.value)
    assert cause in str(refusal.value)


def test_related_rows_are_drawn_together(write_rows):
    rows = [ticket(0, group="x"), ticket(1), ticket(2, group="x"), ticket(1), ticket(3, group=0)]
    groups = FileSuite(write_rows(rows)).groups()
    assert sorted(sorted(each.state.line for each in group) for group in groups) == [
        [1, 3],
        [2, 4],
        [5],
    ]


def test_labels_that_prefer_nothing_are_left_out_and_counted(write_rows):
    flat = ticket(1, gold={"team": {"probabilities": {"billing": 1, "bug": 1, "sales": 1}}})
    suite = FileSuite(write_rows([ticket(0), flat]))
    assert suite.size() == 1
    assert "1 questions are left out" in suite.notes[0]
    with pytest.raises(InputError, match="no question whose label prefers"):
        FileSuite(write_rows([flat]))
