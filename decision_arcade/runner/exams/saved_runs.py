"""Compares players of two saved runs, with no model, where their conditions are equal."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from decision_arcade import catalog
from decision_arcade.episode import Episode
from decision_arcade.errors import InputError, unknown
from decision_arcade.game import Json
from decision_arcade.runner.exams.compare import SkillTrial
from decision_arcade.runner.exams.file_suite import FileSuite
from decision_arcade.runner.exams.positions import checksum, covering
from decision_arcade.runner.exams.sitting import Reply
from decision_arcade.runner.exams.suites import game_suite
from decision_arcade.runner.exams.verdict import Terms
from decision_arcade.runner.exams.whole_games import PointsTrial, check_has_points, measure_ruler
from decision_arcade.runner.plan import Contest, Plan
from decision_arcade.runner.recording import Recording
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.store import episodes, runs
from decision_arcade.store.database import Store
from decision_arcade.store.runs import Run
from decision_arcade.turn import Answer

MEASURES = {"exam": "skill", "benchmark": "points"}
_RUN_NAME = re.compile(r"(last|[0-9a-f]{4,})(?::(.+))?", re.IGNORECASE)


class Saved(NamedTuple):
    """One player of a saved run."""

    run: Run
    label: str

    def __str__(self) -> str:
        return f"{self.run.id}:{self.label}"


def names_a_run(text: str) -> bool:
    return _RUN_NAME.fullmatch(text.strip()) is not None


def find(store: Store, text: str) -> Saved:
    """Reads `RUN:LABEL`, or `RUN` alone if it has one player."""
    name, _, label = text.strip().partition(":")
    run = runs.find(store, name)
    if run.kind not in MEASURES:
        raise InputError(f"run {run.id} is a {run.kind}: compare two exams or two benchmarks")
    labels = run.params["players"]
    if not label and len(labels) > 1:
        raise InputError(
            f"say which player, as in {run.id}:{labels[0]}; it has {', '.join(labels)}"
        )
    alike = [each for each in labels if each.casefold() == (label or each).casefold()]
    if not alike:
        raise unknown(f"player of run {run.id}", label, labels)
    return Saved(run, alike[0])


def compare_saved(
    store: Store,
    a: Saved,
    b: Saved,
    terms: Terms | None = None,
    *,
    game: str | None = None,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Json:
    """Two exams by skill, or two benchmarks by points, on everything that both played."""
    if a.run.kind != b.run.kind:
        raise InputError("one run is an exam and the other a benchmark: compare two of a kind")
    shared = [name for name in a.run.params["games"] if name in b.run.params["games"]]
    if a.run.params.get("file") and b.run.params.get("file"):
        shared = [""]
    if game in shared or (game is None and len(shared) == 1):
        judge = _exams if a.run.kind == "exam" else _benchmarks
        name = shared[0] if game is None else game
        return judge(store, (a, b), name, terms or Terms(), watcher or Watcher(), stop or Stop())
    if game is None and shared:
        raise InputError(
            f"the runs share several games: add --game with one of {', '.join(shared)}"
        )
    raise InputError(f"runs {a.run.id} and {b.run.id} did not both play {game or 'the same game'}")


def _check_equal(pair: Sequence[Saved], conditions: Sequence[Json]) -> None:
    for name, first in conditions[0].items():
        if first != (second := conditions[1][name]):
            raise InputError(
                f"runs {pair[0].run.id} and {pair[1].run.id} differ in {name} ({first} and "
                f"{second}), so they cannot be compared"
            )


def _result(store: Store, saved: Saved, game: str) -> Json:
    for result in (runs.report(store, saved.run) or {}).get("results", ()):
        if result["player"] == saved.label and game in ("", result["game"]) and result["n"]:
            return dict(result)
    raise InputError(f"{saved} has no answers to compare")


def _replies(result: Json) -> Iterator[Reply]:
    choices, unscored = iter(result["choices"]), set(result["unscored"])
    for index in range(result["n"] + len(unscored)):
        yield Reply(error=result["error"]) if index in unscored else Reply(Answer(next(choices)))


def _exams(
    store: Store, pair: Sequence[Saved], game: str, terms: Terms, watcher: Watcher, stop: Stop
) -> Json:
    results = [_result(store, saved, game) for saved in pair]
    conditions = [
        {"control": run.params["control"], "seed": run.params["seed"], "positions": result["suite"]}
        for (run, _), result in zip(pair, results, strict=True)
    ]
    _check_equal(pair, conditions)
    params = pair[0].run.params
    suite = game_suite(catalog.game(game), params["control"]) if game else FileSuite(params["file"])
    sizes = [result["n"] + result["errors"] for result in results]
    watcher.stage("drawing positions")
    groups = list(covering(suite.groups(params["seed"]), max(sizes)))
    drawn = list(chain.from_iterable(groups))
    saved = [result["checksum"] for result in results]
    if suite.id != results[0]["suite"] or saved != [checksum(drawn[:size]) for size in sizes]:
        raise InputError(f"{suite.name} has changed since these exams: sit them again")
    labels = list(map(str, pair))
    params = terms.params("skill", suite.name, labels) | {"seed": params["seed"]} | suite.params()
    recording = Recording(store, "compare", params, suite.games(), (), stop)
    judge = SkillTrial(suite, labels, terms)
    with recording.working():
        rows = zip(*map(_replies, results), strict=False)
        judge.trial.begin(suite.bounds())
        for group in groups:
            if len(replies := list(islice(rows, len(group)))) == len(group):
                judge.add(group, replies)
        judge.trial.ending = "exhausted"
    return judge.finish(recording)


def _contest(saved: Saved, game: str) -> Contest:
    contests = Plan.from_json(saved.run.params).contests
    contest = next(each for each in contests if each.conditions.game == game)
    if contest.in_pairs:
        raise InputError(f"run {saved.run.id} paired its players: points need --format average")
    return contest


def _by_seed(store: Store, saved: Saved, contest: Contest) -> dict[int, list[tuple[Episode, int]]]:
    """The player's episodes, with its seat, on each seed that it played in full."""
    found = defaultdict(list)
    for episode in episodes.of_run(store, saved.run.id):
        if episode.conditions == contest.conditions and saved.label in episode.players:
            found[episode.seed].append((episode, episode.players.index(saved.label)))
    tables = len(contest.tables_for(saved.label))
    return {seed: own for seed, own in found.items() if len(own) == tables}


def _benchmarks(
    store: Store, pair: Sequence[Saved], name: str, terms: Terms, watcher: Watcher, stop: Stop
) -> Json:
    game, contests = catalog.game(name), [_contest(saved, name) for saved in pair]
    conditions = [
        contest.conditions._asdict()
        | {"seats": contest.seats, "panel": contest.opponents}
        | {"written luck": contest.tapes and f"{hash(repr(contest.tapes)):x}"}
        for contest in contests
    ]
    _check_equal(pair, conditions)
    control = contests[0].conditions.control
    if contests[0].conditions.version != game.version:
        raise InputError(f"{name} has changed since these runs: play them again")
    check_has_points(game, control)
    played = [_by_seed(store, *each) for each in zip(pair, contests, strict=True)]
    if not (seeds := sorted(played[0].keys() & played[1].keys())):
        raise InputError(f"{pair[0]} and {pair[1]} finished no seed of {name} in common")
    labels = list(map(str, pair))
    params = terms.params("points", name, labels) | {"control": control}
    recording = Recording(store, "compare", params, [game], (), stop)
    judge = PointsTrial(game, labels, terms)
    if len({saved.run.environment["games"][name]["source"] for saved in pair}) > 1:
        judge.trial.notes.append(
            f"the file of {name} was edited between the runs, under one version"
        )
    with recording.working():
        if ruler := measure_ruler(store, recording.run.id, contests[0], game, watcher, stop):
            judge.begin(ruler)
            for seed in seeds:
                judge.add([own[seed] for own in played])
                for side, own in zip(judge.trial.sides, played, strict=True):
                    side.decisions += sum(_decisions(*each) for each in own[seed])
            judge.trial.ending = "exhausted"
    return judge.finish(recording)


def _decisions(episode: Episode, seat: int) -> int:
    """A model's calls. A baseline leaves none, so its share of the moves stands in."""
    calls = sum(call.seat == seat for call in episode.calls)
    return calls or len(episode.actions) // len(episode.players)
