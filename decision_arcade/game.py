"""The game contract. Built-in games use nothing that a plug-in cannot."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from decision_arcade.errors import InputError
from decision_arcade.luck import Luck

State = TypeVar("State")
Json = dict[str, Any]
Control = Literal["raw", "hinted", "assisted"]
Tapes = Mapping[str, Sequence[int]]

CONTROLS: tuple[Control, ...] = ("raw", "hinted", "assisted")
DEFAULT_CONTROL: Control = "hinted"


class Option(NamedTuple):
    key: str
    text: str


class Question(NamedTuple):
    """All that a model is told."""

    state: str
    instructions: str
    options: tuple[Option, ...]

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(option.key for option in self.options)

    @property
    def criteria(self) -> dict[str, str]:
        """The options as the model packages take them."""
        return dict(self.options)

    def to_json(self) -> Json:
        options = [option._asdict() for option in self.options]
        return {"state": self.state, "instructions": self.instructions, "options": options}

    @classmethod
    def from_json(cls, data: Json) -> "Question":
        options = tuple(Option(option["key"], option["text"]) for option in data["options"])
        return cls(data["state"], data["instructions"], options)


class Outcome(NamedTuple):
    """How a game stands. A finished two-seat game scores 1, 0.5 or 0 for each seat."""

    scores: tuple[float, ...]
    over: bool = False
    reason: str | None = None
    censored: bool = False


class Game(ABC, Generic[State]):
    """Rules and wording, as pure functions of an immutable state.

    A subclass needs `id` and the abstract methods. `greedy` and `values` add its two reference
    players, and the rest has working defaults. Its docstring is its manual. Methods are called
    from several threads at once.
    """

    id: ClassVar[str]
    version: ClassVar[int] = 1
    """Raised by any change to rules or wording; results of two versions are never pooled."""
    title: ClassVar[str] = ""
    menu_order: ClassVar[int] = 100
    seats: ClassVar[int] = 1
    seat_names: ClassVar[tuple[str, str]] = ("white", "black")
    max_steps: ClassVar[int] = 10_000
    """Where the match loop stops a game. `--max-plies` replaces it in two-seat games."""
    distinct_seeds: ClassVar[int | None] = None
    """Set where seeds this far apart give the same game, so that none is counted twice."""
    score_range: ClassVar[tuple[float | None, float | None]] = (None, None)
    """The lowest and highest possible score of a solo game, where known. Intervals use it."""
    log_scores: ClassVar[bool] = False
    """Whether points compare log(1 + score), for scores that span orders of magnitude."""
    no_points: ClassVar[Mapping[Control, str]] = MappingProxyType({})
    """Each control whose guard plays the game alone, with the reason that tables give."""
    columns: ClassVar[Mapping[str, str]] = MappingProxyType({})
    """What each key of `stats` means, for table headings."""
    blunder: ClassVar[float] = 0.5
    """The loss against the best option, on the oracle's scale, from which a choice is a blunder."""
    oracle_sees_more: ClassVar[bool] = False
    """Whether the oracle reads what the question hides: it then wears "extended state"."""
    hidden_hands: ClassVar[bool] = False
    """Whether a seat's question or action holds what the other seat must not see."""
    tick_seconds: ClassVar[float | None] = None
    """Set, with `idle_action`, by a game whose world can move on while a player thinks."""
    idle_action: ClassVar[str] = ""
    record_format: ClassVar[str | None] = None
    """The file suffix of `record`, for a game with a notation of its own."""

    @abstractmethod
    def reset(self, seed: int) -> State:
        """The opening state. It keeps the seed if later steps draw from `luck`."""

    @abstractmethod
    def observe(self, state: State, control: Control) -> Question:
        """The question for the seat to move, options in the game's own order."""

    @abstractmethod
    def step(self, state: State, action: str) -> State:
        """The next state. `action` is a key that some control offers: the match loop checks."""

    @abstractmethod
    def outcome(self, state: State) -> Outcome:
        """The scores so far, and whether and why the game is over."""

    def public(self, state: State) -> Json:
        """What a renderer may draw. It holds nothing that is hidden from any seat."""
        return {}

    def luck(self, seed: int) -> Luck:
        return Luck(self.id, seed)

    def offered(self, state: State, control: Control) -> tuple[str, ...]:
        """The keys of `observe`, in its order. Override it to spare baselines the wording."""
        return self.observe(state, control).keys

    def all_keys(self, control: Control) -> Sequence[str] | None:
        """Every key that can ever be offered, which gives each a fixed number in Gymnasium."""
        return None

    def to_move(self, state: State) -> int:
        return 0

    def at_cap(self, state: State) -> Outcome:
        """The verdict on a game stopped at `max_steps`: its score so far, or a draw."""
        scores = self.outcome(state).scores if self.seats == 1 else (0.5, 0.5)
        return Outcome(scores, over=True, reason="step cap", censored=True)

    def stats(self, state: State) -> Mapping[str, float | str | Sequence[float]]:
        """The game's own figures at its end, by the keys of `columns`; a sequence is by seat."""
        return {}

    def identity(self, state: State) -> str:
        """Text that two states share only when they are equal. Checksums hash it."""
        return repr(state)

    def phase(self, state: State) -> str | None:
        """The part of the game that exams file this position under, such as "opening"."""
        return None

    def greedy(self, state: State, keys: Sequence[str]) -> str:
        """A plain one-move rule's choice among `keys`."""
        raise NotImplementedError

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        """The oracle's value of each key for the seat to move, in 0..1.

        It does fixed work, sees no future luck, and uses one scale for all positions. The player
        `oracle` takes the first key with the highest value.
        """
        raise NotImplementedError

    def oracle_id(self) -> str:
        """Changes whenever `values` does; stored grades and reference games are kept by it."""
        return f"{self.id}-v{self.version}"

    def oracle_unavailable(self) -> str | None:
        """Why `values` cannot be called on this machine, and the fix."""
        return None if self.defines("values") else f"{self.id} has no oracle"

    def position(self, state: State) -> str | None:
        """The state as `from_position` reads it."""
        return None

    def from_position(self, text: str, seed: int) -> State:
        """The state that a user typed. Raises `InputError` with the cause."""
        raise InputError(f"{self.id} takes no --position: use --seed and --moves")

    def from_tapes(self, seed: int, tapes: Tapes) -> State:
        """An opening state whose luck is written out. Raises `InputError` naming a bad tape."""
        raise InputError(f"{self.id} takes no written tapes")

    def record(self, state: State, outcome: Outcome, players: Sequence[str]) -> str:
        """The game that led to `state`, as a file of `record_format`."""
        raise NotImplementedError

    def defines(self, method: str) -> bool:
        """Whether this game has its own version of an optional method."""
        return getattr(type(self), method) is not getattr(Game, method)


AnyGame = Game[Any]
