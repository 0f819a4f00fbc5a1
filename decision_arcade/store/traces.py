"""Traces: every model decision, with the text that was sent and the reply."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterable
from typing import NamedTuple, Self

from decision_arcade import settings
from decision_arcade.game import Question
from decision_arcade.match import Move
from decision_arcade.store import trace_index
from decision_arcade.store.database import Store
from decision_arcade.turn import Answer

DEFAULT_RETENTION = 1_000_000
_FLUSH_SECONDS = 0.5
_encode = json.JSONEncoder(separators=(",", ":")).encode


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
    loss: float | None = None
    """Against the oracle's best option. It and `blunder` may come later, through `mark`."""
    blunder: bool | None = None

    @classmethod
    def of(cls, game_id: str, move: Move) -> "Trace":
        """The trace of a move for which a model was asked."""
        assert move.question is not None
        turn = move.turn
        place = (game_id, turn.game.id, turn.control, turn.seed, turn.step)
        reply = (move.action, move.error, move.question, move.answer)
        return cls(time.time(), *place, move.player, *reply)


_COLUMNS = ("run_id", "faulty", *Trace._fields)
_INSERT = f"INSERT INTO traces ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"


def retention() -> int:
    """How many of the newest traces are kept."""
    return settings.count("ARCADE_TRACES", DEFAULT_RETENTION)


def _row(trace: Trace, run_id: str | None) -> tuple[object, ...]:
    *plain, error, question, answer, loss, blunder = trace
    faulty = answer is None or answer.choice is None
    # A server's words may hold half a surrogate pair, which SQLite refuses.
    readable = error and error.encode(errors="replace").decode()
    documents = (_encode(question.to_json()), answer and _encode(answer.to_json()))
    return (run_id, faulty, *plain, readable, *documents, loss, blunder)


def add(store: Store, traces: Iterable[Trace], run_id: str | None = None) -> None:
    if rows := [_row(trace, run_id) for trace in traces]:
        with store.writing() as db:
            was_open = trace_index.open_block(db)
            db.executemany(_INSERT, rows)
            if filled := range(was_open, trace_index.open_block(db)):
                for block in filled:
                    trace_index.seal(db, block)
                _drop_oldest(db, filled.stop)


def _drop_oldest(db: sqlite3.Connection, open_block: int) -> None:
    """Drops whole blocks while at least `retention` traces would remain."""
    keep = retention()
    oldest = db.execute("SELECT min(block) FROM trace_digests").fetchone()[0]
    if oldest is None or (open_block - oldest) * trace_index.BLOCK <= keep:
        return
    spare = db.execute("SELECT sum(size) FROM trace_digests").fetchone()[0] - keep
    last = -1
    for block, size in db.execute("SELECT block, sum(size) FROM trace_digests GROUP BY block"):
        if (spare := spare - size) < 0:
            break
        last = block
    db.execute("DELETE FROM traces WHERE id <= ?", (trace_index.id_range(last)[1],))
    db.execute("DELETE FROM trace_digests WHERE block <= ?", (last,))


def mark(store: Store, episode_id: str, grades: Iterable[tuple[int, float, bool]]) -> None:
    """Notes each (step, loss, blunder) on its trace. A step that has none is passed over."""
    rows = [(float(loss), bool(blunder), episode_id, int(step)) for step, loss, blunder in grades]
    with store.writing() as db:
        db.executemany(
            "UPDATE traces SET loss = ?, blunder = ? WHERE game_id = ? AND step = ?", rows
        )


def delete_run(db: sqlite3.Connection, run_id: str) -> None:
    sealed = db.execute("SELECT DISTINCT block FROM trace_digests WHERE run_id = ?", (run_id,))
    blocks = [*(block for (block,) in sealed), trace_index.open_block(db)]
    db.executemany(
        "DELETE FROM traces WHERE run_id = ? AND id BETWEEN ? AND ?",
        [(run_id, *trace_index.id_range(block)) for block in blocks],
    )
    db.execute("DELETE FROM trace_digests WHERE run_id = ?", (run_id,))


class TraceWriter:
    """Gathers traces from any thread and writes them about twice a second."""

    def __init__(self, store: Store, run_id: str | None = None) -> None:
        retention()  # A mistyped limit is refused before the work, not when a block fills.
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
