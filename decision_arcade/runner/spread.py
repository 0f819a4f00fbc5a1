"""Plays a session's fixtures on workers, with the results that one process would get."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from decision_arcade import catalog
from decision_arcade.backends.fast.paths import EXACT, ComputePath
from decision_arcade.episode import Episode
from decision_arcade.game import Json
from decision_arcade.match import Match, Move
from decision_arcade.players import specs
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.pipeline import BackedModel
from decision_arcade.runner import speed
from decision_arcade.runner.plan import Fixture
from decision_arcade.runner.play import Session, Slot, finish, open_match, seat
from decision_arcade.runner.workers import Mapper
from decision_arcade.store.traces import Trace


class _Task(NamedTuple):
    slot: int
    fixture: Fixture
    described: dict[str, Json]
    """By label: the spec, and the path that the player must take."""
    fingerprints: tuple[str, ...]


class _Played(NamedTuple):
    slot: int
    episode: Episode
    traces: list[Trace]
    descriptions: dict[str, Json]


@cache
def _player(label: str, spec: str) -> AnyPlayer:
    return specs.player(spec, label)


def _choose_path(task: tuple[str, str, float, bool]) -> ComputePath:
    label, spec, decisions, alone = task
    player = _player(label, spec)
    speed.prepare([player], decisions, alone=alone)
    return (isinstance(player, BackedModel) and player.path) or EXACT


def prepare_on_a_worker(session: Session, fixtures: Sequence[Fixture], mapper: Mapper) -> None:
    """A worker calibrates, as it has the hardware that will play, and its choice binds all."""
    alone = speed.is_timed(fixtures)
    for player in speed.undecided(session.players.values()):
        session.watcher.stage(f"choosing {player.label}'s path")
        task = player.label, player.spec, speed.expected_decisions(fixtures, player.label), alone
        for (path,) in mapper(_choose_path, [task], session.stop):
            player.take(path)


def _play(task: _Task) -> _Played:
    def on_move(match: Match, move: Move) -> None:
        if move.question is not None:
            traces.append(Trace.of(match.id, move))

    traces: list[Trace] = []
    own = {label: _player(label, each["spec"]) for label, each in task.described.items()}
    for label, described in task.described.items():
        speed.carry_over(own[label], described)
    match = open_match(task.fixture)
    episode = finish(match, seat(task.fixture.players, own), on_move, task.fingerprints)
    models = {label: player.describe() for label, player in own.items() if not player.baseline}
    return _Played(task.slot, episode, traces, models)


def spread(session: Session, slots: Sequence[Slot], mapper: Mapper) -> dict[str, Json]:
    """Returns what the workers' models say of themselves, by label.

    A server's players stay in this process: each worker would have a semaphore of its own, and
    together they would pass the server's limit.
    """
    here, away = [], []
    described = {label: player.describe() for label, player in session.players.items()}
    for slot, fixture in slots:
        own = {name: session.players[name] for name in fixture.players if name in session.players}
        if any(player.served for player in own.values()):
            here.append((slot, fixture))
            continue
        game = catalog.game(fixture.conditions.game)
        fingerprints = tuple(each.fingerprint(game) for each in seat(fixture.players, own))
        away.append(_Task(slot, fixture, {name: described[name] for name in own}, fingerprints))
    descriptions: dict[str, Json] = {}

    def collect() -> None:
        for batch in mapper(_play, away, session.stop):
            for played in batch:
                descriptions.update(played.descriptions)
                for trace in played.traces:
                    session.traces.add(trace)
            session.record([(played.slot, played.episode) for played in batch])
            if session.halted:
                break

    # Side by side, so that a run that is cut short has seeds that both kinds have played.
    session.play(here, collect)
    return descriptions
