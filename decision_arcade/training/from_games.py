"""Lessons from games, in rounds: the model plays and the oracle labels (DAgger).

A model that only imitates is lost after its first slip, in positions that no teacher reaches.
"""

import json
from collections import deque
from collections.abc import Iterator, Sequence
from math import inf
from pathlib import Path
from random import Random
from time import monotonic
from typing import TYPE_CHECKING

from decision_arcade import catalog
from decision_arcade.errors import InputError
from decision_arcade.game import CONTROLS, Option, Question
from decision_arcade.players.heats import MisfitError
from decision_arcade.training import tracks
from decision_arcade.training.folder import Folder
from decision_arcade.training.labelling import (
    Labelled,
    Labeller,
    target,
    training_seeds,
)
from decision_arcade.training.material import Lesson, Material
from decision_arcade.training.recipe import Progress, Recipe
from decision_arcade.training.tracks import Track

if TYPE_CHECKING:
    from decision_arcade.training.learner import Learner
    from decision_arcade.training.reading import Reader

_TIME_FOR_PLAY = 0.3
_LAST_ROUND_BY = 0.95
_FIRST_ROUND_BATCHES = 100
_MOST_LESSONS = 200_000
_REPEATS_WHEN_EXHAUSTED = 300
_SAMPLED_TURNS, _TRIED_TURNS = 1500, 50
_WORST_REGRET = 2.0


class _Pool:
    """One track's lessons, each once. Half of what is drawn is new, while any is."""

    def __init__(self, track: Track, reader: "Reader") -> None:
        self.track, self._reader = track, reader
        self.lessons: list[Lesson] = []
        self.drawn = 0
        self._unseen: deque[Lesson] = deque(maxlen=_MOST_LESSONS)
        self._met: set[int] = set()

    def add(self, labelled: Labelled) -> bool:
        """False for a position that it has had before, or that the model cannot read."""
        (question, values, _), game = labelled, self.track.game
        if (identity := hash((question.state, frozenset(question.options)))) in self._met:
            return False
        self._met.add(identity)
        best = max(values.values())
        regret = {key: min((best - values[key]) / game.blunder, _WORST_REGRET) for key in values}
        try:
            lessons = list(self._reader.lessons(question, target(game, values), regret))
        except MisfitError:
            return False
        self.lessons += lessons
        self._unseen += lessons
        return True

    def end_round(self, draws: Random) -> None:
        del self.lessons[:-_MOST_LESSONS]
        self._unseen = deque(draws.sample([*self._unseen], len(self._unseen)), _MOST_LESSONS)
        self.drawn = 0

    def draw(self, draws: Random) -> Lesson:
        self.drawn += 1
        return self._unseen.pop() if self._unseen and self.drawn % 2 else draws.choice(self.lessons)


class FromGames(Material):
    def __init__(self, recipe: Recipe) -> None:
        assert recipe.game is not None
        self._recipe, self.row_limit, self.notes = recipe, recipe.rows, []
        self.tracks = tracks.parse(recipe.game, recipe.control)
        self._pools: dict[str, _Pool] = {}
        self._labellers: dict[str, list[Labeller]] = {}
        self._games = 0

    def sources(self) -> dict[str, str]:
        games = (track.game for track in self.tracks)
        return {game.id: f"{game.oracle_id()} {catalog.source_hash(game)}" for game in games}

    def _seeds(self) -> Iterator[int]:
        while True:
            self._games += 1
            yield training_seeds(self._recipe.seed)[self._games]

    def _questions(self, track: Track, count: int) -> Iterator[Question]:
        return Labeller(track, iter(training_seeds(self._recipe.seed))).questions(count)

    def sample(self) -> list[Question]:
        """Every control is read, since a model is often tried under those that it did not learn."""
        taught = {track.name for track in self.tracks}
        games = dict.fromkeys(track.game for track in self.tracks)
        every = (Track(game, control) for game in games for control in CONTROLS)
        return [
            question
            for track in every
            for question in self._questions(
                track, _SAMPLED_TURNS if track.name in taught else _SAMPLED_TURNS // 10
            )
        ]

    def begin(self, learner: "Learner") -> None:
        self._learner = learner
        for track in self.tracks:
            try:
                for question in self._questions(track, _TRIED_TURNS):
                    list(learner.reader.unlabelled(question))
            except MisfitError as error:
                raise InputError(f"this base cannot read {track.name}: {error}") from error
            self._pools[track.name] = _Pool(track, learner.reader)
            width = learner.method.batch_rows // 4
            self._labellers[track.name] = [
                Labeller(track, self._seeds(), learner.choose, width),
                Labeller(track, self._seeds()),
            ]

    def restore(self, folder: Folder, progress: Progress) -> None:
        self._games = progress.games
        for number in range(progress.rounds):
            with (folder.work / f"round-{number}").open(encoding="utf-8") as lines:
                for name, (state, instructions, options), values, seed in map(json.loads, lines):
                    question = Question(state, instructions, tuple(map(Option._make, options)))
                    self._pools[name].add(Labelled(question, values, seed))
        for pool in self._pools.values():
            pool.end_round(Random(progress.steps))

    def refresh(self, folder: Folder, progress: Progress, done: float) -> None:
        rounds = self._recipe.rounds + 1
        if progress.rounds >= rounds or done < _LAST_ROUND_BY * progress.rounds / rounds:
            return
        gathered = list(self._play_round(progress.rounds))

        def write(draft: Path) -> None:
            lines = (json.dumps([name, *labelled]) + "\n" for name, labelled in gathered)
            (draft / f"round-{progress.rounds}").write_text("".join(lines), encoding="utf-8")

        folder.publish(write, into=folder.work)
        progress.rounds, progress.games = progress.rounds + 1, self._games

    def _play_round(self, number: int) -> Iterator[tuple[str, Labelled]]:
        """The first round has only the teachers' games; each later one has the model's too."""
        recipe, rounds = self._recipe, self._recipe.rounds + 1
        first = _FIRST_ROUND_BATCHES * self._learner.method.batch_rows if recipe.rounds else inf
        first = min(first, (recipe.rows or inf) / rounds)
        end, share_left = monotonic() + _TIME_FOR_PLAY * 60 * recipe.minutes / rounds, 1.0
        for name, pool in self._pools.items():
            own, teachers = self._labellers[name]
            labellers = [own, teachers] if number else [teachers]
            wanted = pool.drawn / 2 if number else first * pool.track.share
            for labeller in labellers:
                # Time that one track does not need goes to those after it.
                share = pool.track.share / len(labellers)
                until = monotonic() + (end - monotonic()) * min(1, share / share_left)
                share_left = max(share_left - share, 1e-9)
                for labelled in _gather(pool, labeller, wanted / len(labellers), until):
                    yield name, labelled
            pool.end_round(Random(number))

    def draw(self, count: int, draws: Random) -> list[Lesson]:
        pools: Sequence[_Pool] = list(self._pools.values())
        shares = [pool.track.share for pool in pools]
        return [pool.draw(draws) for pool in draws.choices(pools, shares, k=count)]


def _gather(pool: _Pool, labeller: Labeller, wanted: float, until: float) -> Iterator[Labelled]:
    """New positions, until there are enough, the time is up, or a small game has no more."""
    found = repeats = 0
    while not pool.lessons or (
        found < min(wanted, _MOST_LESSONS)
        and repeats < _REPEATS_WHEN_EXHAUSTED
        and monotonic() < until
    ):
        for labelled in labeller.advance():
            if pool.add(labelled):
                found, repeats = found + 1, 0
                yield labelled
            else:
                repeats += 1
        if not pool.lessons and repeats >= _REPEATS_WHEN_EXHAUSTED:
            raise InputError(f"this base can read none of the questions of {pool.track.name}")
