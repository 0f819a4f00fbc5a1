"""The routes of the replay page."""

import threading
from functools import lru_cache
from itertools import islice
from typing import Annotated

from pydantic import Field

from decision_arcade import catalog
from decision_arcade.episode import Call, Episode
from decision_arcade.errors import InputError, NotFoundError
from decision_arcade.game import Json, Question
from decision_arcade.match import Move
from decision_arcade.replay import replay
from decision_arcade.runner import grading
from decision_arcade.runner.pool import badges_of
from decision_arcade.store import episodes, same_seed, trace_search
from decision_arcade.store.database import Store
from decision_arcade.turn import Answer
from decision_arcade.web import views
from decision_arcade.web.messages import Form, Request, Response, Routes
from decision_arcade.web.pages import renderer_url

MAX_FRAMES = 1000
_REELS_KEPT = 6


class _Page(Form):
    start: Annotated[int, Field(ge=0)] = 0
    count: Annotated[int, Field(ge=1, le=MAX_FRAMES)] = 200


class _Reel:
    """An episode, played again only as far as anyone has looked."""

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.game = catalog.game(episode.conditions.game)
        self.total = len(episode.actions) + 1
        self._coming = map(views.Scene.of, replay(self.game, episode))
        self._scenes = [next(self._coming)]
        self._lock = threading.Lock()

    def scenes(self, start: int, count: int) -> list[views.Scene]:
        end = min(start + count, self.total)
        with self._lock:
            self._scenes.extend(islice(self._coming, max(end - len(self._scenes), 0)))
        if len(self._scenes) < end:
            raise InputError(f"{self.game.id} no longer plays this episode as it was recorded")
        return self._scenes[start:end]

    def action(self, step: int) -> str | None:
        return self.episode.actions[step] if step < self.total - 1 else None

    def call(self, step: int) -> Call | None:
        """Under a running clock, a call is shown both where it was made and where it landed."""
        calls = self.episode.calls
        return next((call for call in calls if step in (call.step, call.step + call.lag)), None)


class Replays:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._reels = lru_cache(_REELS_KEPT)(lambda name: _Reel(episodes.find(store, name)))

    def add_routes(self, routes: Routes) -> None:
        routes.get("/api/episodes/<id>", self._episode)
        routes.get("/api/episodes/<id>/frames", self._frames)
        routes.get("/api/episodes/<id>/moves/<step>", self._move)
        routes.get("/api/episodes/<id>/grades", self._grades)
        routes.get("/api/episodes/<id>/record", self._record)

    def _reel(self, name: str) -> _Reel:
        """Asks the store each time, as the episode may have been deleted."""
        return self._reels(episodes.find(self._store, name).id)

    def _episode(self, request: Request, name: str) -> Json:
        episode = episodes.find(self._store, name)
        seats = zip(episode.fingerprints, episode.players, strict=True)
        return {
            **episode.to_json(),
            "badges": [badges_of(self._store, episode.conditions, *seat) for seat in seats],
            "run_id": episodes.run_of(self._store, episode),
            "same_seed": same_seed.others(self._store, episode),
        }

    def _frames(self, request: Request, name: str) -> Json:
        page, reel = request.filters(_Page), self._reel(name)
        with_text = renderer_url(reel.game) is None
        frames = [
            {**scene.board(with_text), "action": reel.action(scene.turn.step)}
            for scene in reel.scenes(page.start, page.count)
        ]
        return {"start": page.start, "total": reel.total, "frames": frames}

    def _move(self, request: Request, name: str, number: str) -> Json:
        reel = self._reel(name)
        episode = reel.episode
        # The call that failed is a move too, though it played nothing.
        moves = len(episode.actions) + (episode.error is not None)
        if not (number.isdecimal() and float(number) < moves):
            raise NotFoundError(f"this game has {moves:,} moves, counted from 0, and no {number!r}")
        step = int(float(number))
        turn, action, call = reel.scenes(step, 1)[0].turn, reel.action(step), reel.call(step)
        error = None if action is not None else episode.error
        move = Move(turn, episode.players[turn.seat], action, error=error)
        if call:
            move = move._replace(lag=call.lag, fate=call.fate)
        if trace := trace_search.at_step(self._store, episode.id, call.step if call else step):
            answer = trace["answer"] and Answer(**trace["answer"])
            move = move._replace(question=Question.from_json(trace["question"]), answer=answer)
        invalid = call is not None and call.invalid and call.step + call.lag == step
        return views.played(move, views.mark(move, None if invalid else action))

    def _grades(self, request: Request, name: str) -> Json:
        graded = grading.step_grades(self._store, episodes.find(self._store, name))
        return {
            "available": graded["ungraded"] is None,
            "reason": graded["ungraded"],
            "losses": [(each["step"], each["seat"], each["loss"]) for each in graded["grades"]],
            "blunders": [each["step"] for each in graded["grades"] if each["blunder"]],
        }

    def _record(self, request: Request, name: str) -> Response:
        reel = self._reel(name)
        return reel.scenes(reel.total - 1, 1)[0].record(reel.episode.players, reel.episode.id)
