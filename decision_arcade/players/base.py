"""The player contract."""

from abc import ABC, abstractmethod
from typing import Self

from decision_arcade.game import AnyGame, Json, Question
from decision_arcade.turn import Answer, Turn


class Player(ABC):
    """Something that takes a seat. Making one is cheap, and several threads may share it."""

    baseline = False
    served = False
    """Whether a server answers for it."""
    concurrency = 1
    """How many decisions are worth asking for at once."""

    def __init__(self, label: str, spec: str) -> None:
        self.label = label
        self.spec = spec
        """Makes this player again, in another process or a later run. It holds no secret."""

    @abstractmethod
    def fingerprint(self, game: AnyGame | None = None) -> str:
        """What this player is, whatever its label. It may `load`."""

    def unavailable(self, game: AnyGame | None = None) -> str | None:
        """Why this player cannot play, and the fix. It is quick and loads no weights."""
        return None

    def load(self) -> None:  # noqa: B027 - most players have nothing to load
        """Returns once the player can answer without delay. Raises `BackendError`."""

    @property
    def loading(self) -> bool:
        return False

    def badges(self, game: AnyGame | None = None) -> tuple[str, ...]:
        """What every table says beside the label, such as "extended state"."""
        return ()

    def uncached(self) -> Self:
        """This player, taking its real time over every answer."""
        return self

    def describe(self) -> Json:
        """What a reader needs to repeat a run, such as revision and precision. No secret."""
        return {"spec": self.spec}


class Baseline(Player):
    """A reference player. It reads the state, so it needs no text and leaves no trace."""

    baseline = True

    @abstractmethod
    def choose(self, turn: Turn) -> str:
        """One of `turn.keys`."""

    def probabilities(self, turn: Turn, choice: str) -> dict[str, float]:
        """The chance that `choose` had of giving each key, where it gave `choice`."""
        return {key: float(key == choice) for key in turn.keys}

    def answer(self, turn: Turn) -> Answer:
        """The choice in the form that a model gives it."""
        choice = self.choose(turn)
        return Answer(choice, self.probabilities(turn, choice))


class Model(Player):
    """A player that gets the question, never the state."""

    @abstractmethod
    def ask(self, question: Question) -> Answer:
        """Loads on first use. A bad reply is an invalid `Answer`; a failure is `BackendError`."""


AnyPlayer = Baseline | Model
