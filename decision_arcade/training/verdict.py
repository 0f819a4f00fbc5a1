"""Did training help? The tuned model meets the one it began as, on what it never saw."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import monotonic

from decision_arcade.errors import InputError
from decision_arcade.game import Json
from decision_arcade.players import specs
from decision_arcade.runner.exams import saved_runs
from decision_arcade.runner.exams.exam import exam
from decision_arcade.runner.exams.file_suite import FileSuite
from decision_arcade.runner.exams.positions import Suite
from decision_arcade.runner.exams.suites import game_suite
from decision_arcade.runner.exams.verdict import Terms
from decision_arcade.runner.exams.whole_games import compare_by_points
from decision_arcade.runner.watcher import Stop, Watcher, unless_interrupted
from decision_arcade.store.database import Store
from decision_arcade.training.from_file import FromFile
from decision_arcade.training.from_games import FromGames
from decision_arcade.training.tracks import Track

_POSITIONS = 2000
_WHOLE_GAMES = Terms(max_decisions=100_000)
"""One good game is hundreds of decisions."""


class Verdict:
    """Each exam and comparison is saved as a run."""

    def __init__(
        self, store: Store, tuned: Path, before: Path, watcher: Watcher, note: Callable[[str], None]
    ) -> None:
        self._store, self._watcher, self._note = store, watcher, note
        self._specs = f"after=laya:{tuned}", f"before=laya:{before}"

    def comparisons(self, material: FromFile | FromGames, minutes: float) -> Iterator[Json]:
        """Reports as `arcade compare` gives them: each track by skill, and then by points."""
        if isinstance(material, FromFile):
            file = material.write_held_out()
            self._note(f"the held-out rows are in {file}")
            trials = [partial(self._by_skill, FileSuite(file))]
        else:
            suites = (game_suite(track.game, track.control) for track in material.tracks)
            trials = [partial(self._by_skill, suite) for suite in suites]
            trials += [partial(self._by_points, track) for track in material.tracks]
        self._watcher.stage("verdict", len(trials))
        for spec in self._specs:
            specs.player(spec).load()
        end = monotonic() + 60 * minutes
        for done, trial in enumerate(trials):
            seconds = (end - monotonic()) / (len(trials) - done)
            try:
                yield unless_interrupted(trial(Stop(max(seconds, 1) / 60)))
            except InputError as error:  # A game without points, say, must not cost the rest.
                self._note(f"left out of the verdict: {error}")
            self._watcher.advanced()

    def _by_skill(self, suite: Suite, stop: Stop) -> Json:
        """A whole exam: a test that stops once it knows the sign says little about the size."""
        players = [specs.player(spec) for spec in self._specs]
        positions = None if suite.file else _POSITIONS
        sat = exam(self._store, [suite], players, positions=positions, stop=stop)
        unless_interrupted(sat)
        names = (f"{sat['run_id']}:{player.label}" for player in players)
        after, before = (saved_runs.find(self._store, name) for name in names)
        return saved_runs.compare_saved(self._store, after, before)

    def _by_points(self, track: Track, stop: Stop) -> Json:
        after, before = map(specs.player, self._specs)
        return compare_by_points(
            self._store, track.game, after, before, _WHOLE_GAMES, control=track.control, stop=stop
        )
