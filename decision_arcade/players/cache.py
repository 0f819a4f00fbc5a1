"""Local models' decisions, kept across runs. Losing one costs only time, so nothing here fails."""

import json
import sqlite3
import threading
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from decision_arcade import settings
from decision_arcade.game import Question
from decision_arcade.turn import Answer

FILE_NAME = "decisions.sqlite3"
_DEFAULT_MEGABYTES = 256
_BUSY_SECONDS = 2
_SET_UP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS decisions (key BLOB NOT NULL UNIQUE, answer TEXT NOT NULL);
"""
_BYTES_USED = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_DROP_OLDEST_TENTH = """
    DELETE FROM decisions WHERE rowid <= (
        SELECT (9 * (SELECT min(rowid) FROM decisions) + (SELECT max(rowid) FROM decisions)) / 10
    )
"""
_lock = threading.Lock()


def limit_bytes() -> int:
    return settings.count("ARCADE_CACHE_MB", _DEFAULT_MEGABYTES) * 2**20


def key(model: str, question: Question) -> bytes:
    """`model` says everything besides the question that decides the answer."""
    return sha256(json.dumps([model, question]).encode()).digest()


@lru_cache(1)
def _connection(file: Path) -> sqlite3.Connection:
    file.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(file, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    db.executescript(_SET_UP)
    return db


def _run(statement: str, *values: object) -> list[tuple[object, ...]]:
    file = settings.home() / FILE_NAME
    with _lock, suppress(OSError):
        try:
            return _connection(file).execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                _connection.cache_clear()
                for suffix in ("", "-wal", "-shm"):
                    Path(f"{file}{suffix}").unlink(missing_ok=True)
    return []


def get(key: bytes) -> Answer | None:
    for (saved,) in _run("SELECT answer FROM decisions WHERE key = ?", key):
        choice, probabilities, detail = json.loads(str(saved))
        return Answer(choice, probabilities, cached=True, detail=detail)
    return None


def put(key: bytes, answer: Answer) -> None:
    saved = json.dumps([answer.choice, answer.probabilities, dict(answer.detail)])
    _run("INSERT OR IGNORE INTO decisions VALUES (?, ?)", key, saved)
    if _run(f"SELECT 1 WHERE ({_BYTES_USED}) > ?", limit_bytes()):
        _run(_DROP_OLDEST_TENTH)
