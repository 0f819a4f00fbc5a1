"""Measures chance, `fixed` and the oracle on a run's own seeds."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from decision_arcade import catalog
from decision_arcade.episode import Conditions, Episode
from decision_arcade.game import AnyGame
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.plan import Contest, Fixture
from decision_arcade.runner.play import open_match, seat
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.runner.workers import Mapper, in_this_process
from decision_arcade.store import references
from decision_arcade.store.database import Store
from decision_arcade.store.references import Reference

CHANCE_GAMES = 32
REFERENCE_SPECS = {"chance": "random", "fixed": "fixed", "oracle": "oracle"}

_Seating = tuple[Conditions, int, tuple[str, ...]]


class _Task(NamedTuple):
    """One reference's games on one seed: each a fixture, with the reference's label in it."""

    name: str
    fingerprint: str
    games: list[tuple[str, Fixture]]
    recipe: str

    def scored(self, scores: list[float]) -> Reference:
        fixture = self.games[0][1]
        return Reference(fixture.conditions.game, self.name, fixture.seed, self.recipe, scores)


def _tasks(game: AnyGame, contest: Contest) -> Iterator[_Task]:
    for name, spec in REFERENCE_SPECS.items():
        player = baseline(spec)
        if player.unavailable(game):
            continue
        repeats = -(-CHANCE_GAMES // len(contest.tables_for(name)))
        labels = [f"chance#{index}" for index in range(repeats)] if name == "chance" else [name]
        tables = [(label, table) for label in labels for table in contest.tables_for(label)]
        fingerprint = player.fingerprint(game)
        shared = json.dumps([contest.conditions, catalog.source_hash(game), fingerprint, tables])
        for seed in contest.seeds:
            tapes = contest.tapes.get(seed)
            recipe = sha256(f"{shared}{json.dumps([seed, tapes], sort_keys=True)}".encode())
            games = [(label, Fixture(contest.conditions, seed, at, tapes)) for label, at in tables]
            yield _Task(name, fingerprint, games, recipe.hexdigest()[:32])


def _play(task: _Task) -> Reference | None:
    """None if the oracle failed."""
    scores = []
    for label, fixture in task.games:
        match = open_match(fixture)
        match.run(seat(fixture.players, {label: baseline(REFERENCE_SPECS[task.name], label)}))
        if match.error:
            return None
        scores.append(match.scores[fixture.players.index(label)])
    return task.scored(scores)


def _own_scores(played: Iterable[Episode]) -> dict[_Seating, float]:
    """The run's scores by who sat where, each measured player under its fingerprint."""
    found = {}
    for episode in played:
        for index, score in enumerate(episode.scores or ()):
            table = _as_seen_by(episode.players, index, episode.fingerprints[index])
            found[episode.conditions, episode.seed, table] = score
    return found


def _as_seen_by(labels: tuple[str, ...], index: int, fingerprint: str) -> tuple[str, ...]:
    return (*labels[:index], fingerprint, *labels[index + 1 :])


def _already_played(task: _Task, own: dict[_Seating, float]) -> list[float] | None:
    """A run that names `fixed` or `oracle` has played their reference games. Chance draws anew."""
    if task.name == "chance":
        return None
    seatings = [
        (at.conditions, at.seed, _as_seen_by(at.players, at.players.index(label), task.fingerprint))
        for label, at in task.games
    ]
    return [own[seating] for seating in seatings] if own.keys() >= set(seatings) else None


def _put_in_order(tasks: list[_Task], played: Iterable[Episode]) -> None:
    """For a run that is cut short. Seeds that the slowest player reached come first, as it has no
    points without them all; and solo games before two-seat ones, which take far longer.
    """
    games = Counter((each.conditions, each.seed) for each in played if each.scores is not None)
    most = {conditions: count for (conditions, _), count in reversed(games.most_common())}

    def place(task: _Task) -> tuple[bool, int, str, int]:
        conditions, seed, seated, _ = task.games[0][1]
        return games[conditions, seed] < most.get(conditions, 0), len(seated), conditions.game, seed

    tasks.sort(key=place)


def measure(
    store: Store,
    run_id: str,
    contests: Iterable[Contest],
    watcher: Watcher,
    stop: Stop,
    mapper: Mapper = in_this_process,
    played: Sequence[Episode] = (),
) -> bool:
    """Saves the references of each contest's seeds, and says whether it has them all.

    It reuses those that any run has measured, and the games in `played`.
    """
    own = _own_scores(played)
    reused, missing = [], []
    for contest in contests:
        if contest.in_pairs:
            continue
        for task in _tasks(catalog.game(contest.conditions.game), contest):
            if scores := _already_played(task, own) or references.known(store, task.recipe):
                reused.append(task.scored(scores))
            else:
                missing.append(task)
    references.add(store, run_id, reused)
    _put_in_order(missing, played)
    watcher.stage("reference games", len(missing))
    left = len(missing)
    for batch in mapper(_play, missing, stop):
        measured = list(filter(None, batch))
        references.add(store, run_id, measured)
        watcher.advanced(len(batch))
        left -= len(measured)
    return not left
