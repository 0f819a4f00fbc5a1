"""The routes of the play pages, and the bounded set of games behind them."""

import inspect
import threading
import time
from collections import OrderedDict
from http import HTTPStatus
from typing import Annotated

from pydantic import Field

from decision_arcade import catalog
from decision_arcade.episode import HUMAN
from decision_arcade.errors import NotFoundError
from decision_arcade.game import AnyGame, Json
from decision_arcade.match import Match
from decision_arcade.players.base import AnyPlayer
from decision_arcade.store.database import Store
from decision_arcade.web.forms import ConditionsForm, Name, Seed
from decision_arcade.web.live import LiveGame, Person
from decision_arcade.web.lobby import Lobby
from decision_arcade.web.messages import Form, HttpError, Request, Response, Routes
from decision_arcade.web.pages import renderer_url

MAX_LIVE_GAMES = 1000
IDLE_MINUTES = 30
FINISHED_GAMES_KEPT = 256


class _Solo(ConditionsForm):
    model: Name | None = None
    seed: Seed = 0


class _Pair(ConditionsForm):
    white: Name | None = None
    black: Name | None = None
    seed: Seed = 0


class _Step(Form):
    action: Name | None = None
    ms: Annotated[float, Field(ge=0, le=60_000 * IDLE_MINUTES)] = 0
    step: int | None = None
    grade: bool = True


class LiveGames:
    """Games in progress, least recently used first, and the last few that ended."""

    def __init__(self) -> None:
        self._playing: OrderedDict[str, tuple[float, LiveGame]] = OrderedDict()
        self._finished: OrderedDict[str, LiveGame] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, live: LiveGame) -> None:
        self._expire()
        with self._lock:
            if len(self._playing) >= MAX_LIVE_GAMES:
                raise HttpError(
                    HTTPStatus.TOO_MANY_REQUESTS,
                    f"{MAX_LIVE_GAMES:,} games are in progress, which is the limit: close one, "
                    f"or wait until one has been idle for {IDLE_MINUTES} minutes",
                )
            self._playing[live.id] = (time.monotonic(), live)

    def find(self, live_id: str) -> LiveGame | None:
        self._expire()
        with self._lock:
            if live_id not in self._playing:
                return self._finished.get(live_id)
            _, live = self._playing.pop(live_id)
            self._playing[live_id] = (time.monotonic(), live)
            return live

    def retire(self, live: LiveGame) -> None:
        with self._lock:
            self._playing.pop(live.id, None)
            self._finished[live.id] = live
            if len(self._finished) > FINISHED_GAMES_KEPT:
                self._finished.popitem(last=False)

    def drop(self, live: LiveGame) -> None:
        with self._lock:
            self._playing.pop(live.id, None)
        live.write_traces()

    def close(self) -> None:
        for _, live in self._playing.copy().values():
            self.drop(live)

    def _expire(self) -> None:
        oldest_allowed = time.monotonic() - 60 * IDLE_MINUTES
        while True:
            with self._lock:
                used, live = next(iter(self._playing.values()), (0, None))
            if live is None or used >= oldest_allowed:
                return
            self.drop(live)


def _path(game: AnyGame) -> str:
    return "matches" if game.seats == 2 else "games"


def _described(game: AnyGame) -> Json:
    plain = ("id", "version", "seats", "max_steps", "blunder", "tick_seconds", "idle_action")
    return {
        **{name: getattr(game, name) for name in plain},
        "title": game.title or game.id,
        "seat_names": game.seat_names if game.seats == 2 else (),
        "path": _path(game),
        "manual": inspect.cleandoc(type(game).__doc__ or ""),
        "renderer": renderer_url(game),
        "columns": dict(game.columns),
        "no_points": dict(game.no_points),
        "oracle_unavailable": game.oracle_unavailable(),
        "record_format": game.record_format,
        "hidden_hands": game.hidden_hands,
    }


class Play:
    def __init__(self, store: Store, lobby: Lobby) -> None:
        self._store = store
        self._lobby = lobby
        self.games = LiveGames()

    def add_routes(self, routes: Routes) -> None:
        lobby, start = self._lobby, "/api/<game>/<games|matches>"
        routes.post(f"{start}/<id>/step", self._step)
        routes.post(start, self._create)
        routes.get(f"{start}/<id>", lambda _, *path: self._find(*path).snapshot)
        routes.get(f"{start}/<id>/candidates", lambda _, *path: self._find(*path).candidates())
        routes.get(f"{start}/<id>/record", self._record)
        routes.post(f"{start}/<id>/close", self._close)
        routes.get("/api/games", lambda _: [_described(game) for game in catalog.games()])
        routes.get("/api/models", lambda _: lobby.listing(None))
        routes.get("/api/<game>/models", lambda _, game: lobby.listing(catalog.game(game)))

    def _game(self, game_id: str, path: str) -> AnyGame:
        game = catalog.game(game_id)
        if path != _path(game):
            raise NotFoundError(f"{game.id} is played at /api/{game.id}/{_path(game)}")
        return game

    def _seat(self, label: str | None, game: AnyGame) -> AnyPlayer:
        is_person = label is not None and label.strip().lower() == HUMAN
        return Person() if is_person else self._lobby.ready(label, game)

    def _create(self, request: Request, game_id: str, path: str) -> Json:
        game = self._game(game_id, path)
        form = request.form(_Pair) if game.seats == 2 else request.form(_Solo)
        labels = (form.white, form.black) if isinstance(form, _Pair) else (form.model,)
        players = [self._seat(label, game) for label in labels]
        live = LiveGame(self._store, Match(game, form.conditions(game), form.seed), players)
        self.games.add(live)
        return live.snapshot

    def _find(self, game_id: str, path: str, live_id: str) -> LiveGame:
        game, live = self._game(game_id, path), self.games.find(live_id)
        if live is None or live.game is not game:
            raise NotFoundError(
                f"no live game {live_id!r}: games are dropped after {IDLE_MINUTES} idle minutes"
            )
        return live

    def _step(self, request: Request, *path: str) -> Json:
        live, form = self._find(*path), request.form(_Step)
        try:
            return live.step(form.action, form.ms, form.step, form.grade)
        finally:
            if live.snapshot["over"]:
                self.games.retire(live)

    def _record(self, request: Request, *path: str) -> Response:
        return self._find(*path).record()

    def _close(self, request: Request, *path: str) -> Json:
        self.games.drop(self._find(*path))
        return {}
