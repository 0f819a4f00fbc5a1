"""What an exam asks: positions with known values, in groups that are independent of each other."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from math import factorial
from typing import Any, NamedTuple

from decision_arcade.game import AnyGame, Control, Json
from decision_arcade.measure.sequential import Bounds
from decision_arcade.measure.skill import Grade, grade
from decision_arcade.turn import Turn

EXAM_SEEDS = range(10**9, 2 * 10**9)
"""Users' seeds lie below these, and training's above."""


def text_hash(text: str) -> int:
    return int.from_bytes(sha256(text.encode()).digest()[:8])


def position_id(game: AnyGame, state: Any) -> int:
    """Equal for positions that read the same, under whichever control they are met."""
    return text_hash(game.observe(state, "raw").state)


def is_reserved(game: AnyGame, state: Any) -> bool:
    """Whether a position lies in the fixed half that exams draw from, and training must not."""
    return position_id(game, state) % 2 == 0


class Position(NamedTuple):
    """`seed` and `step` fix its shuffle; with `text`, or else `moves`, they let `ask` show it."""

    id: int
    state: Any
    seed: int
    step: int
    values: Mapping[str, float]
    """Of each key on offer, in the game's order."""
    phase: str | None
    text: str | None = None
    moves: Sequence[str] = ()
    """The game that it came from, of which the first `step` moves lead to it."""
    weight: float = 1.0
    """How much it counts in skill, at most 1."""

    def graded(self, choice: str | None) -> Grade:
        """The grade of a choice, times the position's weight."""
        plain = grade(self.values, choice)
        return plain if self.weight == 1 else Grade(*(self.weight * each for each in plain))

    @property
    def span(self) -> float:
        return self.graded(None).loss

    @property
    def stake(self) -> float:
        graded = self.graded(None)
        return graded.best - graded.mean


Group = Sequence[Position]


class _ValuedTurn(Turn):
    """Spares `oracle` and `noisy:P` the search, and lets them sit a suite that ships its values."""

    known: Mapping[str, float]

    def values(self) -> dict[str, float]:
        return dict(self.known)


class Suite(ABC):
    """A source of positions. Whole groups are drawn, since their members may be related."""

    game: AnyGame
    control: Control
    name: str
    """What reports call it: a game's id or a file's name."""
    id: str
    """Equal only for suites of the same positions and values."""
    file: str | None = None
    notes: Sequence[str] = ()

    @abstractmethod
    def groups(self, seed: int = 0) -> Iterator[Group]:
        """Groups in an order drawn from `seed`, so that any first few are a fair sample."""

    @abstractmethod
    def bounds(self) -> Bounds:
        """The most that one group, at its `weight`, can move a comparison."""

    @abstractmethod
    def locate(self, position: Position) -> Json:
        """How a user finds the position again: `{command, line}`, one of them null."""

    def params(self) -> Json:
        """What a run records, so that the suite can be opened again."""
        return {"file": self.file, "control": None if self.file else self.control}

    def games(self) -> list[AnyGame]:
        """The games whose versions a run records."""
        return [] if self.file else [self.game]

    def size(self) -> int | None:
        """How many positions there are, where that is known without drawing them all."""
        return None

    def weight(self, group: Group) -> float:
        """A further weight on a whole group, in a comparison only."""
        return 1.0

    def turn(self, position: Position, order: int = 0, salt: int = 0) -> Turn:
        """A `salt` gives the turn other luck, and leaves the position as it is."""
        seed, keys = position.seed + salt * EXAM_SEEDS.stop, tuple(position.values)
        plain = Turn(self.game, position.state, self.control, seed, position.step, keys)
        turn = _ValuedTurn(
            *(next(itertools.islice(_reshuffled(plain), order, None)) if order else plain)
        )
        turn.known = position.values
        return turn


def _reshuffled(turn: Turn) -> Iterator[Turn]:
    """The turn in one shuffle after another, repeating none until all have been used."""
    used: set[tuple[str, ...]] = set()
    for order in itertools.count():
        again = turn._replace(order=order)
        if (shown := tuple(again.shuffled_keys())) not in used:
            yield again
            used.add(shown)
            if len(used) == factorial(len(shown)):
                used.clear()


def bounds_of(groups: Iterable[tuple[float, Group]]) -> Bounds:
    """The exact bounds of weighted groups that are all known in advance."""
    spans, stakes = [], []
    for weight, group in groups:
        spans.append(weight * sum(position.span for position in group))
        stakes.append(weight * sum(position.stake for position in group))
    return Bounds(max(spans), min(stakes), max(stakes))


def checksum(positions: Iterable[Position]) -> str:
    """Equal for exams that asked the same positions in the same order, on any machine."""
    return f"{text_hash(repr([(each.id, *each.values) for each in positions])):016x}"


def covering(groups: Iterable[Group], count: int) -> Iterator[Group]:
    """Whole groups until `count` positions are reached, drawing none beyond."""
    for group in groups:
        yield group
        if (count := count - len(group)) <= 0:
            return


def first_positions(groups: Iterable[Group], count: int) -> Iterator[Group]:
    """As `covering`, with the last group cut to make `count` exactly."""
    for group in covering(groups, count):
        yield group[:count]
        count -= len(group)
