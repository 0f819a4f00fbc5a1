"""Plays fixtures in this process, saving each episode as it ends."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from decision_arcade import catalog
from decision_arcade.episode import Episode
from decision_arcade.errors import BackendError
from decision_arcade.match import Match, Move
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.plan import PANEL_PREFIX, Fixture
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.store import episodes
from decision_arcade.store.database import Store
from decision_arcade.store.traces import Trace, TraceWriter

Slot = tuple[int, Fixture]

GIVE_UP_AFTER = 3
"""Errors in a row at one game, after which a player's other games there are not tried."""
_GRACE_SECONDS = 5
_POLL_SECONDS = 0.1


class Abandoned(Exception):
    """The run was stopped during this game."""


def seat(labels: Sequence[str], players: Mapping[str, AnyPlayer]) -> list[AnyPlayer]:
    """The players behind a fixture's labels, the fixed panel's included."""
    return [
        players.get(label) or baseline(label.removeprefix(PANEL_PREFIX), label) for label in labels
    ]


def open_match(fixture: Fixture) -> Match:
    game = catalog.game(fixture.conditions.game)
    return Match(game, fixture.conditions, fixture.seed, fixture.tapes)


def finish(
    match: Match,
    seated: Sequence[AnyPlayer],
    on_move: Callable[[Match, Move], None] | None = None,
    expected: Sequence[str] | None = None,
) -> Episode:
    """Plays a match to its end. A player without its `expected` fingerprint is an error."""
    fingerprints = [""] * len(seated)
    for index, player in enumerate(seated):
        try:
            fingerprints[index] = player.fingerprint(match.game)
        except BackendError as error:
            match.fail(index, f"{player.label}: {error}")
        if expected and not match.over and fingerprints[index] != expected[index]:
            match.fail(index, f"{player.label}: this worker's copy differs from the run's")
    match.run(seated, on_move)
    return match.episode([player.label for player in seated], fingerprints)


@dataclass
class Session:
    """Plays fixtures for one run, and may be given more of them later."""

    store: Store
    run_id: str
    players: Mapping[str, AnyPlayer]
    """By label."""
    watcher: Watcher = field(default_factory=Watcher)
    stop: Stop = field(default_factory=Stop)
    fail_fast: bool = False
    together: bool = False
    """Every player plays at once, for a show. Else local players take turns, for true latency."""
    failed: bool = field(default=False, init=False)
    """Whether `fail_fast` has ended the run."""

    def __post_init__(self) -> None:
        self.traces = TraceWriter(self.store, self.run_id)
        self._errors_in_a_row: Counter[tuple[str, str]] = Counter()

    @property
    def halted(self) -> bool:
        return self.failed or self.stop.due

    def play(self, slots: Iterable[Slot], meanwhile: Callable[[], None] = lambda: None) -> None:
        """Returns when all are played or the run is halted. A slot is unique within its run.

        The calling thread does `meanwhile` as they play.
        """
        crashes: list[BaseException] = []
        threads = [
            threading.Thread(target=self._drain, args=(queue, crashes), daemon=True)
            for queue, width in self._lanes(slots)
            for _ in range(min(width, len(queue)))
        ]
        try:
            for thread in threads:
                thread.start()
            meanwhile()
            for thread in threads:
                while thread.is_alive() and not self.halted:
                    thread.join(_POLL_SECONDS)
        except KeyboardInterrupt:
            self.stop.request()
            raise
        except Exception:
            self.failed = True
            raise
        finally:
            # A call in flight gets a moment to return; a hung one must not hold up the report.
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(_GRACE_SECONDS / len(threads))
            self.traces.flush()
        if crashes:
            raise crashes[0]

    def _lanes(self, slots: Iterable[Slot]) -> list[tuple[deque[Slot], int]]:
        """Queues of fixtures, each with the number of threads that may draw from it."""
        lanes: dict[object, tuple[deque[Slot], int]] = {}
        for slot in slots:
            own = [self.players[label] for label in slot[1].players if label in self.players]
            widest = max(own, key=lambda player: player.concurrency)
            if self.together:
                name, width = frozenset(player.label for player in own), 1
            else:
                width = widest.concurrency
                name = frozenset([widest.label] if width > 1 else [])
            lanes.setdefault(name, (deque(), width))[0].append(slot)
        return list(lanes.values())

    def _drain(self, queue: deque[Slot], crashes: list[BaseException]) -> None:
        try:
            while not self.halted:
                try:
                    slot, fixture = queue.popleft()
                except IndexError:
                    return
                self.record([(slot, self._play_one(fixture))])
        except Abandoned:
            pass
        except BaseException as crash:
            crashes.append(crash)
            self.failed = True

    def _play_one(self, fixture: Fixture) -> Episode:
        def on_move(match: Match, move: Move) -> None:
            if move.question is not None:
                self.traces.add(Trace.of(match.id, move))
            self.watcher.moved(fixture, match, move)
            if self.halted and not match.over:
                raise Abandoned

        match = open_match(fixture)
        for index, label in enumerate(fixture.players):
            if self._errors_in_a_row[match.game.id, label] >= GIVE_UP_AFTER:
                match.fail(index, f"{label}: not tried after {GIVE_UP_AFTER} errors in a row")
        self.watcher.started(fixture, match)
        return finish(match, seat(fixture.players, self.players), on_move)

    def record(self, played: Sequence[tuple[int, Episode]]) -> None:
        """Saves episodes, after their traces."""
        self.traces.flush()
        episodes.add_all(self.store, played, self.run_id)
        for _, episode in played:
            game = episode.conditions.game
            if episode.failed_seat is None:
                for label in episode.players:
                    del self._errors_in_a_row[game, label]
            else:
                self._errors_in_a_row[game, episode.players[episode.failed_seat]] += 1
                if self.fail_fast:
                    self.failed = True
            self.watcher.finished(episode)
        self.watcher.advanced(len(played))
