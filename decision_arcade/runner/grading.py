"""Grades saved episodes against the oracle, after they are played and only once."""

import json
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decision_arcade import catalog, replay
from decision_arcade.episode import WAITING_CLOCK, Episode
from decision_arcade.errors import BackendError, IllegalActionError
from decision_arcade.game import AnyGame, Json
from decision_arcade.measure.intervals import Floats
from decision_arcade.measure.skill import Grade, grade
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.plan import PANEL_PREFIX
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.runner.workers import Mapper, in_this_process
from decision_arcade.store import grades, traces
from decision_arcade.store.database import Store
from decision_arcade.store.grades import DECISION, Decisions, Graded

_ORACLE_PREFIX = baseline("oracle").fingerprint() + ":"


class _Task(NamedTuple):
    episode: Episode
    seat: int
    recipe: str


def played_by_oracle(episode: Episode, seat: int) -> bool:
    """Whether the seat played the best option every time, so that no search is needed."""
    on_time = episode.conditions.clock == WAITING_CLOCK
    return on_time and episode.fingerprints[seat].startswith(_ORACLE_PREFIX)


def losses(decisions: Decisions) -> Floats:
    columns = Grade(*decisions["grade"].T)
    return np.asarray(columns.loss)


def is_blunder(game: AnyGame, loss: Floats) -> NDArray[np.bool]:
    return loss >= game.blunder - 1e-9


def _why_ungraded(game: AnyGame, episode: Episode) -> str | None:
    if episode.conditions.version != game.version:
        return f"it was played on version {episode.conditions.version} of {game.id}"
    return game.oracle_unavailable()


def _tasks(episodes: Iterable[Episode], with_panel: bool) -> Iterator[_Task]:
    oracles: dict[tuple[str, int], list[str] | None] = {}
    for episode in episodes:
        version = episode.conditions[:2]
        if version not in oracles:
            game = catalog.game(episode.conditions.game)
            usable = not _why_ungraded(game, episode)
            oracles[version] = [game.oracle_id(), catalog.source_hash(game)] if usable else None
        if not oracles[version]:
            continue
        # The checksum covers what was played, but not which replies were invalid.
        invalid = [call.step + call.lag for call in episode.calls if call.invalid]
        for seat, label in enumerate(episode.players):
            wanted = with_panel or not label.startswith(PANEL_PREFIX)
            if wanted and not played_by_oracle(episode, seat):
                basis = json.dumps(
                    [oracles[version], episode.checksum or episode.id, seat, invalid]
                )
                yield _Task(episode, seat, sha256(basis.encode()).hexdigest()[:32])


def _value(task: _Task) -> tuple[str, Decisions | None]:
    """No decisions if the oracle failed, or if the game no longer plays as it was recorded."""
    rows = []
    try:
        for turn, key in replay.choices(catalog.game(task.episode.conditions.game), task.episode):
            if turn.seat == task.seat:
                values = turn.values()
                best = max(turn.keys, key=values.__getitem__)
                rows.append((turn.step, turn.keys.index(best), grade(values, key)))
    except (BackendError, IllegalActionError):
        return task.recipe, None
    return task.recipe, np.array(rows, dtype=DECISION)


def _mark_traces(store: Store, episode: Episode, decisions: Decisions) -> None:
    """A trace is filed under the step that was asked, a grade under the step that was played."""
    if asked := {call.step + call.lag: call.step for call in episode.calls if call.by_model}:
        loss = losses(decisions)
        blunders = is_blunder(catalog.game(episode.conditions.game), loss)
        rows = zip(decisions["step"].tolist(), loss.tolist(), blunders.tolist(), strict=True)
        marks = [(asked[step], lost, blunder) for step, lost, blunder in rows if step in asked]
        traces.mark(store, episode.id, marks)


def _save(store: Store, done: Sequence[tuple[_Task, Decisions]]) -> None:
    # Marks go first: an episode that has grades is not visited again.
    for task, decisions in done:
        _mark_traces(store, task.episode, decisions)
    grades.add(store, (Graded(task.episode.id, *task[1:], decisions) for task, decisions in done))


def grade_missing(
    store: Store,
    episodes: Iterable[Episode],
    watcher: Watcher,
    stop: Stop,
    mapper: Mapper = in_this_process,
    with_panel: bool = False,
) -> None:
    """Saves the grades that these saved episodes lack, and marks their traces."""
    reused = []
    missing: dict[str, list[_Task]] = {}
    for task in _tasks(episodes, with_panel):
        if task.recipe in grades.recipes(store, task.episode.id):
            continue
        if (decisions := grades.known(store, task.recipe)) is None:
            missing.setdefault(task.recipe, []).append(task)
        else:
            reused.append((task, decisions))
    _save(store, reused)
    watcher.stage("grading", len(missing))
    for batch in mapper(_value, [alike[0] for alike in missing.values()], stop):
        valued = ((missing[recipe], found) for recipe, found in batch if found is not None)
        _save(store, [(task, found) for alike, found in valued for task in alike])
        watcher.advanced(len(batch))


def step_grades(store: Store, episode: Episode) -> Json:
    """A saved episode's grades for its replay, one for each step that offered a choice."""
    game = catalog.game(episode.conditions.game)
    grade_missing(store, [episode], Watcher(), Stop(), with_panel=True)
    stored: dict[int, tuple[float, bool, int | None]] = {}
    for seat in range(game.seats):
        if (decisions := grades.of_seat(store, episode.id, seat)) is not None:
            loss = losses(decisions)
            marks = zip(loss.tolist(), is_blunder(game, loss).tolist(), strict=True)
            stored |= {
                int(decision["step"]): (*mark, int(decision["best_option"]))
                for decision, mark in zip(decisions, marks, strict=True)
            }
        elif not played_by_oracle(episode, seat):
            reason = _why_ungraded(game, episode) or "the oracle could not value this game"
            return {"ungraded": reason, "grades": []}
    found = []
    for turn, key in replay.choices(game, episode):
        lost, blunder, best = stored.get(turn.step, (0.0, False, None))
        mark = {"loss": lost, "blunder": blunder, "best": key if best is None else turn.keys[best]}
        found.append({"step": turn.step, "seat": turn.seat, **mark})
    return {"ungraded": None, "grades": found}
