"""One decision: the turn that a player faces, and the answer that it gives."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from decision_arcade.errors import breach
from decision_arcade.game import AnyGame, Control, Json, Question
from decision_arcade.luck import Luck

T = TypeVar("T")


class Turn(NamedTuple):
    """A position with its offered keys. Baselines read it whole; a model gets only `question()`."""

    game: AnyGame
    state: Any
    control: Control
    seed: int
    step: int
    keys: tuple[str, ...]
    order: int = 0
    """Which shuffle to use, for asking one position several ways."""

    @property
    def luck(self) -> Luck:
        return self.game.luck(self.seed)

    @property
    def seat(self) -> int:
        return self.game.to_move(self.state)

    def _shuffled(self, items: Iterable[T]) -> list[T]:
        return self.luck.shuffled(items, f"options:{self.order}", self.step)

    def shuffled_keys(self) -> list[str]:
        """The keys in the order of `question()`, without the cost of its text."""
        return self._shuffled(self.keys)

    def question(self) -> Question:
        """The question exactly as a model is sent it."""
        state, instructions, options = self.game.observe(self.state, self.control)
        return Question(state, instructions, tuple(self._shuffled(options)))

    def values(self) -> dict[str, float]:
        """The oracle's, checked, and as Python's own numbers."""
        given = self.game.values(self.state, self.keys)
        for key in self.keys:
            if not 0 <= given.get(key, -1) <= 1:
                raise breach(self.game.id, f"values {key!r} at {given.get(key)}, outside 0..1")
        return {key: float(given[key]) for key in self.keys}


class Answer(NamedTuple):
    """A checked reply. `choice` is an offered key, or None with the reason in `invalid`."""

    choice: str | None
    probabilities: Mapping[str, float] | None = None
    """For every offered key and summing to 1, or None."""
    invalid: str | None = None
    ms: float | None = None
    """The model's time for the whole decision, without queueing and loading."""
    cached: bool = False
    detail: Mapping[str, Any] = {}
    """JSON for the trace, such as `heats` or the `model` that a server reported."""

    def to_json(self) -> Json:
        probabilities = None if self.probabilities is None else dict(self.probabilities)
        return {**self._asdict(), "probabilities": probabilities, "detail": dict(self.detail)}
