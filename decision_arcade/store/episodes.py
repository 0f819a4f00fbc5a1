"""Saved episodes. Each is committed as it ends."""

import json
import time
from collections.abc import Iterable
from typing import NamedTuple

from decision_arcade import catalog
from decision_arcade.episode import HUMAN, Conditions, Episode
from decision_arcade.errors import InputError, NotFoundError
from decision_arcade.store.database import Store


class Result(NamedTuple):
    """What leaderboards over all runs need of a scored episode, by seat."""

    seed: int
    labels: tuple[str, ...]
    fingerprints: tuple[str, ...]
    scores: tuple[float, ...]
    calls: tuple[int, ...]
    """To a model."""
    invalid: tuple[int, ...]
    rowid: int
    """Rises with time; `ids` turns it into an episode's id."""


def pool_key(conditions: Conditions) -> str:
    """What results are pooled by. An edited plug-in starts afresh, whatever its version says."""
    game = catalog.game(conditions.game)
    return conditions.key + (f"|{catalog.source_hash(game)}" if catalog.is_plugin(game) else "")


def add(store: Store, episode: Episode, run_id: str | None = None, slot: int | None = None) -> None:
    add_all(store, [(slot, episode)], run_id)


def add_all(store: Store, slots: Iterable[tuple[int | None, Episode]], run_id: str | None) -> None:
    """An episode replaces the one in its slot, which a resumed run does after an error."""
    rows = [(episode.id, run_id, slot, time.time(), *_columns(episode)) for slot, episode in slots]
    with store.writing() as db:
        db.executemany(f"INSERT OR REPLACE INTO episodes VALUES ({', '.join('?' * 19)})", rows)


def _columns(episode: Episode) -> list[object]:
    replies = [
        [call.invalid for call in episode.calls if call.by_model and call.seat == seat]
        for seat in range(len(episode.players))
    ]
    counts = (map(len, replies), map(sum, replies))
    by_seat = (episode.players, episode.fingerprints, episode.scores or (), *counts)
    return [
        episode.conditions.game,
        pool_key(episode.conditions),
        episode.seed,
        *(value for values in by_seat for value in (*values, None, None)[:2]),
        episode.tapes is None and HUMAN not in episode.fingerprints,
        json.dumps(episode.to_json(), allow_nan=False, separators=(",", ":")),
    ]


def find(store: Store, name: str) -> Episode:
    """The episode with this id or start of an id."""
    query = "SELECT record FROM episodes WHERE id >= ?1 AND id < ?1 || 'g' AND ?1 != '' LIMIT 2"
    with store.reading() as db:
        rows = db.execute(query, (name.strip().lower(),)).fetchall()
    if not rows:
        raise NotFoundError(f"no saved episode {name!r}")
    if len(rows) > 1:
        raise InputError(f"several episodes start with {name!r}: give more of the id")
    return Episode.from_json(json.loads(rows[0][0]))


def run_of(store: Store, episode: Episode) -> str | None:
    with store.reading() as db:
        row = db.execute("SELECT run_id FROM episodes WHERE id = ?", (episode.id,)).fetchone()
    return row[0] if row else None


def of_run(store: Store, run_id: str) -> list[Episode]:
    """In the order of the run's plan, whatever order they ended in."""
    with store.reading() as db:
        rows = db.execute("SELECT record FROM episodes WHERE run_id = ? ORDER BY slot", (run_id,))
        return [Episode.from_json(json.loads(record)) for (record,) in rows]


def scored_slots(store: Store, run_id: str) -> set[int]:
    query = "SELECT slot FROM episodes WHERE run_id = ? AND score0 IS NOT NULL"
    with store.reading() as db:
        return {slot for (slot,) in db.execute(query, (run_id,))}


def count(store: Store, run_id: str) -> int:
    with store.reading() as db:
        row = db.execute("SELECT count(*) FROM episodes WHERE run_id = ?", (run_id,)).fetchone()
    return int(row[0])


def pooled(store: Store, conditions: Conditions) -> list[Result]:
    """All results under `conditions`. A seed that was played again counts once, as first played."""
    query = """
        SELECT seed, label0, label1, fingerprint0, fingerprint1, score0, score1,
            calls0, calls1, invalid0, invalid1, min(rowid)
        FROM episodes WHERE conditions = ? AND pooled AND score0 IS NOT NULL
        GROUP BY fingerprint0, fingerprint1, seed
    """
    with store.reading() as db:
        rows = db.execute(query, (pool_key(conditions),)).fetchall()
    seats = 2 if rows and rows[0][2] is not None else 1
    labels, prints, scores, calls, invalid = (slice(at, at + seats) for at in range(1, 11, 2))
    return [
        Result(row[0], row[labels], row[prints], row[scores], row[calls], row[invalid], row[11])
        for row in rows
    ]


def ids(store: Store, results: Iterable[Result]) -> list[str]:
    query = "SELECT id FROM episodes WHERE rowid = ?"
    with store.reading() as db:
        return [db.execute(query, (result.rowid,)).fetchone()[0] for result in results]
