"""Saved runs: benchmarks, exams, comparisons and ladders."""

import json
import re
import secrets
import sqlite3
import time
from dataclasses import dataclass
from typing import Literal

import psutil

from decision_arcade import settings
from decision_arcade.errors import InputError, NotFoundError
from decision_arcade.game import Json
from decision_arcade.store import traces
from decision_arcade.store.database import Store

FORMAT_VERSION = 1
"""Of exported JSON."""

Kind = Literal["benchmark", "exam", "compare", "ladder"]
Status = Literal["running", "complete", "partial", "empty", "interrupted", "failed"]

_COLUMNS = "id, kind, created, status, owner, params, environment"
_FOLDERS = re.compile(r"^([\w.-]+:)?/(?!/).*/")


@dataclass(slots=True)
class Run:
    id: str
    kind: Kind
    created: float
    status: Status
    params: Json
    environment: Json

    def header(self) -> Json:
        """The fields that every kind of export begins with."""
        return {
            "format_version": FORMAT_VERSION,
            "run_id": self.id,
            "kind": self.kind,
            "created": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.created)),
            "status": self.status,
            "params": _without_folders(self.params),
            "environment": _without_folders(self.environment),
        }


def _without_folders(value: Json, all_are_paths: bool = False) -> Json:
    """Exports get published, and full paths, which `resume` needs, would name their owner."""
    shown = dict(value)
    for key, inner in value.items():
        if isinstance(inner, dict):
            shown[key] = _without_folders(inner, key == "specs")
        elif isinstance(inner, str) and (all_are_paths or key in ("spec", "file")):
            shown[key] = _FOLDERS.sub(r"\1.../", inner)
    return shown


def _owner(pid: int | None = None) -> str | None:
    """A living process by its id and start, as ids are reused."""
    try:
        process = psutil.Process(pid)
        alive = process.status() != psutil.STATUS_ZOMBIE
        # Since boot, so that setting the clock does not change it.
        return f"{process.pid}@{process.create_time() - psutil.boot_time():.1f}" if alive else None
    except psutil.Error:
        return None


def _run(row: sqlite3.Row) -> Run:
    status, owner = row["status"], row["owner"]
    if status == "running" and _owner(int(owner.partition("@")[0])) != owner:
        status = "interrupted"
    params, environment = json.loads(row["params"]), json.loads(row["environment"])
    return Run(row["id"], row["kind"], row["created"], status, params, environment)


def create(store: Store, kind: Kind, params: Json) -> Run:
    params = {"command": settings.command.get(), **params}
    run = Run(secrets.token_hex(5), kind, time.time(), "running", params, environment={})
    with store.writing() as db:
        db.execute(
            f"INSERT INTO runs ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (run.id, kind, run.created, run.status, _owner(), *_documents(run)),
        )
    return run


def _documents(run: Run) -> tuple[str, str]:
    return json.dumps(run.params, allow_nan=False), json.dumps(run.environment, allow_nan=False)


def save(store: Store, run: Run, report: Json | None = None) -> None:
    """Writes the run as it now stands. `report` holds its figures, without header or episodes."""
    figures = None if report is None else json.dumps(report, allow_nan=False)
    with store.writing() as db:
        db.execute(
            "UPDATE runs SET status = ?, params = ?, environment = ?, report = ? WHERE id = ?",
            (run.status, *_documents(run), figures, run.id),
        )


def report(store: Store, run: Run) -> Json | None:
    """The figures that `save` was last given."""
    with store.reading() as db:
        row = db.execute("SELECT report FROM runs WHERE id = ?", (run.id,)).fetchone()
    return json.loads(row[0]) if row and row[0] else None


def _refuse_if_running(db: sqlite3.Connection, run: Run) -> None:
    row = db.execute(f"SELECT {_COLUMNS} FROM runs WHERE id = ?", (run.id,)).fetchone()
    if row and _run(row).status == "running":
        raise InputError(f"run {run.id} is still being played: stop it first")


def reopen(store: Store, run: Run) -> None:
    """Makes this process the one that plays the run."""
    with store.writing() as db:
        _refuse_if_running(db, run)
        db.execute(
            "UPDATE runs SET status = 'running', owner = ?, report = NULL WHERE id = ?",
            (_owner(), run.id),
        )
    run.status = "running"


def recent(store: Store, limit: int = -1) -> list[Run]:
    """Newest first."""
    with store.reading() as db:
        rows = db.execute(f"SELECT {_COLUMNS} FROM runs ORDER BY rowid DESC LIMIT ?", (limit,))
        return [_run(row) for row in rows]


def find(store: Store, name: str) -> Run:
    """The run with this id or start of an id, or `last`."""
    wanted = name.strip().lower()
    if wanted == "last":
        found = recent(store, 1)
    else:
        query = (
            f"SELECT {_COLUMNS} FROM runs WHERE id >= ?1 AND id < ?1 || 'g' AND ?1 != '' LIMIT 2"
        )
        with store.reading() as db:
            found = [_run(row) for row in db.execute(query, (wanted,))]
    if not found:
        raise NotFoundError(f"no saved run {name!r}: `arcade runs list` shows them")
    if len(found) > 1:
        raise InputError(f"several runs start with {name!r}: give more of the id")
    return found[0]


def delete(store: Store, run: Run) -> None:
    """Removes the run with its episodes, grades and traces."""
    with store.writing() as db:
        _refuse_if_running(db, run)
        traces.delete_run(db, run.id)
        db.execute("DELETE FROM runs WHERE id = ?", (run.id,))
