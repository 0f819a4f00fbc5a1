"""Chooses each local model's path before a run, by how much the run will ask of it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

from decision_arcade import catalog
from decision_arcade.backends.fast import calibration
from decision_arcade.backends.fast.paths import ComputePath
from decision_arcade.backends.local import LocalBackend
from decision_arcade.episode import MAX_SEED, Conditions
from decision_arcade.errors import BackendError
from decision_arcade.game import DEFAULT_CONTROL, Json, Question
from decision_arcade.match import Match
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.baselines import baseline
from decision_arcade.players.pipeline import BackedModel
from decision_arcade.players.shortcuts import Shortcuts, Workload
from decision_arcade.runner.forecast import choices_met_by, decisions_by_chance
from decision_arcade.runner.plan import Fixture
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.turn import Turn

_GAMES = ("flappy", "dino", "2048", "drop7", "sudoku", "chess", "santorini", "airlandsea")
_MOST_OPTIONS = 4


class _Stopped(BaseException):
    """No `Exception`, which would count against the path that is being measured."""


@cache
def calibration_questions() -> list[Question]:
    """Positions from the middle of random games, each game's with and without hints."""
    questions = []
    for index in range(calibration.QUESTIONS):
        game = catalog.game(_GAMES[index % len(_GAMES)])
        control = DEFAULT_CONTROL if index < len(_GAMES) else "raw"
        match = Match(game, Conditions.of(game, control), MAX_SEED - index)
        turns: list[Turn] = []
        while not match.over and len(turns) < 40:
            turns.append(match.step(baseline("random")).turn)
        choices = [turn for turn in turns if len(turn.keys) > 1]
        question = choices[len(choices) // 2].question()
        questions.append(question._replace(options=question.options[:_MOST_OPTIONS]))
    return questions


def _calibrate(label: str, watcher: Watcher, stop: Stop, backend: LocalBackend) -> ComputePath:
    def step(is_new: bool) -> None:
        if stop.due:
            raise _Stopped
        watcher.advanced(int(is_new))

    watcher.stage(f"calibrating {label}'s fast path (once)", calibration.QUESTIONS)
    return calibration.calibrate(backend, calibration_questions(), step)


def restrict(players: Iterable[AnyPlayer], allowed: Shortcuts) -> None:
    for player in players:
        if isinstance(player, BackedModel):
            player.restrict(allowed)


def carry_over(player: AnyPlayer, described: Json) -> None:
    """Holds a player to the path and the use of the cache that its description records."""
    if isinstance(player, BackedModel) and "path" in described:
        player.take(ComputePath(**described["path"]))
        player.restrict(Shortcuts(cache=described["cache"]))


def undecided(players: Iterable[AnyPlayer]) -> Iterator[BackedModel]:
    """Those whose path is still to be chosen."""
    return (each for each in players if isinstance(each, BackedModel) and each.path is None)


def prepare(
    players: Iterable[AnyPlayer],
    decisions: float,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
    alone: bool = False,
) -> None:
    """Gives each its path for about this many decisions. One that cannot load fails in play."""
    watcher, stop = watcher or Watcher(), stop or Stop()
    for player in undecided(players):
        work = Workload(decisions, stop.seconds_left, alone)
        with suppress(BackendError, _Stopped):
            player.choose_path(work, partial(_calibrate, player.label, watcher, stop))


@cache
def _likely_decisions(conditions: Conditions) -> float:
    """A good model outlasts chance a hundredfold in a solo game, so the guess lies between."""
    by_chance, game = decisions_by_chance(conditions), catalog.game(conditions.game)
    if game.seats == 2 or game.oracle_unavailable():
        return by_chance
    by_oracle = len(choices_met_by("oracle", conditions, games=1))
    return math.sqrt(by_chance * max(by_chance, by_oracle))


def expected_decisions(fixtures: Iterable[Fixture], label: str) -> float:
    seats = Counter(
        (each.conditions, len(each.players)) for each in fixtures if label in each.players
    )
    return sum(
        games * _likely_decisions(conditions) / players
        for (conditions, players), games in seats.items()
    )


def is_timed(fixtures: Iterable[Fixture]) -> bool:
    return any(fixture.conditions.clock == "realtime" for fixture in fixtures)


def prepare_to_play(
    players: Iterable[AnyPlayer], fixtures: Sequence[Fixture], watcher: Watcher, stop: Stop
) -> None:
    for player in undecided(players):
        decisions = expected_decisions(fixtures, player.label)
        prepare([player], decisions, watcher, stop, is_timed(fixtures))
