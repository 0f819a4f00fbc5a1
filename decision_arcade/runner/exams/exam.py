"""An exam: every player answers the same positions, and each answer is graded."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, repeat, zip_longest

from decision_arcade.errors import InputError
from decision_arcade.game import Json
from decision_arcade.players.base import AnyPlayer
from decision_arcade.runner import speed
from decision_arcade.runner.exams.marking import Sheet
from decision_arcade.runner.exams.positions import Suite, first_positions
from decision_arcade.runner.exams.sitting import (
    MAX_ORDERS,
    Candidate,
    Reply,
    Sitting,
    Task,
    tasks_of,
)
from decision_arcade.runner.recording import Recording
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.store.database import Store
from decision_arcade.store.traces import TraceWriter

DEFAULT_POSITIONS = 500
MAX_POSITIONS = 100_000


def exam(
    store: Store,
    suites: Sequence[Suite],
    players: Sequence[AnyPlayer],
    *,
    positions: int | None = None,
    orders: int = 1,
    seed: int = 0,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Json:
    """Sits and saves an exam, and returns its report.

    `positions` defaults to 500 of a game and all of a file. Ctrl+C gives a report of what was
    done, with the status "interrupted".
    """
    if not (suites and players):
        raise InputError("an exam needs a player, and a game or a file")
    if positions is not None and not 1 <= positions <= MAX_POSITIONS:
        raise InputError(f"an exam has from 1 to {MAX_POSITIONS:,} positions, not {positions}")
    if not 1 <= orders <= MAX_ORDERS:
        raise InputError(f"a position is asked in 1 to {MAX_ORDERS} orders, not {orders}")
    stop = stop or Stop()
    paper = _Paper(suites, [Candidate(player, suites, seed) for player in players], positions)
    params = {
        "games": [suite.name for suite in suites],
        **suites[0].params(),
        "players": [player.label for player in players],
        "positions": paper.wanted[suites[0]],
        "orders": orders,
        "seed": seed,
        "skipped": [
            {"game": suite.name, "player": candidate.player.label, "reason": reason}
            for candidate in paper.candidates
            for suite, reason in candidate.excuses.items()
        ],
    }
    games = [game for suite in suites for game in suite.games()]
    recording = Recording(store, "exam", params, games, players, stop)
    with recording.working(), TraceWriter(store, recording.run.id) as traces:
        paper.sit(Sitting(recording.run.id, traces, stop), watcher or Watcher(), orders, seed)
    results = list(paper.results())
    return recording.finish(
        {"results": results, "notes": list(paper.notes())},
        scored=any(result["n"] for result in results),
        errors=any(result["error"] for result in results),
        cut_short=not paper.finished,
    )


class _Paper:
    def __init__(
        self, suites: Sequence[Suite], candidates: Sequence[Candidate], positions: int | None
    ) -> None:
        self.candidates = candidates
        self.wanted = {
            suite: positions or (suite.size() if suite.file else None) or DEFAULT_POSITIONS
            for suite in suites
        }
        self._sheets = {
            (suite, candidate): Sheet(suite, by_model=not candidate.player.baseline)
            for suite in suites
            for candidate in candidates
            if suite in candidate.suites
        }
        self._asked = dict.fromkeys((suite for suite, _ in self._sheets), 0)
        self._drawn: int | None = None
        """How many positions there were in all, once the last has been drawn."""

    @property
    def finished(self) -> bool:
        asked = sum(self._asked.values())
        return asked in (self._drawn, sum(self.wanted[suite] for suite in self._asked))

    def sit(self, sitting: Sitting, watcher: Watcher, orders: int, seed: int) -> None:
        for candidate in self.candidates:
            for suite, reason in candidate.excuses.items():
                watcher.skipped(candidate.player.label, suite.name, reason)
        watcher.stage("drawing positions")
        total = sum(min(self.wanted[each], each.size() or MAX_POSITIONS) for each in self._asked)
        watcher.stage("loading")
        for candidate in self.candidates:
            candidate.load()
        sitters = [candidate.player for candidate in self.candidates if candidate.active]
        speed.prepare(sitters, total * orders, watcher, sitting.stop)
        watcher.stage("positions", total)
        gathered: list[list[Reply]] = []
        cluster, group = 0, None
        with closing(sitting.replies(self.candidates, self._tasks(orders, seed))) as replies:
            for task, row in replies:
                cluster, group = cluster + (task.group is not group), task.group
                gathered.append(row)
                if len(gathered) < orders:
                    continue
                for candidate, own in zip(
                    self.candidates, zip(*gathered, strict=True), strict=True
                ):
                    if sheet := self._sheets.get((task.suite, candidate)):
                        sheet.add(cluster, task.position, own)
                gathered = []
                self._asked[task.suite] += 1
                watcher.advanced()

    def _tasks(self, orders: int, seed: int) -> Iterator[Task]:
        """The suites take turns by group, so an exam that is cut short is still even."""
        streams = [
            zip(first_positions(suite.groups(seed), self.wanted[suite]), repeat(suite))
            for suite in self._asked
        ]
        drawn = 0
        for group, suite in filter(None, chain.from_iterable(zip_longest(*streams))):
            drawn += len(group)
            yield from tasks_of(suite, group, orders)
        self._drawn = drawn

    def results(self) -> Iterator[Json]:
        for (suite, candidate), sheet in self._sheets.items():
            player = candidate.player
            result = sheet.result()
            if candidate.failure:
                result["error"] = candidate.failure
                result["findings"].append(f"was asked no more after: {candidate.failure}")
            yield {
                "game": suite.name,
                "player": player.label,
                **result,
                "badges": [] if suite.file else list(player.badges(suite.game)),
                "fingerprint": candidate.fingerprint(suite) if result["n"] else None,
                "suite": suite.id,
            }

    def notes(self) -> Iterator[str]:
        for suite, asked in self._asked.items():
            yield from suite.notes
            if self.finished and asked < self.wanted[suite]:
                yield f"{suite.name} has only {asked:,} exam positions, and all were asked"
        if not self.finished:
            yield f"stopped early, after {sum(self._asked.values()):,} positions"
