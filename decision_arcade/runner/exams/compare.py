"""Is A better than B? Both answer the same positions until a sequential test can say."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import closing

from decision_arcade.errors import BackendError
from decision_arcade.game import Json
from decision_arcade.players.base import AnyPlayer
from decision_arcade.runner import speed
from decision_arcade.runner.exams.marking import EXAMPLES, described
from decision_arcade.runner.exams.positions import Group, Position, Suite
from decision_arcade.runner.exams.sitting import Candidate, Reply, Sitting, Task, tasks_of
from decision_arcade.runner.exams.verdict import Ending, Side, Terms, Trial
from decision_arcade.runner.recording import Recording
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.store.database import Store
from decision_arcade.store.traces import TraceWriter

_OUTSIZED_NOTE = "groups far larger than the rest count only as much as a large usual one"


class SkillTrial:
    """Feeds a trial with both players' replies, a group of positions at a time."""

    def __init__(self, suite: Suite, labels: Sequence[str], terms: Terms) -> None:
        self.suite = suite
        sides = Side(labels[0]), Side(labels[1])
        self.trial = Trial("skill", suite.name, terms, sides)
        self._apart: list[tuple[float, Position, list[str | None]]] = []

    def add(self, group: Group, rows: Sequence[Sequence[Reply]]) -> None:
        """`rows` holds A's and B's reply to each position. An error voids its whole group."""
        trial = self.trial
        for row in rows:
            for side, reply in zip(trial.sides, row, strict=True):
                if reply.answer:
                    side.decisions += 1
                    side.invalid += reply.answer.choice is None
                elif reply.error is not None:
                    side.failed(reply.error)
        if not all(reply.answer for row in rows for reply in row):
            return
        weight = self.suite.weight(group)
        if weight < 1 and _OUTSIZED_NOTE not in trial.notes:
            trial.notes.append(_OUTSIZED_NOTE)
        gain_a = gain_b = stake = 0.0
        for position, row in zip(group, rows, strict=True):
            choices = [reply.answer.choice for reply in row if reply.answer]
            a, b = (position.graded(choice) for choice in choices)
            gain_a += weight * (a.chosen - a.mean)
            gain_b += weight * (b.chosen - b.mean)
            stake += weight * (a.best - a.mean)
            if a.chosen != b.chosen:
                self._apart.append(((a.chosen - b.chosen) / position.weight, position, choices))
        trial.add((gain_a, gain_b), gain_a - gain_b, stake, len(group))

    def finish(self, recording: Recording) -> Json:
        """Lists the positions with the widest gaps, in A's favour and in B's."""
        differences = [
            {**described(self.suite, position), "choices": choices, "difference": gap}
            for sign, pick in ((1, heapq.nlargest), (-1, heapq.nsmallest))
            for gap, position, choices in pick(EXAMPLES, self._apart, lambda each: each[0])
            if gap * sign > 0
        ]
        self.trial.notes += self.suite.notes
        return self.trial.finish(recording, differences)


def require_available(players: Sequence[AnyPlayer], reasons: Sequence[str | None]) -> None:
    for player, reason in zip(players, reasons, strict=True):
        if reason:
            raise BackendError(f"{player.label} is unavailable: {reason}")


def compare(
    store: Store,
    suite: Suite,
    a: AnyPlayer,
    b: AnyPlayer,
    terms: Terms | None = None,
    *,
    seed: int = 0,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Json:
    """Compares by skill, saves the run and returns its report, where the verdict is about `a`.

    Raises `BackendError` if either player is unavailable. Ctrl+C gives the verdict so far, with
    the status "interrupted".
    """
    terms, watcher, stop = terms or Terms(), watcher or Watcher(), stop or Stop()
    candidates = [Candidate(player, [suite], seed) for player in (a, b)]
    require_available((a, b), [candidate.excuses.get(suite) for candidate in candidates])
    labels = [a.label, b.label]
    params = terms.params("skill", suite.name, labels) | {"seed": seed} | suite.params()
    recording = Recording(store, "compare", params, suite.games(), (a, b), stop)
    judge = SkillTrial(suite, labels, terms)
    with recording.working(), TraceWriter(store, recording.run.id) as traces:
        sitting = Sitting(recording.run.id, traces, stop)
        judge.trial.ending = _sit(judge, candidates, sitting, seed, watcher)
    for side, candidate in zip(judge.trial.sides, candidates, strict=True):
        side.error = side.error or candidate.failure
    return judge.finish(recording)


def _sit(
    judge: SkillTrial,
    candidates: Sequence[Candidate],
    sitting: Sitting,
    seed: int,
    watcher: Watcher,
) -> Ending:
    suite, trial = judge.suite, judge.trial
    budget = trial.terms.max_decisions // 2
    ran_out: Ending = "exhausted"

    def tasks() -> Iterator[Task]:
        nonlocal ran_out
        left = budget
        for group in suite.groups(seed):
            if (left := left - len(group)) < 0:
                ran_out = "budget"
                return
            yield from tasks_of(suite, group)

    watcher.stage("drawing positions")
    trial.begin(suite.bounds())
    watcher.stage("loading")
    for candidate in candidates:
        candidate.load()
        if not candidate.active:
            return "errors"
    most = min(budget, suite.size() or budget)
    speed.prepare([candidate.player for candidate in candidates], most, watcher, sitting.stop)
    watcher.stage("positions at most", most)
    rows: list[list[Reply]] = []
    with closing(sitting.replies(candidates, tasks())) as replies:
        for task, row in replies:
            rows.append(row)
            watcher.advanced()
            gave_up = not all(candidate.active for candidate in candidates)
            if gave_up or len(rows) == len(task.group):
                judge.add(task.group, rows)
                rows = []
            if gave_up or trial.settled:
                return "errors" if gave_up else "verdict"
    return "stopped" if sitting.stop.due else ran_out
