"""A benchmark from plan to report: players, games, references, grades, figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from decision_arcade import catalog
from decision_arcade.episode import Episode
from decision_arcade.errors import BackendError, InputError
from decision_arcade.game import AnyGame, Json
from decision_arcade.players import specs
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.shortcuts import Shortcuts
from decision_arcade.runner import environment, grading, references, report, speed
from decision_arcade.runner.plan import Fixture, Plan
from decision_arcade.runner.play import Session
from decision_arcade.runner.spread import prepare_on_a_worker, spread
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.runner.workers import Mapper, in_this_process
from decision_arcade.store import episodes, runs
from decision_arcade.store.database import Store
from decision_arcade.store.runs import Run, Status

# What a run that was cut short may still spend on references and grades; `resume` does the rest.
_WRAP_UP_MINUTES = {"requested": 3 / 60, "timed out": 20 / 60}


def start(store: Store, plan: Plan, **params: object) -> Run:
    """Saves a new run. `params` join the plan's own in its report."""
    return runs.create(store, "benchmark", {**params, **plan.to_json()})


def reopen(store: Store, run: Run, allowed: Shortcuts) -> list[AnyPlayer]:
    """Takes over a saved run and makes its players again. Refuses if anything has changed."""
    if run.kind != "benchmark":
        raise InputError(f"only benchmarks can be resumed: run the {run.kind} command again")
    plan = Plan.from_json(run.params)
    playing = {label for contest in plan.contests for label in contest.players}
    labels = [label for label in plan.specs if label in playing]
    players = {label: specs.player(plan.specs[label], label) for label in labels}
    for contest in plan.contests:
        game = catalog.game(contest.conditions.game)
        if game.version != contest.conditions.version:
            raise InputError(
                f"cannot resume: {game.id} was version {contest.conditions.version}, "
                f"and is now version {game.version}"
            )
        # A run that was killed while its players were being checked has recorded nothing yet.
        if run.environment:
            _refuse_changes(run.environment, game, [players[name] for name in contest.players])
    speed.restrict(players.values(), allowed)
    for label, player in players.items():
        described = run.environment["players"][label] if run.environment else {}
        if not allowed.fast and described.get("path", {}).get("margin"):
            raise InputError(f"a run keeps its path, and {label}'s is fast: leave out --exact")
        speed.carry_over(player, described)
    runs.reopen(store, run)
    return list(players.values())


def _refuse_changes(recorded: Json, game: AnyGame, players: Sequence[AnyPlayer]) -> None:
    # Stored playthroughs hold a built-in game to its version; nothing holds a plug-in to its own.
    if catalog.is_plugin(game) and recorded["games"][game.id]["source"] != catalog.source_hash(
        game
    ):
        raise InputError(f"cannot resume: {game.id}'s file has been edited since the run began")
    before, now = recorded["games"][game.id]["oracle"], environment.oracle_of(game)
    if before != now:
        raise InputError(f"cannot resume: {game.id}'s oracle was {before}, and is now {now}")
    for player in players:
        if reason := why_not(player, game):
            raise InputError(f"cannot resume: {player.label} is unavailable: {reason}")
        if player.fingerprint(game) != recorded["fingerprints"][game.id][player.label]:
            raise InputError(f"cannot resume: {player.label} has changed since the run began")


def why_not(player: AnyPlayer, game: AnyGame) -> str | None:
    """Taking the fingerprint fetches the weights, so a failed download shows here."""
    try:
        if not (reason := player.unavailable(game)):
            player.fingerprint(game)
    except BackendError as error:
        return str(error)
    return reason


def _admit(run: Run, plan: Plan, players: Mapping[str, AnyPlayer], watcher: Watcher) -> None:
    """Skips those who cannot play, and records who the others are."""
    watcher.stage("checking players")
    games = [catalog.game(contest.conditions.game) for contest in plan.contests]
    fingerprints = {}
    for game, contest in zip(games, plan.contests, strict=True):
        reasons = {label: why_not(players[label], game) for label in contest.players}
        if contest.in_pairs and sum(not reason for reason in reasons.values()) == 1:
            reasons = {label: why or "no opponent is left" for label, why in reasons.items()}
        for label, reason in reasons.items():
            if reason:
                plan.skip(contest, label, reason)
                watcher.skipped(label, game.id, reason)
        fingerprints[game.id] = {name: players[name].fingerprint(game) for name in contest.players}
    run.params |= plan.to_json()
    run.environment = environment.describe(games, players.values())
    run.environment["fingerprints"] = fingerprints


def _choose_paths(run: Run, session: Session, fixtures: Sequence[Fixture], mapper: Mapper) -> None:
    """Saved before play, so that a run that is killed resumes on the same paths."""
    if not (undecided := list(speed.undecided(session.players.values()))):
        return
    if mapper is in_this_process:
        speed.prepare_to_play(undecided, fixtures, session.watcher, session.stop)
    else:
        prepare_on_a_worker(session, fixtures, mapper)
    for player in undecided:
        run.environment["players"][player.label] |= environment.of_player(player)
    runs.save(session.store, run)


def _play(run: Run, plan: Plan, session: Session, mapper: Mapper) -> None:
    done = episodes.scored_slots(session.store, run.id)
    slots = [slot for slot in enumerate(plan.fixtures()) if slot[0] not in done]
    fixtures = [fixture for _, fixture in slots]
    _choose_paths(run, session, fixtures, mapper)
    session.watcher.planned(fixtures)
    session.watcher.stage("playing", len(slots))
    from_workers: dict[str, Json] = {}
    try:
        if mapper is in_this_process:
            session.play(slots)
        else:
            from_workers = spread(session, slots, mapper)
    finally:
        for label in {label for _, fixture in slots for label in fixture.players}:
            if player := session.players.get(label):
                known = environment.of_player(player) | from_workers.get(label, {})
                run.environment["players"][label] |= known


def _wrap_up(run: Run, plan: Plan, session: Session, played: list[Episode], mapper: Mapper) -> bool:
    """Measures references and grades what was played. Says whether it got to the end."""
    stop = session.stop.leaving(_WRAP_UP_MINUTES["timed out"])
    if stop.requested or session.failed:
        stop = Stop(_WRAP_UP_MINUTES["requested" if stop.requested else "timed out"])
    seeds = {(each.conditions.game, each.seed) for each in played if each.scores is not None}
    contests = [
        replace(each, seeds=[seed for seed in each.seeds if (each.conditions.game, seed) in seeds])
        for each in plan.contests
    ]
    store, watcher = session.store, session.watcher
    measured = references.measure(store, run.id, contests, watcher, stop, mapper, played)
    grading.grade_missing(store, played, watcher, stop, mapper)
    return measured and not stop.due


def _status(plan: Plan, session: Session, played: Sequence[Episode], wrapped_up: bool) -> Status:
    scored = sum(episode.scores is not None for episode in played)
    if session.stop.requested:
        return "interrupted"
    if session.failed or (played and not scored):
        return "failed"
    if not played:
        return "empty"
    return "complete" if scored == plan.size and wrapped_up else "partial"


def execute(
    store: Store,
    run: Run,
    players: Sequence[AnyPlayer],
    *,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
    fail_fast: bool = False,
    together: bool = False,
    mapper: Mapper = in_this_process,
) -> Json:
    """Plays what the run still lacks, and returns its document. Ctrl+C ends it as `interrupted`."""
    plan = Plan.from_json(run.params)
    by_label = {player.label: player for player in players}
    watcher, stop = watcher or Watcher(), stop or Stop()
    session = Session(store, run.id, by_label, watcher, stop, fail_fast, together)
    speed.restrict(players, Shortcuts(fast=not plan.suite))
    figures, wrapped_up = None, False
    try:
        with stop.on_interrupt():
            if not run.environment:
                _admit(run, plan, by_label, watcher)
                runs.save(store, run)
            _play(run, plan, session, mapper)
        with stop.on_interrupt():
            played = episodes.of_run(store, run.id)
            with stop.on_interrupt():
                wrapped_up = _wrap_up(run, plan, session, played, mapper)
            run.status = _status(plan, session, played, wrapped_up)
            figures = report.figures(store, run, played)
    finally:
        if run.status == "running":
            run.status = "interrupted" if stop.requested else "failed"
        runs.save(store, run, figures)
    return report.document(store, run)
