"""The scores of a run's reference players: chance, `fixed` and the oracle."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from decision_arcade.store.database import Store

ReferenceScores = dict[str, dict[int, list[float]]]
"""By reference name, then seed: the score of each of its games on that seed."""


class Reference(NamedTuple):
    game: str
    name: str
    seed: int
    recipe: str
    scores: Sequence[float]


def add(store: Store, run_id: str, references: Iterable[Reference]) -> None:
    rows = [(run_id, *each[:-1], json.dumps(each.scores)) for each in references]
    with store.writing() as db:
        db.executemany("INSERT OR IGNORE INTO reference_scores VALUES (?, ?, ?, ?, ?, ?)", rows)


def known(store: Store, recipe: str) -> list[float] | None:
    """The scores that any run got from this recipe."""
    with store.reading() as db:
        query = "SELECT scores FROM reference_scores WHERE recipe = ? LIMIT 1"
        row = db.execute(query, (recipe,)).fetchone()
    return json.loads(row[0]) if row else None


def of_run(store: Store, run_id: str, game: str) -> ReferenceScores:
    found: ReferenceScores = {}
    query = "SELECT name, seed, scores FROM reference_scores WHERE run_id = ? AND game = ?"
    with store.reading() as db:
        for name, seed, scores in db.execute(query + " ORDER BY name, seed", (run_id, game)):
            found.setdefault(name, {})[seed] = json.loads(scores)
    return found
