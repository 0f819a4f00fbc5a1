"""Traces: every model decision, with the text that was sent and the reply."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterable
from typing import NamedTuple, Self

from decision_arcade.game import Question
from decision_arcade.match import Move
from decision_arcade.store.database import Store
from decision_arcade.turn import Answer

_FLUSH_SECONDS = 0.5


class Trace(NamedTuple):
    created: float
    game_id: str
    """The episode's id; for an exam, the run's."""
    game: str
    control: str
    seed: int
    step: int
    model: str
    action: str | None
    error: str | None
    question: Question
    answer: Answer | None

    @classmethod
    def of(cls, game_id: str, move: Move) -> "Trace":
        """The trace of a move for which a model was asked."""
        assert move.question is not None
        turn = move.turn
        place = (game_id, turn.game.id, turn.control, turn.seed, turn.step)
        reply = (move.action, move.error, move.question, move.answer)
        return cls(time.time(), *place, move.player, *reply)


def add(store: Store, traces: Iterable[Trace], run_id: str | None = None) -> None:
    rows = [
        (
            run_id,
            *trace[:-2],
            json.dumps(trace.question.to_json()),
            trace.answer and json.dumps(trace.answer.to_json()),
        )
        for trace in traces
    ]
    if rows:
        with store.writing() as db:
            columns = ", ".join(("run_id", *Trace._fields))
            db.executemany(f"INSERT INTO traces ({columns}) VALUES ({', '.join('?' * 12)})", rows)


def delete_run(db: sqlite3.Connection, run_id: str) -> None:
    db.execute("DELETE FROM traces WHERE run_id = ?", (run_id,))


class TraceWriter:
    """Gathers traces from any thread and writes them about twice a second."""

    def __init__(self, store: Store, run_id: str | None = None) -> None:
        self._store = store
        self._run_id = run_id
        self._waiting: list[Trace] = []
        self._flushed = 0.0
        self._lock = threading.Lock()

    def add(self, trace: Trace) -> None:
        with self._lock:
            self._waiting.append(trace)
        if trace.created - self._flushed > _FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        with self._lock:
            add(self._store, self._waiting, self._run_id)
            self._waiting, self._flushed = [], time.time()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()
