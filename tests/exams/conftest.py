import json

import pytest

from decision_arcade.errors import BackendError
from decision_arcade.players.base import Model
from decision_arcade.store.database import opened
from decision_arcade.turn import Answer

TEAMS = {"billing": "money", "bug": "faults", "sales": "new orders"}


class Scripted(Model):
    """A model whose reply is `choose(question, calls so far)`: a key, None, or an exception."""

    def __init__(self, label, choose, concurrency=1):
        super().__init__(label, label)
        self.choose, self.concurrency, self.asked = choose, concurrency, []

    def fingerprint(self, game=None):
        return self.label

    def ask(self, question):
        self.asked.append(question)
        choice = self.choose(question, len(self.asked))
        if isinstance(choice, BaseException):
            raise choice
        if choice is None:
            return Answer(None, invalid="gibberish", ms=1.0)
        return Answer(choice, {key: float(key == choice) for key in question.keys}, ms=1.0)


def first(question, calls):
    return question.keys[0]


def reads(question, calls):
    return question.state.split()[-1]


def down(question, calls):
    return BackendError("the server is down")


def ticket(number, **fields):
    team = list(TEAMS)[number % 3]
    question = {"type": "choice", "instructions": "Route it.", "criteria": TEAMS}
    row = {"state": f"ticket {number} is for {team}", "questions": {"team": question}}
    return row | {"expected": {"team": team}} | fields


@pytest.fixture
def write_rows(tmp_path):
    def write(rows, name="rows.jsonl"):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def tickets(write_rows):
    return write_rows(map(ticket, range(300)), "tickets.jsonl")


@pytest.fixture
def store():
    with opened() as store:
        yield store
