"""A game that is played one request at a time."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from http import HTTPStatus

from decision_arcade.episode import HUMAN, WAITING_CLOCK
from decision_arcade.errors import BackendError, InputError
from decision_arcade.game import AnyGame, Json, Question
from decision_arcade.match import Match, Move
from decision_arcade.measure.skill import Grade, skill
from decision_arcade.players.base import AnyPlayer, Model
from decision_arcade.store import episodes, traces
from decision_arcade.store.database import Store
from decision_arcade.turn import Answer
from decision_arcade.web import views
from decision_arcade.web.messages import HttpError, Response
from decision_arcade.web.pages import renderer_url

_PATIENCE_SECONDS = 0.05
_turn = threading.Lock()


@contextmanager
def _in_turn() -> Iterator[None]:
    """Lets steps that only compute run one at a time, but holds none up for long.

    SQLite gives up the interpreter at every call. Among many running threads it then waits for it
    again each time, while the other games that have ended wait for the store.
    """
    mine = _turn.acquire(timeout=_PATIENCE_SECONDS)
    try:
        yield
    finally:
        if mine:
            _turn.release()


class Person(Model):
    """A seat whose answer came in the request."""

    def __init__(self) -> None:
        super().__init__(HUMAN, HUMAN)
        self.next_answer = Answer(None)

    def fingerprint(self, game: AnyGame | None = None) -> str:
        return HUMAN

    def ask(self, question: Question) -> Answer:
        return self.next_answer


class LiveGame:
    """Steps take turns. `snapshot` and `candidates` never wait for a model that is thinking."""

    def __init__(self, store: Store, match: Match, players: Sequence[AnyPlayer]) -> None:
        self.id = match.id
        self.game = match.game
        self._store = store
        self._match = match
        self._players = players
        self._labels = tuple(player.label for player in players)
        self._fingerprints = [""] * len(players)
        self._grade_sums = [Grade(0, 0, 0, 0)] * len(players)
        self._skill: list[float | None] = [None] * len(players)
        self._unwritten: list[traces.Trace] = []
        self._saved = False
        self._with_text = renderer_url(self.game) is None
        self._lock = threading.Lock()
        self._settle()

    def _is_secret(self, seat: int) -> bool:
        """Whether a person at the table must not see what this seat sees."""
        at_stake = self.game.hidden_hands and not self._match.over
        return at_stake and HUMAN in self._labels and self._labels[seat] != HUMAN

    def _may_see_question(self, scene: views.Scene) -> bool:
        return not (scene.over or self._is_secret(scene.turn.seat))

    def candidates(self) -> Json:
        scene = self._scene
        turn = scene.turn
        nothing: Json = {"state": None, "instructions": None, "options": []}
        return {
            "step": turn.step,
            "seat": turn.seat,
            "player": self._labels[turn.seat],
            **(turn.question().to_json() if self._may_see_question(scene) else nothing),
        }

    def record(self) -> Response:
        if any(map(self._is_secret, range(len(self._players)))):
            raise HttpError(HTTPStatus.CONFLICT, "the record is hidden until the game is over")
        return self._scene.record(self._labels, self.id)

    def step(self, action: str | None, ms: float, expected: int | None, graded: bool) -> Json:
        only_computes = all(player.baseline for player in self._players)
        with self._lock, _in_turn() if only_computes else nullcontext():
            match = self._match
            if match.over:
                raise HttpError(HTTPStatus.CONFLICT, "the game is over")
            if expected not in (None, len(match.actions)):
                message = f"the game is at step {len(match.actions)}, not {expected}"
                raise HttpError(HTTPStatus.CONFLICT, message)
            player = self._players[match.seat]
            self._take_action(player, action, ms)
            move = self._move(player)
            try:
                choice = move.answer.choice if move.answer else move.action
                marks = views.mark(move, choice) if graded else None
                self._note(move, marks, player)
            finally:
                self._settle()
            return {**self.snapshot, "move": self._shown(move, marks, player)}

    def _take_action(self, player: AnyPlayer, action: str | None, ms: float) -> None:
        keys = self._match.keys
        if not isinstance(player, Person):
            if action is not None:
                raise InputError(f"{player.label} is to move: only the seat human takes an action")
            return
        ticking = self._match.conditions.clock != WAITING_CLOCK
        idles = ticking and action == self.game.idle_action
        if not (action in keys or idles or (action is None and len(keys) == 1)):
            wrong = "an action is needed" if action is None else f"{action!r} is not on offer"
            raise InputError(f"{wrong}: {', '.join(keys)}")
        player.next_answer = Answer(action, ms=ms)

    def _move(self, player: AnyPlayer) -> Move:
        if failure := self._identify(self._match.seat):
            return Move(self._match.turn(), player.label, None, error=failure)
        return self._match.step(player)

    def _identify(self, seat: int) -> str | None:
        """Takes a seat's fingerprint at its first move, as that may load a model."""
        player = self._players[seat]
        try:
            self._fingerprints[seat] = self._fingerprints[seat] or player.fingerprint(self.game)
        except BackendError as error:
            self._match.fail(seat, f"{player.label}: {error}")
            return str(error)
        return None

    def _note(self, move: Move, marks: views.Marks | None, player: AnyPlayer) -> None:
        if marks:
            seat = move.turn.seat
            pairs = zip(self._grade_sums[seat], marks.grade, strict=True)
            self._grade_sums[seat] = Grade(*map(sum, pairs))
            self._skill[seat] = skill([[self._grade_sums[seat]]]).value
        if move.question is not None and not isinstance(player, Person):
            trace = traces.Trace.of(self.id, move)
            if marks:
                trace = trace._replace(loss=marks.grade.loss, blunder=marks.blunder)
            self._unwritten.append(trace)

    def _settle(self) -> None:
        """Saves what may be saved, and publishes the state for readers."""
        match = self._match
        secret = [self._is_secret(seat) for seat in range(len(self._players))]
        try:
            if not any(secret):
                self.write_traces()
            if match.over:
                self._save()
        finally:
            self._scene = views.Scene.of(match)
            self.snapshot = self._snapshot(secret)

    def _save(self) -> None:
        if self._match.error is None:
            for seat in range(len(self._players)):
                self._identify(seat)
        episodes.add(self._store, self._match.episode(self._labels, self._fingerprints))
        self._saved = True

    def write_traces(self) -> None:
        waiting, self._unwritten = self._unwritten, []
        traces.add(self._store, waiting)

    def _snapshot(self, secret: list[bool]) -> Json:
        match, open_to_view = self._match, self._may_see_question(self._scene)
        return {
            "game_id": self.id,
            **({"match_id": self.id} if self.game.seats == 2 else {}),
            "game": self.game.id,
            "players": self._labels,
            "seed": match.seed,
            "control": match.conditions.control,
            "clock": match.conditions.clock,
            "keys": match.keys if open_to_view else (),
            **self._scene.board(self._with_text and open_to_view),
            "skill": [None if hide else at for hide, at in zip(secret, self._skill, strict=True)],
            **self._scene.ending(),
            "censored": match.outcome.censored,
            "saved": self._saved,
        }

    def _shown(self, move: Move, marks: views.Marks | None, player: AnyPlayer) -> Json:
        if self._is_secret(move.turn.seat):
            return views.hidden(move)
        if marks and marks.grade.loss and self._scene.guards_answer:
            # After a miss the same question may come again, so only the miss's value is told.
            told = {key: value for key, value in marks.values.items() if key == move.action}
            marks = marks._replace(values=told)
        return views.played(views.with_answer(move, player, self._scene), marks)
