"""Puts the same positions to several players, in step, and traces what models reply."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice, tee
from multiprocessing.pool import ThreadPool
from typing import NamedTuple

import numpy as np

from decision_arcade.errors import BackendError
from decision_arcade.match import decide
from decision_arcade.measure.skill import grade
from decision_arcade.players.base import AnyPlayer, Baseline
from decision_arcade.players.baselines import Oracle
from decision_arcade.runner.exams.positions import Group, Position, Suite
from decision_arcade.runner.grading import is_blunder
from decision_arcade.runner.watcher import Stop
from decision_arcade.store.traces import Trace, TraceWriter
from decision_arcade.turn import Answer

MAX_ORDERS = 20
_ERRORS_BEFORE_AN_ANSWER, _ERRORS_IN_A_ROW = 3, 10
_POLL_SECONDS = 0.1


class Task(NamedTuple):
    suite: Suite
    group: Group
    position: Position
    order: int = 0


def tasks_of(suite: Suite, group: Group, orders: int = 1) -> list[Task]:
    return [Task(suite, group, position, order) for position in group for order in range(orders)]


def cannot_sit(player: AnyPlayer, suite: Suite) -> str | None:
    """Why a player cannot sit a suite. The oracle always can, as a suite holds its values."""
    return None if isinstance(player, Oracle) else player.unavailable(suite.game)


class Reply(NamedTuple):
    """An answer or an error, or neither from a player that was not asked."""

    answer: Answer | None = None
    error: str | None = None


class Candidate:
    """One player at one sitting."""

    def __init__(self, player: AnyPlayer, suites: Sequence[Suite], seed: int) -> None:
        self.player = player
        self.excuses = {suite: why for suite in suites if (why := cannot_sit(player, suite))}
        self.suites = [suite for suite in suites if suite not in self.excuses]
        self.failure: str | None = None
        """The error for which it is asked no more."""
        self._seed = seed
        self._errors_left = _ERRORS_BEFORE_AN_ANSWER

    @property
    def active(self) -> bool:
        return bool(self.suites) and self.failure is None

    def load(self) -> None:
        try:
            if self.suites:
                self.player.load()
        except BackendError as error:
            self.failure = str(error)

    def fingerprint(self, suite: Suite) -> str | None:
        try:
            return None if self.failure else self.player.fingerprint(suite.game)
        except BackendError:
            return None

    def ask(self, task: Task, run_id: str, traces: TraceWriter) -> Reply:
        suite, _, position, order = task
        if self.failure or suite in self.excuses:
            return Reply()
        if isinstance(self.player, Baseline):
            # Fresh draws for each seed and order; a model's shuffle stays the one `ask` shows.
            salt = 1 + self._seed * MAX_ORDERS + order
            return Reply(self.player.answer(suite.turn(position, salt=salt)))
        move = decide(self.player, suite.turn(position, order))
        trace = Trace.of(run_id, move)
        if move.answer:
            loss = grade(position.values, move.answer.choice).loss
            blunder = bool(is_blunder(suite.game, np.array(loss)))
            trace = trace._replace(loss=loss, blunder=blunder)
        traces.add(trace)
        return Reply(move.answer, move.error)

    def counted(self, reply: Reply) -> Reply:
        """Gives up on a backend that keeps failing, and then on its replies still in flight."""
        if self.failure:
            return Reply()
        if reply.answer:
            self._errors_left = _ERRORS_IN_A_ROW
        elif reply.error:
            self._errors_left -= 1
            if self._errors_left <= 0:
                self.failure = reply.error
        return reply


class Sitting(NamedTuple):
    run_id: str
    traces: TraceWriter
    stop: Stop

    def replies(
        self, candidates: Sequence[Candidate], tasks: Iterable[Task]
    ) -> Generator[tuple[Task, list[Reply]], None, None]:
        """Each task with every candidate's reply, in order, until the stop is due. Close it."""
        ours, *theirs = tee(tasks, 1 + len(candidates))
        with ExitStack() as stack:
            streams = [
                stack.enter_context(closing(self._stream(candidate, copy)))
                for candidate, copy in zip(candidates, theirs, strict=True)
            ]
            for task, *replies in zip(ours, *streams, strict=False):
                yield task, replies
                if self.stop.due or not any(candidate.active for candidate in candidates):
                    return

    def _stream(self, candidate: Candidate, tasks: Iterator[Task]) -> Generator[Reply, None, None]:
        width = candidate.player.concurrency
        if width == 1 or candidate.player.baseline:
            for task in tasks:
                yield candidate.counted(candidate.ask(task, self.run_id, self.traces))
            return
        # This pool's threads are daemons, so a hung server cannot keep the process alive.
        with ThreadPool(width) as pool:
            sent = (
                pool.apply_async(candidate.ask, (task, self.run_id, self.traces)) for task in tasks
            )
            waiting = deque(islice(sent, 2 * width))
            while waiting:
                while not waiting[0].ready():
                    if self.stop.due:
                        return
                    waiting[0].wait(_POLL_SECONDS)
                yield candidate.counted(waiting.popleft().get())
                waiting.extend(islice(sent, 1))
