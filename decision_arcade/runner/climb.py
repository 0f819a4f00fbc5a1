"""A ladder run: plays what the store lacks, gives newcomers a short exam, and refits."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from statistics import fmean

from decision_arcade import catalog
from decision_arcade.episode import Conditions
from decision_arcade.game import DEFAULT_CONTROL, AnyGame, Control, Json
from decision_arcade.measure.stability import consensus
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.baselines import baseline
from decision_arcade.runner import grading, ladder, speed
from decision_arcade.runner.benchmark import why_not
from decision_arcade.runner.exams import suites
from decision_arcade.runner.exams.positions import first_positions
from decision_arcade.runner.exams.sitting import Candidate, Sitting, tasks_of
from decision_arcade.runner.plan import DEFAULT_GAMES, Contest, Fixture, Plan, make_plan
from decision_arcade.runner.play import Session
from decision_arcade.runner.pool import identity
from decision_arcade.runner.recording import Recording
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.store import episodes, grades
from decision_arcade.store.database import Store

EXAM_POSITIONS = 20
EXAM_ORDERS = 3

Fingerprints = Mapping[str, Mapping[str, str]]
"""By game, then label."""


def climb(
    store: Store,
    games: Sequence[AnyGame],
    players: Sequence[AnyPlayer],
    *,
    count: int = DEFAULT_GAMES,
    control: Control = DEFAULT_CONTROL,
    max_plies: int | None = None,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Json:
    """Brings `players` up to `count` seeds of each game, and returns the saved ladder."""
    watcher, stop = watcher or Watcher(), stop or Stop()
    asked_for = {player.label for player in players}
    players = _with_anchor(players)
    plan = make_plan(games, players, count=count, control=control, max_plies=max_plies)
    for contest in plan.contests:
        contest.opponents = ()
    params = {"games": [game.id for game in games], "players": list(plan.specs), "seeds": count}
    recording = Recording(store, "ladder", {**params, "control": control}, games, players, stop)
    session = Session(store, recording.run.id, {p.label: p for p in players}, watcher, stop)
    fingerprints: dict[str, dict[str, str]] = {}
    missing: list[Fixture] = []
    finished = False
    with recording.working():
        watcher.stage("checking players")
        for contest in plan.contests:
            fingerprints[contest.conditions.game] = _admit(plan, contest, session)
        missing = list(_missing(store, plan, fingerprints))
        speed.prepare_to_play(players, missing, watcher, stop)
        watcher.planned(missing)
        watcher.stage("playing", len(missing))
        session.play(enumerate(missing))
        for contest in plan.contests:
            _examine(session, contest.conditions, fingerprints[contest.conditions.game])
        traced = (each for each in episodes.of_run(store, recording.run.id) if each.calls)
        grading.grade_missing(store, traced, watcher, stop)
        finished = not stop.due

    played = episodes.of_run(store, recording.run.id)
    labels = {
        identity(catalog.game(game), fingerprint): label
        for game, by_label in fingerprints.items()
        for label, fingerprint in by_label.items()
    }
    errors = [
        {"game": each.conditions.game, "seed": each.seed, "error": each.error}
        for each in played
        if each.error
    ]
    report = {
        **ladder.standing(store, [contest.conditions for contest in plan.contests], labels),
        "played": len(played),
        "reused": plan.size - len(missing) if missing or finished else 0,
        "errors": errors,
        "skipped": [skip._asdict() for skip in plan.skipped],
    }
    rated = any(row["elo"] is not None for row in report["ratings"])
    scored = rated and bool(asked_for & set(labels.values()))
    return recording.finish(report, scored=scored, errors=bool(errors), cut_short=not finished)


def _with_anchor(players: Sequence[AnyPlayer]) -> list[AnyPlayer]:
    if any(player.spec == ladder.ANCHOR for player in players):
        return list(players)
    taken = any(player.label == ladder.ANCHOR for player in players)
    return [*players, baseline(ladder.ANCHOR, "chance" if taken else None)]


def _admit(plan: Plan, contest: Contest, session: Session) -> dict[str, str]:
    """The fingerprints of those who can play, by label. One model gets one rating."""
    game = catalog.game(contest.conditions.game)
    labels: dict[str, str] = {}
    for label in list(contest.players):
        player = session.players[label]
        reason = why_not(player, game)
        if not reason and (first := labels.setdefault(player.fingerprint(game), label)) != label:
            reason = f"it is the same player as {first}"
        if reason:
            plan.skip(contest, label, reason)
            session.watcher.skipped(label, game.id, reason)
    return {label: fingerprint for fingerprint, label in labels.items()}


def _missing(store: Store, plan: Plan, fingerprints: Fingerprints) -> Iterator[Fixture]:
    saved = {
        (contest.conditions.game, result.seed, result.fingerprints)
        for contest in plan.contests
        for result in episodes.pooled(store, contest.conditions)
    }
    for fixture in plan.fixtures():
        game = fixture.conditions.game
        seated = tuple(fingerprints[game][label] for label in fixture.players)
        if (game, fixture.seed, seated) not in saved:
            yield fixture


def _examine(session: Session, conditions: Conditions, fingerprints: Mapping[str, str]) -> None:
    """Saves the stability of each player that has none yet and answers the whole exam."""
    game, store = catalog.game(conditions.game), session.store
    known = grades.stabilities(store, conditions)
    new = [label for label, fingerprint in fingerprints.items() if fingerprint not in known]
    if not new or session.halted or suites.unavailable(game):
        return
    session.watcher.stage(f"{game.id} stability", EXAM_POSITIONS * EXAM_ORDERS)
    suite = suites.game_suite(game, conditions.control)
    groups = first_positions(suite.groups(), EXAM_POSITIONS)
    tasks = [task for group in groups for task in tasks_of(suite, group, EXAM_ORDERS)]
    candidates = [Candidate(session.players[label], [suite], 0) for label in new]
    rows = []
    sitting = Sitting(session.run_id, session.traces, session.stop)
    with session.traces, closing(sitting.replies(candidates, tasks)) as replies:
        for _, row in replies:
            rows.append(row)
            session.watcher.advanced()
    for index, label in enumerate(new):
        answers = [answer for row in rows if (answer := row[index].answer)]
        if len(answers) == len(tasks):
            votes = (
                consensus(answers[at : at + EXAM_ORDERS], list(tasks[at].position.values))
                for at in range(0, len(tasks), EXAM_ORDERS)
            )
            found = [vote.stability for vote in votes if vote.stability is not None]
            stability = fmean(found) if found else None
            grades.add_stability(store, session.run_id, conditions, fingerprints[label], stability)
