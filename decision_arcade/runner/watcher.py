"""How a run is followed and stopped from outside."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from decision_arcade.episode import Episode
from decision_arcade.game import Json
from decision_arcade.match import Match, Move
from decision_arcade.runner.plan import Fixture


class Watcher:
    """Is told what a run does, from any of its threads. This one ignores it all."""

    def stage(self, name: str, total: int = 0) -> None:
        """A new part of the run begins, such as "playing", with `total` pieces of work."""

    def advanced(self, pieces: int = 1) -> None:
        """Pieces of the current stage are done."""

    def planned(self, fixtures: Sequence[Fixture]) -> None:
        """These games are about to be played."""

    def skipped(self, player: str, game: str, reason: str) -> None:
        """An unavailable player sits a game out."""

    def started(self, fixture: Fixture, match: Match) -> None:
        """Not called for games in other processes."""

    def moved(self, fixture: Fixture, match: Match, move: Move) -> None:
        """Not called for games in other processes. It may sleep, to pace a show."""

    def finished(self, episode: Episode) -> None:
        """The episode is saved."""


class Stop:
    """Ends a run early. Finished episodes are kept, and games in progress are not scored."""

    def __init__(self, minutes: float | None = None) -> None:
        self._deadline = math.inf if minutes is None else time.monotonic() + 60 * minutes
        self._asked = threading.Event()

    def request(self) -> None:
        self._asked.set()

    def leaving(self, minutes: float) -> "Stop":
        """One that hears the same requests, and has at least this long to go."""
        later = Stop(max(minutes, self.seconds_left / 60))
        later._asked = self._asked
        return later

    @property
    def requested(self) -> bool:
        return self._asked.is_set()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def due(self) -> bool:
        """Whether a stop was requested or the time is up."""
        return self._asked.is_set() or time.monotonic() > self._deadline

    @contextmanager
    def on_interrupt(self) -> Iterator[None]:
        """Ctrl+C leaves the block and counts as a request, so that a report can still be made."""
        try:
            yield
        except KeyboardInterrupt:
            self.request()

    def sleep(self, seconds: float) -> None:
        """Waits, but not past a request to stop."""
        self._asked.wait(seconds)


def unless_interrupted(report: Json) -> Json:
    """The run is saved as far as it got; Ctrl+C must still reach the caller."""
    if report["status"] == "interrupted":
        raise KeyboardInterrupt
    return report
