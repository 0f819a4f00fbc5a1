"""Plays games on training's own seeds, and has the oracle label the positions met."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from decision_arcade.episode import TRAINING_SEEDS
from decision_arcade.errors import BackendError, InputError
from decision_arcade.game import AnyGame, Question
from decision_arcade.match import Match, decide
from decision_arcade.players.base import AnyPlayer
from decision_arcade.runner.exams.drawing import has_stake, styles_of
from decision_arcade.runner.exams.positions import Position, is_reserved
from decision_arcade.training.tracks import Track
from decision_arcade.turn import Turn

_GAMES_FOR_EACH_SEED = 5 * 10**6
_SOFTNESS_IN_BLUNDERS = 0.1
_IDLE_LABELS_WHEN_DECIDED = 4
_FRUITLESS_GAMES = 300

Policy = Callable[[Sequence[Turn]], Sequence[str]]
"""Chooses for several games at once."""


class Labelled(NamedTuple):
    question: Question
    values: Mapping[str, float]
    seed: int


def training_seeds(seed: int) -> range:
    """The seeds of games, above those of users and exams. Each `seed` has a run of its own."""
    return TRAINING_SEEDS[seed * _GAMES_FOR_EACH_SEED :]


def target(game: AnyGame, values: Mapping[str, float]) -> dict[str, float]:
    """Probabilities to learn: equal options share, and each tenth of a blunder divides by e."""
    best, softness = max(values.values()), _SOFTNESS_IN_BLUNDERS * game.blunder
    weights = {key: math.exp((value - best) / softness) for key, value in values.items()}
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}


def _one_by_one(choose: Callable[[Turn], str]) -> Policy:
    return lambda turns: [choose(turn) for turn in turns]


def played_by(players: Sequence[AnyPlayer]) -> Policy:
    """Each seat of each game draws one of `players`."""

    def choose(turn: Turn) -> str:
        move = decide(players[turn.luck.below(len(players), "training:player", turn.seat)], turn)
        if move.action is None:
            raise BackendError(f"{move.player} failed at {turn.game.id}: {move.error}")
        return move.action

    return _one_by_one(choose)


@dataclass
class _Table:
    match: Match
    idle_labels: int = 0

    @property
    def finished(self) -> bool:
        """A two-seat game with nothing left at stake is decided, and would waste the oracle."""
        decided = self.match.game.seats == 2 and self.idle_labels >= _IDLE_LABELS_WHEN_DECIDED
        return decided or self.match.over


class Labeller:
    """An endless stream of one track's games, `width` at a time.

    Without a `policy`, each seat is weak, middling or strong.
    """

    def __init__(
        self, track: Track, seeds: Iterator[int], policy: Policy | None = None, width: int = 1
    ) -> None:
        self._track, self._seeds, self._width = track, seeds, width
        self._policy = policy or _one_by_one(self._mixed)
        self._styles = styles_of(track.game, self._expert)
        self._tables: list[_Table] = []
        self._valued: tuple[Turn, Mapping[str, float]] | None = None
        self._fruitless_games = 0

    def advance(self) -> list[Labelled]:
        """Plays one decision in each game, and returns those that are worth learning."""
        turns = self._turns()
        found = list(filter(None, map(self._label, self._tables, turns)))
        self._play(self._policy(turns))
        return found

    def questions(self, count: int) -> Iterator[Question]:
        """Unlabelled ones, from weak and middling play, which is quick."""
        self._styles = self._styles[:-1]
        while count > 0:
            turns = self._turns()
            for turn in turns:
                if not is_reserved(turn.game, turn.state):
                    count, self._fruitless_games = count - 1, 0
                    yield turn.question()
            self._play(self._policy(turns))

    def _turns(self) -> list[Turn]:
        self._tables = [table for table in self._tables if self._reach_choice(table)]
        while len(self._tables) < self._width:
            if self._reach_choice(table := self._new_table()):
                self._tables.append(table)
        return [table.match.turn() for table in self._tables]

    def _play(self, keys: Sequence[str]) -> None:
        for table, key in zip(self._tables, keys, strict=True):
            table.match.play(key)

    def _new_table(self) -> _Table:
        self._fruitless_games += 1
        if self._fruitless_games > _FRUITLESS_GAMES:
            raise InputError(
                f"{self._track.name} has nothing to learn: in {_FRUITLESS_GAMES} games, no "
                "position outside the exams' half had an option better than another"
            )
        game = self._track.game
        # Where seeds repeat (chess has 1,000 openings), the lower half is left to benchmarks.
        cycle = game.distinct_seeds or 1
        seed = next(seed for seed in self._seeds if seed % cycle >= cycle // 2)
        return _Table(Match(game, self._track.conditions, seed))

    @staticmethod
    def _reach_choice(table: _Table) -> bool:
        while not table.finished and len(table.match.keys) == 1:
            table.match.play(table.match.keys[0])
        return not table.finished

    def _label(self, table: _Table, turn: Turn) -> Labelled | None:
        if is_reserved(turn.game, turn.state):
            return None
        values = self._values(turn)
        if not has_stake(turn.game, Position(0, turn.state, turn.seed, turn.step, values, None)):
            table.idle_labels += 1
            return None
        table.idle_labels = self._fruitless_games = 0
        return Labelled(turn.question(), values, turn.seed)

    def _values(self, turn: Turn) -> Mapping[str, float]:
        """One search serves both the label and a strong seat's move."""
        if self._valued is None or self._valued[0] is not turn:
            self._valued = turn, turn.values()
        return self._valued[1]

    def _expert(self, turn: Turn) -> str:
        """Drawn from the target, since always taking the first best key would meet few states."""
        shares = target(turn.game, self._values(turn))
        draws = Random(turn.luck.bits("training:expert", turn.step))
        return draws.choices(list(shares), list(shares.values()))[0]

    def _mixed(self, turn: Turn) -> str:
        luck = turn.luck
        guide, share = self._styles[luck.below(len(self._styles), "training:style", turn.seat)]
        if luck.unit("training:follow", turn.step) < share:
            return guide(turn)
        return turn.keys[luck.below(len(turn.keys), "training:pick", turn.step)]
