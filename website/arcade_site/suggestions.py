"""The private queue of suggestions, in SQLite."""

import hashlib
import hmac
import json
import math
import secrets
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from .settings import InputError

FIELDS = ("kind", "name", "author", "source_url", "description", "how_to_run", "licence")
COLUMNS = ("reference", "received", "status", "note", *FIELDS)
STATUSES = ("new", "reviewing", "accepted", "rejected")
PER_HOUR = 5

_HOUR = 3600
_SCHEMA_VERSION = 1
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS suggestions (
        {", ".join(f"{column} TEXT NOT NULL" for column in COLUMNS)},
        digest TEXT NOT NULL UNIQUE,
        PRIMARY KEY (reference)
    );
    -- Apart from the suggestions, so that a sender's hash can go once its hour is over.
    CREATE TABLE IF NOT EXISTS turns (sender TEXT NOT NULL, taken REAL NOT NULL);
    PRAGMA user_version = {_SCHEMA_VERSION};
"""


class TooManyError(Exception):
    def __init__(self, seconds_left: int) -> None:
        self.seconds_left = seconds_left


class Queue:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "suggestions.sqlite3"

    def prepare(self) -> None:
        """Makes the file, which only its owner can read, if there is none."""
        self.file.touch(0o600)
        with closing(self._connect()) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > _SCHEMA_VERSION:
                raise InputError(f"{self.file} is from a newer release")
            db.executescript(_SCHEMA)

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(f"{self.file.as_uri()}?mode=rw", timeout=10, uri=True)
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA secure_delete = ON")
        return db

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with closing(self._connect()) as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def add(self, fields: Mapping[str, str], address: str, key: bytes) -> str:
        """Returns its reference. The same words again get the same one, and cost no turn."""
        values = [fields[name] for name in FIELDS]
        digest = hashlib.sha256(json.dumps(values).encode()).hexdigest()
        sender = hmac.new(key, f"sender {address}".encode(), "sha256").hexdigest()
        now = time.time()
        with self._writing() as db:
            query = "SELECT reference FROM suggestions WHERE digest = ?"
            if known := db.execute(query, (digest,)).fetchone():
                return str(known["reference"])
            db.execute("DELETE FROM turns WHERE taken <= ?", (now - _HOUR,))
            query = "SELECT count(*), min(taken) FROM turns WHERE sender = ?"
            taken, first = db.execute(query, (sender,)).fetchone()
            if taken >= PER_HOUR:
                raise TooManyError(math.ceil(first + _HOUR - now))
            db.execute("INSERT INTO turns VALUES (?, ?)", (sender, now))
            reference = secrets.token_hex(6)
            received = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now))
            row = (reference, received, STATUSES[0], "", *values, digest)
            db.execute(f"INSERT INTO suggestions VALUES ({', '.join('?' * len(row))})", row)
        return reference

    def _select(self, where: str, value: str | None) -> list[dict[str, str]]:
        query = f"SELECT {', '.join(COLUMNS)} FROM suggestions WHERE {where} ORDER BY rowid"
        with closing(self._connect()) as db:
            return [dict(row) for row in db.execute(query, (value,))]

    def listed(self, status: str | None = None) -> list[dict[str, str]]:
        """Oldest first."""
        return self._select("?1 IS NULL OR status = ?1", status)

    def find(self, reference: str) -> dict[str, str] | None:
        return next(iter(self._select("reference = ?", reference.strip().lower())), None)

    def set_status(self, reference: str, status: str, note: str | None) -> None:
        """Without a note, the old one stays."""
        query = "UPDATE suggestions SET status = ?, note = coalesce(?, note) WHERE reference = ?"
        with self._writing() as db:
            db.execute(query, (status, note, reference))

    def delete(self, reference: str) -> None:
        with self._writing() as db:
            db.execute("DELETE FROM suggestions WHERE reference = ?", (reference,))

    def back_up(self, target: Path) -> None:
        """A whole copy, even while the site is writing. It never replaces a file."""
        target.touch(0o600, exist_ok=False)
        with closing(self._connect()) as db, closing(sqlite3.connect(target)) as copy:
            db.backup(copy)
