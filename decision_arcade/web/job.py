"""A run that this server plays in a thread of its own, and what its page shows meanwhile."""

import threading
import traceback
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from decision_arcade.errors import ArcadeError
from decision_arcade.game import Json
from decision_arcade.match import Match, Move
from decision_arcade.players.base import AnyPlayer
from decision_arcade.runner import benchmark
from decision_arcade.runner.plan import PANEL_PREFIX, Fixture
from decision_arcade.runner.play import seat
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.store.database import Store
from decision_arcade.store.runs import Run
from decision_arcade.web import views
from decision_arcade.web.pages import renderer_url

_WATCHED_SECONDS = 3
_PAUSE_AT_END = 8
"""In moves, so that a crash or a mate can be seen before the next game begins."""


class _Card(NamedTuple):
    """Cheap to make at each move; it becomes JSON only if someone asks."""

    episode_id: str
    labels: tuple[str, ...]
    scene: views.Scene
    move: Move | None
    made: float


def progress(run: Run) -> Json:
    """The live view of any saved run. A `Job` knows more."""
    return {
        "run_id": run.id,
        "status": run.status,
        "arena": bool(run.params.get("arena")),
        "params": run.params,
        "skipped": run.params.get("skipped", []),
        "stage": None,
        "done": 0,
        "total": 0,
        "pace_ms": None,
        "error": None,
        "loading": [],
        "cards": [],
    }


class Job(Watcher):
    def __init__(
        self, store: Store, run: Run, players: Sequence[AnyPlayer], stop: Stop, pace_ms: float
    ) -> None:
        self.run = run
        self.stop = stop
        self.pace_ms = pace_ms
        self.arena = bool(run.params["arena"])
        self.arena_game = run.params["games"][0] if self.arena else None
        self._players = {player.label: player for player in players}
        self._cards: dict[frozenset[str], _Card | None] = {}
        self._stage, self._done, self._total = "starting", 0, 0
        self._error: str | None = None
        self._polled = monotonic()
        self._lock = threading.Lock()
        self.thread = threading.Thread(target=self._execute, args=(store,), daemon=True)
        self.thread.start()

    @property
    def running(self) -> bool:
        """Until its figures are saved, which is a little after its status is known."""
        return self.thread.is_alive()

    def _execute(self, store: Store) -> None:
        try:
            benchmark.execute(
                store,
                self.run,
                list(self._players.values()),
                watcher=self,
                stop=self.stop,
                fail_fast=self.run.params["fail_fast"],
                together=self.arena,
            )
        except ArcadeError as error:
            self._error = str(error)
        except Exception as error:
            traceback.print_exc()
            self._error = f"{type(error).__name__}: see the server's output"

    def stage(self, name: str, total: int = 0) -> None:
        with self._lock:
            self._stage, self._done, self._total = name, 0, total

    def advanced(self, pieces: int = 1) -> None:
        with self._lock:
            self._done += pieces

    def planned(self, fixtures: Sequence[Fixture]) -> None:
        """Fixes the cards' order, whichever player moves first."""
        self._cards = dict.fromkeys(map(self._place, fixtures))

    def _place(self, fixture: Fixture) -> frozenset[str]:
        """An arena has a card for each player or pairing, and any other run one in all."""
        labels = fixture.players if self.arena else ()
        return frozenset(label for label in labels if not label.startswith(PANEL_PREFIX))

    def started(self, fixture: Fixture, match: Match) -> None:
        self._show(fixture, match, None)

    def moved(self, fixture: Fixture, match: Match, move: Move) -> None:
        if before := self._cards[self._place(fixture)]:
            self._hold(before.made, 1)
        self._show(fixture, match, move)
        if match.over:
            self._hold(monotonic(), _PAUSE_AT_END)

    def _show(self, fixture: Fixture, match: Match, move: Move | None) -> None:
        card = _Card(match.id, fixture.players, views.Scene.of(match), move, monotonic())
        self._cards[self._place(fixture)] = card

    def _hold(self, since: float, moves: int) -> None:
        """Keeps an arena's pace, but only for an audience."""
        now = monotonic()
        if self.arena and self.pace_ms and now - self._polled < _WATCHED_SECONDS:
            self.stop.sleep(min(since + moves * self.pace_ms / 1000 - now, _WATCHED_SECONDS))

    def live(self) -> Json:
        self._polled = monotonic()
        running = self.running
        with self._lock:
            stage = {"stage": self._stage, "done": self._done, "total": self._total}
        return {
            **progress(self.run),
            **stage,
            "status": "running" if running else self.run.status,
            "pace_ms": self.pace_ms if self.arena else None,
            "error": self._error,
            "loading": [label for label, player in self._players.items() if player.loading],
            "cards": [self._card(card) for card in self._cards.copy().values() if card],
        }

    def _card(self, card: _Card) -> Json:
        turn = card.scene.turn
        return {
            "episode_id": card.episode_id,
            "game": turn.game.id,
            "players": card.labels,
            "seed": turn.seed,
            **card.scene.board(renderer_url(turn.game) is None),
            **card.scene.ending(),
            "last": card.move and self._last(card.move, card.scene),
        }

    def _last(self, move: Move, after: views.Scene) -> Json:
        (player,) = seat([move.player], self._players)
        answer = views.with_answer(move, player, after).answer
        return {
            "player": move.player,
            "action": move.action,
            "probabilities": answer and answer.to_json()["probabilities"],
            "ms": answer and answer.ms,
        }
