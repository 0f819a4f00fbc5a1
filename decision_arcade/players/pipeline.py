"""What lies between a game and any backend: its turn in the queue, heats, the check, the clock."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from decision_arcade.backends.base import Backend
from decision_arcade.errors import BackendError
from decision_arcade.game import AnyGame, Json, Question
from decision_arcade.players import heats
from decision_arcade.players.base import Model
from decision_arcade.players.check import checked
from decision_arcade.players.roster import About
from decision_arcade.turn import Answer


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

    def ask(self, question: Question) -> Answer:
        if len(question.options) == 1:
            return Answer(question.keys[0], {question.keys[0]: 1.0})
        backend = self.backend
        waited = 0.0

        def call(group: Question) -> Answer:
            nonlocal waited
            reply = backend.reply(group)
            waited += reply.waited
            self._note(reply.detail.get("model"))
            return checked(reply, group.keys, backend.gives_probabilities)

        with _as_backend_error(), backend.session():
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
        if self._reported:
            described.update(reported_models=[*self._reported], model_changed=self.model_changed)
        return described
