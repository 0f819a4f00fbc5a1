"""The progress display of exams and comparisons, which says early how long models will take."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from decision_arcade.commands import output, progress
from decision_arcade.players.base import AnyPlayer
from decision_arcade.runner.watcher import Watcher

_PIECES_FOR_AN_ESTIMATE = 4
_SECONDS_NOT_WORTH_A_LINE = 20


class _Estimating(Watcher):
    def __init__(self, shown: Watcher, players: Sequence[AnyPlayer]) -> None:
        self._shown = shown
        # Concurrent answers come in bursts, so whole bursts are timed.
        widths = [player.concurrency for player in players if not player.baseline]
        self._enough = _PIECES_FOR_AN_ESTIMATE * max(widths, default=0)
        self.stage("starting")

    def stage(self, name: str, total: int = 0) -> None:
        self._name, self._total, self._done, self._began = name, total, 0, monotonic()
        self._correct_from = -1.0
        self._shown.stage(name, total)

    def advanced(self, pieces: int = 1) -> None:
        self._shown.advanced(pieces)
        self._done += pieces
        asks_models = self._name.startswith(("positions", "decisions"))
        if asks_models and self._done >= min(self._enough, self._total) > 0:
            seconds = (monotonic() - self._began) * self._total / self._done
            # The first answers may all have come from the cache.
            if seconds > self._correct_from:
                self._correct_from = 3 * seconds + _SECONDS_NOT_WORTH_A_LINE
                time = output.duration(seconds)
                output.note(f"expected time: about {time} for {self._total:,} {self._name}")

    def skipped(self, player: str, game: str, reason: str) -> None:
        self._shown.skipped(player, game, reason)


@contextmanager
def display(plain: bool, players: Sequence[AnyPlayer] = ()) -> Iterator[Watcher]:
    with progress.display(plain) as shown:
        yield _Estimating(shown, players)
