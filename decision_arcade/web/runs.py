"""The routes of runs: starting, following and stopping them, and reading what they saved."""

import threading
import time
from collections.abc import Sequence
from http import HTTPStatus
from itertools import islice
from typing import Annotated

from pydantic import Field

from decision_arcade import catalog
from decision_arcade.errors import InputError
from decision_arcade.game import Json
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.shortcuts import Shortcuts
from decision_arcade.runner import benchmark, exports, report, speed, suites
from decision_arcade.runner.plan import DEFAULT_GAMES, MAX_GAMES, Format, Plan, make_plan
from decision_arcade.runner.validation import AnyCase
from decision_arcade.runner.watcher import Stop
from decision_arcade.store import episodes, runs
from decision_arcade.store.database import Store
from decision_arcade.store.runs import Kind, Run, Status
from decision_arcade.web.forms import ConditionsForm, Name, Seed
from decision_arcade.web.job import Job, progress
from decision_arcade.web.lobby import Lobby
from decision_arcade.web.messages import Form, HttpError, Request, Response, Routes

MAX_RUNNING = 8
MAX_PLAYERS = 64
MAX_ARENA_PLAYERS = 16
MAX_ARENA_GAMES = 1000
_ENDED_JOBS_KEPT = 16
_CLOSING_SECONDS = 15

_Count = Annotated[int, Field(ge=1, le=MAX_GAMES)]
_Pace = Annotated[float, Field(ge=0, le=2000)]


class _Choices(ConditionsForm):
    """What is played. A suite fixes all of it."""

    games: Annotated[list[Name], Field(max_length=100)] = Field(default_factory=list)
    count: _Count = DEFAULT_GAMES
    seed: Seed = 0
    format: Annotated[Format, AnyCase] = "average"
    rounds: _Count | None = None


class _Start(_Choices):
    players: Annotated[list[Name], Field(min_length=1, max_length=MAX_PLAYERS)]
    suite: Name | None = None
    minutes: Annotated[float, Field(gt=0)] | None = None
    fail_fast: bool = False
    exact: bool = False
    no_cache: bool = False
    arena: bool = False
    pace_ms: _Pace = 120

    def plan(self, players: Sequence[AnyPlayer]) -> Plan:
        if self.suite is not None:
            if clash := self.model_fields_set & _Choices.model_fields.keys():
                raise InputError(f"a suite fixes what is played: leave out {min(clash)}")
            return suites.built_in(self.suite).plan(players)
        if not self.games:
            raise InputError("games: name at least one, or a suite")
        choices = self.model_dump(include=_Choices.model_fields.keys() - {"games"})
        return make_plan(catalog.select(",".join(self.games)), players, **choices)


class _SetPace(Form):
    ms: _Pace


class _Listing(Form):
    game: Annotated[Name, AnyCase] | None = None
    kind: Kind | None = None
    status: Status | None = None
    arena: bool | None = None
    limit: Annotated[int, Field(ge=1, le=1000)] = 100

    def keeps(self, run: Run) -> bool:
        return (
            self.game in (None, *run.params.get("games", ()))
            and self.kind in (None, run.kind)
            and self.status in (None, run.status)
            and self.arena in (None, bool(run.params.get("arena")))
        )


class _Detail(Form):
    episodes: bool = True


def _check_arena(plan: Plan) -> None:
    if len(plan.contests) != 1:
        raise InputError("an arena plays one game")
    if len(plan.specs) > MAX_ARENA_PLAYERS:
        raise InputError(f"an arena holds {MAX_ARENA_PLAYERS} players, not {len(plan.specs)}")
    if len(plan.contests[0].seeds) > MAX_ARENA_GAMES:
        raise InputError(f"an arena plays at most {MAX_ARENA_GAMES:,} seeds")


class Runs:
    def __init__(self, store: Store, lobby: Lobby) -> None:
        self._store = store
        self._lobby = lobby
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def add_routes(self, routes: Routes) -> None:
        routes.get("/api/benchmarks", self._list)
        routes.post("/api/benchmarks", self._start)
        routes.get("/api/benchmarks/<run>", self._document)
        routes.get("/api/benchmarks/<run>/export.<json|csv>", self._export)
        routes.get("/api/benchmarks/<run>/live", lambda _, name: self._live(self._find(name)))
        routes.post("/api/benchmarks/<run>/pace", self._pace)
        routes.post("/api/benchmarks/<run>/stop", self._stop)
        routes.get("/api/<game>/arena", self._arena)

    def close(self) -> None:
        """Ends each run as `interrupted`, with its finished games and its figures saved."""
        jobs, deadline = self._jobs.copy().values(), time.monotonic() + _CLOSING_SECONDS
        for job in jobs:
            job.stop.request()
        for job in jobs:
            job.thread.join(deadline - time.monotonic())

    def _find(self, name: str) -> Run:
        return runs.find(self._store, name)

    def _start(self, request: Request) -> Json:
        form = request.form(_Start)
        players = self._lobby.for_run(form.players)
        speed.restrict(players, Shortcuts(fast=not form.exact, cache=not form.no_cache))
        plan = form.plan(players)
        if form.arena:
            _check_arena(plan)
        with self._lock:
            self._make_room(plan.contests[0].conditions.game if form.arena else None)
            run = benchmark.start(self._store, plan, arena=form.arena, fail_fast=form.fail_fast)
            self._jobs[run.id] = Job(self._store, run, players, Stop(form.minutes), form.pace_ms)
        return {"run_id": run.id}

    def _make_room(self, arena_game: str | None) -> None:
        running = [job for job in self._jobs.values() if job.running]
        for job in running:
            if arena_game and job.arena_game == arena_game:
                message = f"the {arena_game} arena is playing run {job.run.id}: stop that first"
                raise HttpError(HTTPStatus.CONFLICT, message)
        if len(running) >= MAX_RUNNING:
            message = f"{MAX_RUNNING} runs are in progress, which is the limit: stop one first"
            raise HttpError(HTTPStatus.TOO_MANY_REQUESTS, message)
        for job in [job for job in self._jobs.values() if job not in running][:-_ENDED_JOBS_KEPT]:
            del self._jobs[job.run.id]

    def _live(self, run: Run) -> Json:
        job = self._jobs.get(run.id)
        # An ended job is out of date once `runs resume` has taken its run over.
        if job and (job.running or job.run.status == self._find(run.id).status):
            return job.live()
        return progress(run)

    def _arena(self, request: Request, game_id: str) -> Json | None:
        game = catalog.game(game_id)
        for job in self._jobs.copy().values():
            if job.running and job.arena_game == game.id:
                return job.live()
        latest = next(
            filter(_Listing(game=game.id, arena=True).keeps, runs.recent(self._store)), None
        )
        return self._live(latest) if latest else None

    def _pace(self, request: Request, name: str) -> Json:
        pace = request.form(_SetPace)
        if job := self._jobs.get(self._find(name).id):
            job.pace_ms = pace.ms
        return {}

    def _stop(self, request: Request, name: str) -> Json:
        run = self._find(name)
        if (job := self._jobs.get(run.id)) and job.running:
            job.stop.request()
        elif self._find(run.id).status == "running":
            raise HttpError(HTTPStatus.CONFLICT, f"another process plays run {run.id}")
        return {}

    def _list(self, request: Request) -> list[Json]:
        wanted = request.filters(_Listing)
        kept = islice(filter(wanted.keeps, runs.recent(self._store)), wanted.limit)
        return [self._line(run) for run in kept]

    def _line(self, run: Run) -> Json:
        header, params = run.header(), run.params
        first = next(iter(params.get("contests", ())), params)
        return {
            **{name: header[name] for name in ("run_id", "kind", "created", "status")},
            "games": params.get("games", []),
            "players": params.get("players", []),
            "control": first.get("control"),
            "format": params.get("format"),
            "arena": bool(params.get("arena")),
            "episodes": episodes.count(self._store, run.id),
        }

    def _document(self, request: Request, name: str) -> Json:
        run = self._find(name)
        if request.filters(_Detail).episodes:
            return report.document(self._store, run)
        figures = runs.report(self._store, run) or report.document(self._store, run)
        return {**run.header(), **figures, "episodes": []}

    def _export(self, request: Request, name: str, suffix: str) -> Response:
        run = self._find(name)
        document, file_name = report.document(self._store, run), f"arcade-{run.id}.{suffix}"
        if suffix == "csv":
            return Response.download(file_name, exports.csv_text(document), "text/csv")
        return Response.download(
            file_name, Response.json(document).body.decode(), "application/json"
        )
