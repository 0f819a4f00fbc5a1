"""A game and a file that a tiny model learns in seconds."""

import json
from random import Random

from tests.plugins import COINS

# The number gives the game positions in both halves: the exams' and training's.
NUMBERED_COINS = COINS.replace(
    'f"It shows {self.face(state)}."',
    'f"Coin {(state.seed * 10 + state.toss) % 397}, showing {self.face(state)}."',
)
TEAMS = {"billing": "an invoice", "shipping": "a parcel", "access": "a password"}


def ticket(number, **changes):
    team = Random(number).choice(list(TEAMS))
    question = {"type": "choice", "instructions": "Which team?", "criteria": list(TEAMS)}
    return {
        "state": f"Ticket {number}: it is about {TEAMS[team]}.",
        "questions": {"team": question},
        "expected": {"team": team},
        "group": f"customer {number // 3}",
        **changes,
    }


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def contents(folder):
    return {
        str(file.relative_to(folder)): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file()
    }
