"""What a run learns from."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from decision_arcade.game import Question
from decision_arcade.training.folder import Folder
from decision_arcade.training.recipe import Progress

if TYPE_CHECKING:  # It imports torch, which a refusal of bad input should not wait for.
    from decision_arcade.training.learner import Learner


class Lesson(NamedTuple):
    """A question that fits the model, with a number for each option in the last two fields."""

    question: Question
    state_ids: Sequence[int]
    target: Sequence[float]
    regret: Sequence[float]
    """What each option loses against the best, in blunders; zeros where no oracle says."""


class Material(ABC):
    """Making one checks it, and raises `InputError` before any weights are loaded."""

    row_limit: int | None
    """Training ends after learning from this many rows."""
    notes: list[str]

    @abstractmethod
    def sources(self) -> dict[str, str]:
        """A hash or version of each thing that it is made from."""

    @abstractmethod
    def sample(self) -> list[Question]:
        """Text for a new tokenizer to learn from. None of it is held out."""

    @abstractmethod
    def begin(self, learner: "Learner") -> None:
        """Raises `InputError` if the model cannot read it."""

    def restore(self, folder: Folder, progress: Progress) -> None:  # noqa: B027
        """Reads back what `refresh` kept."""

    def refresh(self, folder: Folder, progress: Progress, done: float) -> None:  # noqa: B027
        """Adds lessons if any are due, in a run that is `done` of the way through."""

    @abstractmethod
    def draw(self, count: int, draws: Random) -> list[Lesson]:
        """The next lessons to learn from."""

    def finish(self) -> None:  # noqa: B027
        """Does what is left to do to the model after its last update."""
