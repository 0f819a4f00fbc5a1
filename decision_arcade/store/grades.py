"""The oracle's grades of saved episodes, and the stability that the ladder's exam found."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decision_arcade.episode import Conditions
from decision_arcade.measure.skill import Grade
from decision_arcade.store.database import Store
from decision_arcade.store.episodes import pool_key

DECISION = np.dtype([("step", "<u4"), ("best_option", "<u4"), ("grade", "<f8", len(Grade._fields))])
"""`best_option` is an index into the keys that were offered."""

Decisions = NDArray[np.void]


class Graded(NamedTuple):
    """One seat's decisions in one episode."""

    episode_id: str
    seat: int
    recipe: str
    decisions: Decisions


def add(store: Store, graded: Iterable[Graded]) -> None:
    """Passes over an episode that is not saved, such as one whose run was just deleted."""
    rows = [(*each[:-1], each.decisions.tobytes()) for each in graded]
    query = "INSERT OR REPLACE INTO grades SELECT id, ?2, ?3, ?4 FROM episodes WHERE id = ?1"
    if rows:
        with store.writing() as db:
            db.executemany(query, rows)


def known(store: Store, recipe: str) -> Decisions | None:
    """The grades that any episode got from this recipe."""
    with store.reading() as db:
        query = "SELECT decisions FROM grades WHERE recipe = ? LIMIT 1"
        row = db.execute(query, (recipe,)).fetchone()
    return np.frombuffer(row[0], DECISION) if row else None


def recipes(store: Store, episode_id: str) -> set[str]:
    with store.reading() as db:
        rows = db.execute("SELECT recipe FROM grades WHERE episode_id = ?", (episode_id,))
        return {recipe for (recipe,) in rows}


def of_seat(store: Store, episode_id: str, seat: int) -> Decisions | None:
    with store.reading() as db:
        query = "SELECT decisions FROM grades WHERE episode_id = ? AND seat = ?"
        row = db.execute(query, (episode_id, seat)).fetchone()
    return np.frombuffer(row[0], DECISION) if row else None


def add_stability(
    store: Store, run_id: str, conditions: Conditions, fingerprint: str, stability: float | None
) -> None:
    with store.writing() as db:
        row = (run_id, pool_key(conditions), fingerprint, stability)
        db.execute("INSERT OR REPLACE INTO stability VALUES (?, ?, ?, ?)", row)


def stabilities(store: Store, conditions: Conditions) -> dict[str, float | None]:
    """By fingerprint, for each player that has sat the exam."""
    with store.reading() as db:
        query = "SELECT fingerprint, stability FROM stability WHERE conditions = ?"
        return {row[0]: row[1] for row in db.execute(query, (pool_key(conditions),))}
