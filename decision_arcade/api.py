"""The Python API. Each call returns the JSON document of the command with its name.

A player is a spec such as `"laya:./tuned"`, a function `(state, instructions, criteria) ->
{key: probability}`, or a model that its package has loaded. Bad input raises `InputError`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from decision_arcade import catalog, settings
from decision_arcade.episode import WAITING_CLOCK, Conditions
from decision_arcade.errors import ArcadeError, BackendError, InputError
from decision_arcade.game import DEFAULT_CONTROL, AnyGame, Control, Json
from decision_arcade.match import Match
from decision_arcade.measure.sequential import Requirement
from decision_arcade.players import specs
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.shortcuts import Shortcuts
from decision_arcade.players.wrap import as_player
from decision_arcade.runner import benchmark as benchmarks
from decision_arcade.runner import speed
from decision_arcade.runner.exams.compare import compare as compare_by_skill
from decision_arcade.runner.exams.exam import exam as sit_exam
from decision_arcade.runner.exams.file_suite import FileSuite
from decision_arcade.runner.exams.positions import Suite
from decision_arcade.runner.exams.suites import game_suite
from decision_arcade.runner.exams.verdict import Terms
from decision_arcade.runner.exams.whole_games import compare_by_points
from decision_arcade.runner.plan import DEFAULT_GAMES, PANEL_PREFIX, Format, make_plan, seeds_from
from decision_arcade.runner.play import finish
from decision_arcade.runner.watcher import Stop, unless_interrupted
from decision_arcade.store.database import opened

__all__ = ["ArcadeError", "BackendError", "InputError", "benchmark", "compare", "exam", "play"]

Players = Sequence[object] | Mapping[str, object] | object
"""One player, several, or several by label."""

settings.load()


def _players(given: Players) -> list[AnyPlayer]:
    if isinstance(given, Mapping):
        made = [as_player(each, label) for label, each in given.items()]
    else:
        made = []
        for each in given if isinstance(given, list | tuple) else [given]:
            made += specs.players([each]) if isinstance(each, str) else [as_player(each)]
    if not made:
        raise InputError("name at least one player")
    label, uses = Counter(player.label for player in made).most_common(1)[0]
    if uses > 1:
        raise InputError(f"two players are called {label!r}: pass them as {{label: player}}")
    return made


def _games(ids: str | Sequence[str]) -> list[AnyGame]:
    return catalog.select(ids if isinstance(ids, str) else ",".join(ids))


def _suites(
    games: str | Sequence[str] | None, file: str | Path | None, control: Control
) -> list[Suite]:
    if games and not file:
        return [game_suite(each, control) for each in _games(games)]
    if file and not games:
        return [FileSuite(file)]
    raise InputError("give a game or a file, and not both")


def play(
    game: str,
    player: object,
    opponent: object = None,
    *,
    seed: int = 0,
    control: Control = DEFAULT_CONTROL,
    max_plies: int | None = None,
) -> Json:
    """One episode, which is not saved. In a two-seat game `player` moves first.

    The default opponent is the `random` that benchmarks seat.
    """
    chosen = catalog.game(game)
    if opponent is None:
        opponent = specs.player("random", f"{PANEL_PREFIX}random")
    (seed,) = seeds_from(chosen, seed, 1)
    seated = [as_player(each) for each in (player, opponent)[: chosen.seats]]
    for each in seated:
        if reason := each.unavailable(chosen):
            raise BackendError(f"{each.label} is unavailable: {reason}")
    episode = finish(Match(chosen, Conditions.of(chosen, control, max_plies), seed), seated)
    if episode.error:
        raise BackendError(episode.error)
    return episode.to_json()


def benchmark(
    game: str | Sequence[str],
    players: Players,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    control: Control = DEFAULT_CONTROL,
    format: Format = "average",
    max_plies: int | None = None,
    clock: str = WAITING_CLOCK,
    minutes: float | None = None,
    save: bool = True,
    exact: bool = False,
    cache: bool = True,
) -> Json:
    """Whole games on `games` seeds, with points, skill and their intervals."""
    made = _players(players)
    speed.restrict(made, Shortcuts(fast=not exact, cache=cache))
    plan = make_plan(
        _games(game),
        made,
        count=games,
        seed=seed,
        control=control,
        format=format,
        max_plies=max_plies,
        clock=clock,
    )
    with opened(save) as store:
        run = benchmarks.start(store, plan)
        return unless_interrupted(benchmarks.execute(store, run, made, stop=Stop(minutes)))


def exam(
    game: str | Sequence[str] | None = None,
    players: Players = (),
    *,
    file: str | Path | None = None,
    positions: int | None = None,
    control: Control = DEFAULT_CONTROL,
    orders: int = 1,
    seed: int = 0,
    minutes: float | None = None,
    save: bool = True,
    exact: bool = False,
    cache: bool = True,
) -> Json:
    """Grades single decisions against a game's oracle, or against the labels of `file`."""
    made = _players(players)
    speed.restrict(made, Shortcuts(fast=not exact, cache=cache))
    suites = _suites(game, file, control)
    with opened(save) as store:
        report = sit_exam(
            store, suites, made, positions=positions, orders=orders, seed=seed, stop=Stop(minutes)
        )
    return unless_interrupted(report)


def compare(
    a: object,
    b: object,
    game: str | None = None,
    *,
    file: str | Path | None = None,
    by: Literal["skill", "points"] = "skill",
    control: Control = DEFAULT_CONTROL,
    margin: float = Terms.margin,
    max_decisions: int = Terms.max_decisions,
    require: Requirement | None = None,
    seed: int = 0,
    minutes: float | None = None,
    save: bool = True,
    exact: bool = False,
    cache: bool = True,
) -> Json:
    """Is `a` better than `b`? With `require`, `result["gate"]["met"]` says whether it held."""
    if by not in ("skill", "points") or (by == "points" and (file or not game)):
        raise InputError(f"a game is compared by skill or points and a file by skill, not {by!r}")
    terms, stop = Terms(margin, max_decisions, require), Stop(minutes)
    first, second = as_player(a), as_player(b)
    if first.label == second.label:
        first, second = as_player(a, "A"), as_player(b, "B")
    speed.restrict((first, second), Shortcuts(fast=not exact, cache=cache))
    with opened(save) as store:
        if game and by == "points":
            report = compare_by_points(
                store,
                catalog.game(game),
                first,
                second,
                terms,
                control=control,
                seed=seed,
                stop=stop,
            )
        else:
            (suite,) = _suites(game and catalog.game(game).id, file, control)
            report = compare_by_skill(store, suite, first, second, terms, seed=seed, stop=stop)
    return unless_interrupted(report)
