"""Is A better than B at whole games? Both play the same seeds under the sequential test."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from statistics import fmean

from decision_arcade.episode import MAX_SEED, Episode
from decision_arcade.errors import BackendError, InputError
from decision_arcade.game import DEFAULT_CONTROL, AnyGame, Control, Json
from decision_arcade.match import Match, Move
from decision_arcade.measure.sequential import Bounds
from decision_arcade.players.base import AnyPlayer
from decision_arcade.runner import references, speed
from decision_arcade.runner.exams.compare import require_available
from decision_arcade.runner.exams.marking import EXAMPLES
from decision_arcade.runner.exams.verdict import Ending, Side, Terms, Trial
from decision_arcade.runner.plan import MAX_GAMES, Contest, Fixture, make_plan
from decision_arcade.runner.play import GIVE_UP_AFTER, Session
from decision_arcade.runner.recording import Recording
from decision_arcade.runner.scale import Scale, score_limits
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.store import references as saved_references
from decision_arcade.store.database import Store

_SCALE_SEEDS = {1: 32, 2: 8}
"""By the number of seats: a two-seat game has only chance to measure."""


class Ruler:
    """Points over 100, on a scale that is fixed before the test begins."""

    def __init__(self, game: AnyGame, scale: Scale, seeds: list[int]) -> None:
        self._scale, yardstick = scale, scale.yardstick(seeds)
        self._chance, self._gap = float(yardstick.chance.mean()), yardstick.gap
        low, high = score_limits(game)
        full = self.share([high]) - self.share([low])
        widest_seen = (float(yardstick.oracle.max()) - self._chance) / self._gap
        self.reach = full if full <= 1.5 * widest_seen or game.seats == 2 else widest_seen
        """The most that one seed's lead counts: no test is valid on unbounded leads."""

    def share(self, scores: Sequence[float]) -> float:
        return (float(self._scale.counted(scores).mean()) - self._chance) / self._gap


class PointsTrial:
    """Feeds a trial with both players' games, a seed at a time."""

    def __init__(self, game: AnyGame, labels: Sequence[str], terms: Terms) -> None:
        self.trial = Trial("points", game.id, terms, (Side(labels[0]), Side(labels[1])))
        self._ruler: Ruler | None = None
        self._apart: list[Json] = []
        self._capped = 0

    def begin(self, ruler: Ruler) -> None:
        self._ruler = ruler
        self.trial.begin(Bounds(ruler.reach, 1, 1))

    def add(self, played: Sequence[Sequence[tuple[Episode, int]]]) -> bool:
        """Takes each side's episodes of one seed with its seat. An error voids the seed."""
        scores = [[each.scores[seat] for each, seat in own if each.scores] for own in played]
        for side, own in zip(self.trial.sides, played, strict=True):
            for episode, seat in own:
                side.invalid += sum(call.invalid for call in episode.calls if call.seat == seat)
                if episode.error:
                    side.failed(episode.error)
        if list(map(len, scores)) != list(map(len, played)):
            return False
        assert self._ruler
        gains, reach = [self._ruler.share(own) for own in scores], self._ruler.reach
        lead = gains[0] - gains[1]
        self._capped += abs(lead) > reach + 1e-9
        self.trial.add(gains, min(max(lead, -reach), reach), 1, 1)
        if lead:
            ids = [[episode.id for episode, _ in own] for own in played]
            self._apart.append(
                {
                    "seed": played[0][0][0].seed,
                    "scores": [fmean(own) for own in scores],
                    "episodes": ids,
                    "difference": 100 * lead,
                }
            )
        return True

    def finish(self, recording: Recording) -> Json:
        if self._ruler and self._capped:
            cap = f"{100 * self._ruler.reach:.0f} points, the oracle's widest over chance"
            self.trial.notes.append(f"on {self._capped:,} seeds the lead counts only as {cap}")
        widest = heapq.nlargest(2 * EXAMPLES, self._apart, lambda each: abs(each["difference"]))
        return self.trial.finish(recording, widest)


class _Budget(Stop, Watcher):
    """Counts decisions as they are made, and ends play at the last one allowed."""

    def __init__(self, trial: Trial, stop: Stop, watcher: Watcher) -> None:
        super().__init__()
        self._trial, self._stop, self._watcher = trial, stop, watcher
        self._sides = {side.player: side for side in trial.sides}
        self.played: dict[tuple[int, tuple[str, ...]], Episode] = {}

    @property
    def spent(self) -> bool:
        return self._trial.decisions >= self._trial.terms.max_decisions

    @property
    def due(self) -> bool:
        return self.spent or self._stop.due

    def request(self) -> None:
        self._stop.request()

    def moved(self, fixture: Fixture, match: Match, move: Move) -> None:
        side = self._sides.get(move.player)
        if side and len(move.turn.keys) > 1 and move.error is None and not self.spent:
            side.decisions += 1
            self._watcher.advanced()

    def finished(self, episode: Episode) -> None:
        self.played[episode.seed, episode.players] = episode


def check_has_points(game: AnyGame, control: Control) -> None:
    reason = game.no_points.get(control) or (game.seats == 1 and game.oracle_unavailable())
    if reason:
        raise InputError(f"{game.id} has no points under {control}: {reason}")


def measure_ruler(
    store: Store, run_id: str, contest: Contest, game: AnyGame, watcher: Watcher, stop: Stop
) -> Ruler | None:
    """Plays the references on seeds of their own. None if it was stopped."""
    seeds = list(range(MAX_SEED + 1 - _SCALE_SEEDS[game.seats], MAX_SEED + 1))
    contest = replace(contest, seeds=seeds, tapes={})
    if not references.measure(store, run_id, [contest], watcher, stop):
        if stop.due:
            return None
        raise BackendError(f"the oracle of {game.id} failed, so points have no scale")
    scale = Scale(game, contest, saved_references.of_run(store, run_id, game.id), None)
    if scale.no_points:
        raise InputError(f"{game.id} has no points: {scale.no_points}")
    return Ruler(game, scale, seeds)


def compare_by_points(
    store: Store,
    game: AnyGame,
    a: AnyPlayer,
    b: AnyPlayer,
    terms: Terms | None = None,
    *,
    control: Control = DEFAULT_CONTROL,
    seed: int = 0,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Json:
    """As `compare`, on whole games from `seed` on. In a two-seat game each meets the panel."""
    terms, watcher, stop = terms or Terms(), watcher or Watcher(), stop or Stop()
    contest = make_plan([game], [a, b], count=1, seed=seed, control=control).contests[0]
    check_has_points(game, control)
    require_available((a, b), [player.unavailable(game) for player in (a, b)])
    params = terms.params("points", game.id, contest.players) | {"seed": seed, "control": control}
    recording = Recording(store, "compare", params, [game], (a, b), stop)
    judge = PointsTrial(game, contest.players, terms)
    with recording.working():
        if ruler := measure_ruler(store, recording.run.id, contest, game, watcher, stop):
            speed.prepare((a, b), terms.max_decisions / 2, watcher, stop)
            judge.begin(ruler)
            budget = _Budget(judge.trial, stop, watcher)
            session = Session(store, recording.run.id, {a.label: a, b.label: b}, budget, budget)
            last = min(seed + (game.distinct_seeds or MAX_GAMES), MAX_SEED + 1)
            watcher.stage("decisions at most", terms.max_decisions)
            judge.trial.ending = _play(judge, session, budget, contest, range(seed, last))
    return judge.finish(recording)


def _play(
    judge: PointsTrial, session: Session, budget: _Budget, contest: Contest, seeds: range
) -> Ending:
    width = max(player.concurrency for player in session.players.values())
    slots, errors_in_a_row = count(), 0
    for start in range(0, len(seeds), width):
        batch = seeds[start : start + width]
        fixtures = (
            Fixture(contest.conditions, seed, table) for seed in batch for table in contest.tables()
        )
        session.play(zip(slots, fixtures, strict=False))
        for seed in batch:
            if not all((seed, table) in budget.played for table in contest.tables()):
                return "budget" if budget.spent else "stopped"
            scored = judge.add(
                [
                    [
                        (budget.played.pop((seed, at)), at.index(label))
                        for at in contest.tables_for(label)
                    ]
                    for label in contest.players
                ]
            )
            errors_in_a_row = 0 if scored else errors_in_a_row + 1
            if judge.trial.settled or errors_in_a_row == GIVE_UP_AFTER:
                return "verdict" if scored else "errors"
    return "exhausted"
