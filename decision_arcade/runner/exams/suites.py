"""A game's exam positions: drawn as far as they are needed, and kept on disk."""

import os
import pickle
import secrets
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar, cast

from decision_arcade import catalog, settings
from decision_arcade.episode import Conditions
from decision_arcade.errors import InputError
from decision_arcade.game import DEFAULT_CONTROL, AnyGame, Control, Json
from decision_arcade.luck import Luck
from decision_arcade.measure.sequential import Bounds
from decision_arcade.runner.exams import drawing, shipped
from decision_arcade.runner.exams.positions import (
    EXAM_SEEDS,
    Group,
    Position,
    Suite,
    bounds_of,
    is_reserved,
    text_hash,
)

T = TypeVar("T")

RECIPE = 2
"""Raised by any change to how positions are drawn."""
POOL_GAMES = 1400
"""Seeds shuffle this many games before any more are drawn, so they share one cache."""


class _GameSuite(Suite):
    def __init__(self, game: AnyGame, control: Control, oracle_id: str) -> None:
        self.game, self.control, self.name = game, control, game.id
        self.id = f"{game.id}|{game.version}|{control}|{oracle_id}|{RECIPE}"

    def locate(self, position: Position) -> Json:
        words = ["arcade", "ask", "--game", self.game.id, "--control", self.control]
        words += ["--seed", str(position.seed)]
        if position.text is not None:
            words.append(f"--position={position.text}")
        elif position.step:
            words += ["--moves", *position.moves[: position.step]]
        return {"command": shlex.join(words), "line": None}

    def _check_not_empty(self, found: int) -> None:
        if not found:
            raise InputError(
                f"{self.game.id} has no position with anything at stake under {self.control}: its "
                "oracle values all options within a tenth of a blunder of each other"
            )


class ShippedSuite(_GameSuite):
    """Positions and values that come with the package, for an oracle that may be absent."""

    def __init__(self, game: AnyGame, control: Control, data: shipped.Shipment) -> None:
        super().__init__(game, control, data.oracle_id)
        self._games = data.games

    def groups(self, seed: int = 0) -> Iterator[Group]:
        for records in Luck("suite", seed).shuffled(self._games, "games"):
            if group := shipped.positions(self.game, self.control, records):
                yield group

    def bounds(self) -> Bounds:
        return Bounds(drawing.PER_GAME, 0, drawing.PER_GAME)


class DrawnSuite(_GameSuite):
    """A few positions from each of many games, or all the reserved ones of a small game."""

    def __init__(self, game: AnyGame, control: Control) -> None:
        super().__init__(game, control, game.oracle_id())
        # An author who edits a game rarely raises its version first, and pickles name modules.
        key = text_hash(f"{self.id}|{catalog.source_hash(game)}|{type(game).__module__}")
        self._folder = settings.home() / "suites" / f"{game.id}-{control}-{key:016x}"
        self._loaded: dict[str, Any] = {}

    @cached_property
    def _census(self) -> Sequence[Position] | None:
        if not self._kept("small", partial(drawing.is_small, self.game, self.control)):
            return None
        positions = self._kept("census", partial(drawing.census, self.game, self.control))
        self._check_not_empty(len(positions))
        if not is_reserved(self.game, positions[0].state):
            self.notes = [f"{self.name} has too few state texts to keep any out of training"]
        return positions

    def size(self) -> int | None:
        return len(self._census) if self._census else None

    def groups(self, seed: int = 0) -> Iterator[Group]:
        luck = Luck("suite", seed)
        if self._census:
            # A shuffle of the whole population draws each position independently of its game.
            return ([position] for position in luck.shuffled(self._census, "positions"))
        return self._sampled(luck)

    def _sampled(self, luck: Luck) -> Iterator[Group]:
        met: set[int] = set()
        fruitless = 0
        for start in count(0, POOL_GAMES):
            for index in luck.shuffled(range(start, start + POOL_GAMES), "games", start):
                name = str(EXAM_SEEDS[index])
                drawn = self._kept(name, partial(drawing.sample, self.game, self.control, index))
                new = {position.id: position for position in drawn if position.id not in met}
                met.update(new)
                fruitless = 0 if new else fruitless + 1
                if new:
                    yield list(new.values())
                elif fruitless == drawing.FRUITLESS_GAMES:
                    self._check_not_empty(len(met))
                    return

    def bounds(self) -> Bounds:
        if self._census:
            return bounds_of((1, [position]) for position in self._census)
        return Bounds(drawing.PER_GAME, 0, drawing.PER_GAME)

    def _kept(self, name: str, make: Callable[[], T]) -> T:
        if name not in self._loaded:
            file = self._folder / f"{name}.pickle"
            try:
                self._loaded[name] = pickle.loads(file.read_bytes())
            except Exception:  # Missing, cut short or outdated: unpickling can raise anything.
                self._loaded[name] = make()
                _keep(file, self._loaded[name])
        return cast(T, self._loaded[name])


def _keep(file: Path, value: object) -> None:
    """Whole or not at all. A full disk, or a state that does not pickle, costs only time."""
    draft = file.with_suffix(f".{secrets.token_hex(4)}.draft")
    with suppress(OSError, pickle.PicklingError, TypeError, AttributeError):
        data = pickle.dumps(value)
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        os.replace(draft, file)


def unavailable(game: AnyGame) -> str | None:
    """Why a game has no exam on this machine."""
    return None if shipped.file_of(game).is_file() else game.oracle_unavailable()


def game_suite(game: AnyGame, control: Control = DEFAULT_CONTROL) -> Suite:
    """Making one draws nothing yet. Raises `InputError` for a game that has no oracle."""
    control = Conditions.of(game, control).control
    if reason := unavailable(game):
        raise InputError(f"cannot grade {game.id}: {reason}")
    if shipped.file_of(game).is_file():
        return ShippedSuite(game, control, shipped.read(game))
    return DrawnSuite(game, control)
