"""Saves an exam, a comparison or a ladder as a run, however it ends."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from decision_arcade.errors import InputError
from decision_arcade.game import AnyGame, Json
from decision_arcade.players.base import AnyPlayer
from decision_arcade.runner import environment
from decision_arcade.runner.watcher import Stop
from decision_arcade.store import runs
from decision_arcade.store.database import Store
from decision_arcade.store.runs import Kind, Run, Status


class Recording:
    def __init__(
        self,
        store: Store,
        kind: Kind,
        params: Json,
        games: Sequence[AnyGame],
        players: Sequence[AnyPlayer],
        stop: Stop,
    ) -> None:
        specs = {player.label: player.spec for player in players}
        if len(specs) < len(players):
            raise InputError("two players share a label: give one its own, as in b=PLAYER")
        self._store, self._games, self._players, self._stop = store, games, players, stop
        self.run: Run = runs.create(store, kind, {**params, "specs": specs})

    @contextmanager
    def working(self) -> Iterator[None]:
        """Ctrl+C ends the block, so that what was done can still be reported."""
        try:
            with self._stop.on_interrupt():
                yield
        except BaseException:
            self.run.status = "failed"
            runs.save(self._store, self.run)
            raise

    def finish(self, report: Json, *, scored: bool, errors: bool, cut_short: bool) -> Json:
        """Saves the report, and returns it under the run's header."""
        status: Status = "partial" if errors or cut_short else "complete"
        if self._stop.requested:
            status = "interrupted"
        elif not scored:
            status = "failed" if errors else "empty"
        self.run.status = status
        self.run.environment = environment.describe(self._games, self._players)
        runs.save(self._store, self.run, report)
        return self.run.header() | report
