"""What lies between a game and any backend: the cache, the queue, heats, the check, the clock."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from time import perf_counter
from typing import Self

from decision_arcade.backends.base import Backend
from decision_arcade.backends.fast import runtime
from decision_arcade.backends.fast.paths import BATCH_QUESTIONS, EXACT, ComputePath
from decision_arcade.backends.local import LocalBackend
from decision_arcade.errors import BackendError
from decision_arcade.game import AnyGame, Json, Question
from decision_arcade.players import cache, heats
from decision_arcade.players.base import Model
from decision_arcade.players.check import checked
from decision_arcade.players.roster import About
from decision_arcade.players.shortcuts import Calibrate, Shortcuts, Workload, choose_path
from decision_arcade.turn import Answer

_ONE_GAME = Workload(decisions=30)


@contextmanager
def _as_backend_error() -> Iterator[None]:
    """Whatever a package or a user's code raises is a failure of that model, not of the run."""
    try:
        yield
    except BackendError:
        raise
    except (Exception, SystemExit) as error:
        raise BackendError(f"{type(error).__name__}: {error}") from error


class BackedModel(Model):
    """A label on a backend, which other labels may share."""

    def __init__(self, label: str, spec: str, backend: Backend, about: About) -> None:
        super().__init__(label, spec)
        self.backend = backend
        self.about = about
        self.concurrency = backend.concurrency
        self.served = backend.served
        self._reported: dict[str, None] = {}
        # A model in memory is its owner's, who may train it between two questions.
        local = backend if isinstance(backend, LocalBackend) else None
        self._local = local if local and local.checkpoint and local.deterministic else None
        self._answerer: Backend | runtime.OneAtATime = backend
        self.shortcuts = Shortcuts()
        self.path: ComputePath | None = None if self._local else EXACT
        """None until it is chosen, at the latest by the first question. Then it is kept."""

    def restrict(self, allowed: Shortcuts) -> None:
        """Gives up the shortcuts that are not allowed."""
        own = self.shortcuts
        self.shortcuts = Shortcuts(own.fast and allowed.fast, own.cache and allowed.cache)
        if not allowed.fast:
            self.take(EXACT)

    def take(self, path: ComputePath) -> None:
        local = self._local
        self._answerer = runtime.on_path(local, path) if local and path != EXACT else self.backend
        self.path = path
        self.concurrency = BATCH_QUESTIONS if path.batched else self.backend.concurrency

    def choose_path(self, work: Workload, calibrate: Calibrate | None = None) -> ComputePath:
        """Without `calibrate`, only what an earlier calibration found is considered."""
        if self._local and not self.path:
            with _as_backend_error():
                self.take(choose_path(self._local, work, calibrate))
        return self.path or EXACT

    def uncached(self) -> Self:
        with suppress(BackendError):  # The twin will raise it when it is asked.
            self.choose_path(_ONE_GAME._replace(alone=True))
        twin = copy(self)
        twin.restrict(Shortcuts(cache=False))
        return twin

    def ask(self, question: Question) -> Answer:
        if len(question.options) == 1:
            return Answer(question.keys[0], {question.keys[0]: 1.0})
        path = self.choose_path(_ONE_GAME)
        with _as_backend_error():
            if not (self._local and self.shortcuts.cache):
                return self._decide(question)
            key = cache.key(f"{self._local.signature()} {path.name} {path.margin}", question)
            answer = cache.get(key) or self._decide(question)
            if not (answer.cached or answer.invalid):
                cache.put(key, answer)
        return answer

    def _decide(self, question: Question) -> Answer:
        backend = self._answerer
        waited = 0.0

        def call(group: Question) -> Answer:
            nonlocal waited
            reply = backend.reply(group)
            waited += reply.waited
            self._note(reply.detail.get("model"))
            return checked(reply, group.keys, self.backend.gives_probabilities)

        with backend.session():
            started = perf_counter()
            answer = heats.decide(question, backend.misfit, call)
            seconds = perf_counter() - started - waited
        return answer._replace(ms=round(seconds * 1000, 3))

    def fingerprint(self, game: AnyGame | None = None) -> str:
        with _as_backend_error():
            found = self.backend.fingerprint()
        self._note(self.backend.reported_model)
        return found

    def _note(self, reported_model: str | None) -> None:
        if reported_model:
            self._reported[reported_model] = None

    def unavailable(self, game: AnyGame | None = None) -> str | None:
        return self.backend.unavailable()

    def load(self) -> None:
        with _as_backend_error():
            self.backend.load()

    @property
    def loading(self) -> bool:
        return self.backend.loading

    @property
    def model_changed(self) -> bool:
        """Whether a server has answered this player under more than one name."""
        return len(self._reported) > 1

    def badges(self, game: AnyGame | None = None) -> tuple[str, ...]:
        return self.about.badges + (("model changed",) if self.model_changed else ())

    def describe(self) -> Json:
        described = {**super().describe(), **self.backend.describe()}
        if self._local and self.path:
            described.update(path=self.path._asdict(), cache=self.shortcuts.cache)
        if self._reported:
            described.update(reported_models=[*self._reported], model_changed=self.model_changed)
        return described
