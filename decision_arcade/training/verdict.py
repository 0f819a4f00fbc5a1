"""Did training help? The tuned model meets the one it began as, on what it never saw."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import monotonic

from decision_arcade.errors import InputError
from decision_arcade.game import Json
from decision_arcade.players import specs
from decision_arcade.runner.exams.compare import compare
from decision_arcade.runner.exams.suites import game_suite
from decision_arcade.runner.exams.verdict import Terms
from decision_arcade.runner.exams.whole_games import compare_by_points
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.store.database import Store
from decision_arcade.training.from_file import FromFile
from decision_arcade.training.from_games import FromGames
from decision_arcade.training.material import Material

_WHOLE_GAMES = Terms(max_decisions=100_000)
"""One good game is hundreds of decisions."""


def comparisons(
    store: Store,
    material: Material,
    tuned: Path,
    before: Path,
    minutes: float,
    watcher: Watcher,
    note: Callable[[str], None],
) -> Iterator[Json]:
    """Reports as `arcade compare` gives them: each track by skill, and then by points."""
    players = specs.player(f"after=laya:{tuned}"), specs.player(f"before=laya:{before}")
    trials: list[Callable[..., Json]] = []
    if isinstance(material, FromFile):
        trials.append(partial(compare, store, material.held_out, *players))
    elif isinstance(material, FromGames):
        for game, control, _ in material.tracks:
            trials.append(partial(compare, store, game_suite(game, control), *players))
        for game, control, _ in material.tracks:
            trials.append(
                partial(compare_by_points, store, game, *players, _WHOLE_GAMES, control=control)
            )
    for player in players:
        player.load()
    end = monotonic() + 60 * minutes
    for done, trial in enumerate(trials):
        seconds = (end - monotonic()) / (len(trials) - done)
        try:
            report = trial(watcher=watcher, stop=Stop(max(seconds, 1) / 60))
        except InputError as error:  # A game without points, say, must not cost the rest.
            note(str(error))
            continue
        yield report
        if report["status"] == "interrupted":
            return
