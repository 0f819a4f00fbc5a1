"""Finds traces, newest first."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from pydantic import BaseModel, Field

from decision_arcade.game import Json
from decision_arcade.store import trace_index
from decision_arcade.store.database import Store

_LAST_ID = 2**62
_Text = Annotated[str, Field(max_length=1000)]
_Id = Annotated[int, Field(ge=0, le=_LAST_ID)]


class Filter(BaseModel):
    game: _Text = ""
    model: _Text = ""
    run_id: _Text = ""
    game_id: _Text = ""
    """Any part of the id."""
    q: _Text = ""
    """Text within one line of the request or the reply. Of several lines, each must be there."""
    errors: bool = False
    blunders: bool = False
    before: _Id = _LAST_ID
    after: _Id = 0


class _Search:
    def __init__(self, db: sqlite3.Connection, wanted: Filter) -> None:
        self._db = db
        self._wanted = wanted
        self._needles = [*filter(None, map(trace_index.searchable, wanted.q.split("\n")))]
        self._values = {**wanted.model_dump(), "game_id": wanted.game_id.strip().lower()}
        self._open = trace_index.open_block(db)
        tests = {name: f"{name} = :{name}" for name in ("game", "model", "run_id")}
        tests["game_id"] = "instr(game_id, :game_id)"
        # Traces and digests name these columns alike, so one test serves both.
        self._source = "".join(f" AND {test}" for name, test in tests.items() if self._values[name])
        flags = " AND faulty" * wanted.errors + " AND blunder" * wanted.blunders
        index = "traces_faulty" if wanted.errors else "traces_blunders"
        self._flagged = bool(flags)
        self._in_range = (
            f"SELECT id FROM traces {f'INDEXED BY {index}' if flags else 'NOT INDEXED'} "
            f"WHERE id BETWEEN :low AND :high{self._source}{flags} ORDER BY id DESC"
        )

    def ids(self) -> Iterator[int]:
        for block in self._blocks():
            if not self._needles:
                yield from self._passing(block)
            # The cheaper test goes first: flags have an index, and other rows must be read.
            elif not self._flagged or any(self._passing(block)):
                holders = set(trace_index.holding(self._needles, self._texts(block), block))
                yield from filter(holders.__contains__, self._passing(block) if holders else ())

    def _blocks(self) -> Iterator[int]:
        ends = (self._wanted.after, self._wanted.before)
        low, high = (end // trace_index.BLOCK for end in ends)
        if low <= self._open <= high:
            yield self._open
        query = (
            "SELECT DISTINCT block FROM trace_digests "
            f"WHERE block BETWEEN :low AND :high{self._source} ORDER BY block DESC"
        )
        for (block,) in self._db.execute(query, {**self._values, "low": low, "high": high}):
            yield block

    def _passing(self, block: int) -> Iterator[int]:
        """The block's traces that pass every test but the text's."""
        first, last = trace_index.id_range(block)
        ends = {
            "low": max(first, self._wanted.after + 1),
            "high": min(last, self._wanted.before - 1),
        }
        return (row[0] for row in self._db.execute(self._in_range, self._values | ends))

    def _texts(self, block: int) -> Iterator[tuple[bytes, bytes]]:
        if block == self._open:
            return ((each.lines, each.holders) for each in trace_index.digests(self._db, block))
        query = f"SELECT lines, holders FROM trace_digests WHERE block = :block{self._source}"
        return self._db.execute(query, {**self._values, "block": block})


def find(store: Store, wanted: Filter, limit: int) -> list[Json]:
    """Each trace has `replayable`: whether its episode is saved."""
    with store.reading() as db:
        db.execute("BEGIN")
        ids = list(islice(_Search(db, wanted).ids(), limit))
        rows = db.execute(
            "SELECT *, EXISTS (SELECT 1 FROM episodes WHERE episodes.id = game_id) AS replayable "
            "FROM traces WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC",
            (json.dumps(ids),),
        )
        return [_as_json(row) for row in rows]


def at_step(store: Store, episode_id: str, step: int) -> Json | None:
    with store.reading() as db:
        query = "SELECT * FROM traces WHERE game_id = ? AND step = ?"
        row = db.execute(query, (episode_id, step)).fetchone()
    return _as_json(row) if row else None


def _as_json(row: sqlite3.Row) -> Json:
    trace = dict(row)
    del trace["faulty"]
    trace["blunder"] = None if row["blunder"] is None else bool(row["blunder"])
    for name in ("question", "answer"):
        trace[name] = row[name] and json.loads(row[name], parse_constant=lambda _: None)
    return trace


def summary(store: Store) -> Json:
    """How many traces there are, and the games and models that they name."""
    with store.reading() as db:
        db.execute("BEGIN")
        unsealed = trace_index.id_range(trace_index.open_block(db))[0]
        groups = db.execute(
            "SELECT game, model, sum(size) FROM trace_digests GROUP BY 1, 2 UNION ALL "
            "SELECT game, model, count(*) FROM traces WHERE id >= ? GROUP BY 1, 2",
            (unsealed,),
        ).fetchall()
    return {
        "count": sum(size for _, _, size in groups),
        "games": sorted({game for game, _, _ in groups}),
        "models": sorted({model for _, model, _ in groups}),
    }
