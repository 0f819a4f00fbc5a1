"""Tests `exam` and `compare` by seeded simulation, on players of known strength.

    python benchmarks/verdicts.py [--full] [false-verdicts decisions coverage speed]

Suites are built under ARCADE_HOME on the first run. No run is saved.
"""

import argparse
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from resource import RUSAGE_CHILDREN, getrusage
from statistics import median
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from decision_arcade import catalog
from decision_arcade.commands import output
from decision_arcade.episode import Conditions
from decision_arcade.game import Json
from decision_arcade.match import Match
from decision_arcade.measure.skill import grade, skill
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.exams.compare import compare
from decision_arcade.runner.exams.positions import Suite, first_positions
from decision_arcade.runner.exams.suites import game_suite
from decision_arcade.runner.exams.verdict import Terms
from decision_arcade.runner.exams.whole_games import compare_by_points
from decision_arcade.store.database import opened

Rows = Iterator[list[str]]
Cluster = NDArray[np.float64]
UNLIMITED = Terms(max_decisions=2_000_000)


def comparisons(game: str, a: str, b: str, runs: int, terms: Terms) -> list[Json]:
    suite, players = game_suite(catalog.game(game)), (baseline(a, "A"), baseline(b, "B"))
    with opened(save=False) as store:
        return [compare(store, suite, *players, terms, seed=seed) for seed in range(runs)]


def false_verdicts(full: bool) -> Rows:
    """The real `compare`, on its defaults, between equal players that draw independently."""
    yield ["game", "both players", "runs", "better or worse", "same", "unclear"]
    cases = [("2048", "random", 1000), ("flappy", "noisy:0.9", 1000), ("dino", "noisy:0.5", 1000)]
    for game, spec, most in cases:
        runs = most if full else most // 25
        said = Counter(each["verdict"] for each in comparisons(game, spec, spec, runs, Terms()))
        counts = (said["better"] + said["worse"], said["same"], said["unclear"])
        yield [game, spec, f"{runs:,}", *(f"{count / runs:.1%}" for count in counts)]


def decisions(full: bool) -> Rows:
    """What it takes to find noisy:0.1 better than random at 2048, both players counted."""
    yield ["measure", "runs", "found better", "median decisions", "quartiles", "times skill's"]
    by_skill = comparisons("2048", "noisy:0.1", "random", 400 if full else 60, Terms())
    game, players = catalog.game("2048"), (baseline("noisy:0.1"), baseline("random"))
    with opened(save=False) as store:
        by_points = [
            compare_by_points(store, game, *players, UNLIMITED, seed=10_000 * run)
            for run in range(41 if full else 3)
        ]
    fewest = median(report["decisions"] for report in by_skill)
    for name, reports in (("skill", by_skill), ("points", by_points)):
        found = sum(report["verdict"] == "better" for report in reports) / len(reports)
        low, middle, high = np.percentile([each["decisions"] for each in reports], [25, 50, 75])
        spread, times = f"{low:,.0f} to {high:,.0f}", f"{middle / fewest:.1f}"
        yield [name, str(len(reports)), f"{found:.1%}", f"{middle:,.0f}", spread, times]


def exam_population(suite: Suite, specs: Sequence[str]) -> list[Cluster]:
    """A suite's groups, graded. Several `specs` take turns by group: a player with bad days."""
    players = [baseline(spec) for spec in specs]
    return [
        np.array(
            [
                position.graded(players[index % len(players)].choose(suite.turn(position)))
                for position in group
            ]
        )
        for index, group in enumerate(first_positions(suite.groups(), 5000))
    ]


def game_population(game_id: str, spec: str, games: int) -> list[Cluster]:
    """Whole games, graded."""
    game, player, population = catalog.game(game_id), baseline(spec), []
    for seed in range(games):
        match, grades = Match(game, Conditions.of(game), seed), []
        while not match.over:
            move = match.step(player)
            if len(move.turn.keys) > 1:
                grades.append(grade(move.turn.values(), move.action))
        population.append(np.array(grades))
    return population


def covered(population: Sequence[Cluster], size: int, runs: int, *, alike: bool) -> list[str]:
    """The truth, and the coverage and mean width of intervals on `size` drawn clusters."""
    truth, draws = skill(population).value, np.random.default_rng(0)
    samples = draws.integers(len(population), size=(runs, size))
    found = [skill([population[at] for at in sample], alike=alike).interval for sample in samples]
    low, high = np.array(found).T
    hits = np.mean((low <= truth) & (truth <= high))
    return [output.number(truth), f"{hits:.1%}", output.number(np.mean(high - low))]


def coverage(full: bool) -> Rows:
    """Skill's intervals, on samples drawn from a population whose skill is known."""
    yield ["game", "player", "sample", "true skill", "coverage", "mean width"]
    runs = 2000 if full else 300
    for game in ("2048", "sudoku", "chess", "dino", "flappy"):
        suite = game_suite(catalog.game(game))
        for specs in (["random"], ["greedy"], ["noisy:0.97"], ["oracle", "oracle", "random"]):
            if suite.size() and len(specs) > 1:
                continue
            population = exam_population(suite, specs)
            size = round(200 / np.mean([len(group) for group in population]))
            name = specs[0] if len(specs) == 1 else "random in a third of games"
            yield [game, name, "200 positions", *covered(population, size, runs, alike=True)]
    for game, spec in (("2048", "greedy"), ("sudoku", "noisy:0.9"), ("dino", "noisy:0.9")):
        population = game_population(game, spec, 300 if full else 60)
        yield [game, spec, "10 games", *covered(population, 10, runs, alike=False)]


def speed(full: bool) -> Rows:
    """The whole command, from the start of Python, once its suite is built."""
    yield ["game", "player", "positions", "seconds", "CPU seconds"]
    for game in ("2048", "sudoku", "chess"):
        for _ in first_positions(game_suite(catalog.game(game)).groups(), 5000):
            pass
        for spec in ("random", "greedy", "oracle") if full else ("greedy",):
            words = ["exam", "--game", game, "--players", spec, "--positions", "5000", "--no-save"]
            before, began = sum(getrusage(RUSAGE_CHILDREN)[:2]), perf_counter()
            command = [sys.executable, "-m", "decision_arcade", *words]
            subprocess.run(command, check=True, capture_output=True)
            spent = (perf_counter() - began, sum(getrusage(RUSAGE_CHILDREN)[:2]) - before)
            yield [game, spec, "5,000", *map(output.number, spent)]


PARTS: dict[str, Callable[[bool], Rows]] = {
    "false-verdicts": false_verdicts,
    "decisions": decisions,
    "coverage": coverage,
    "speed": speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulated proofs of exam and compare.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--full", action="store_true", help="the sizes that the docs report")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in args.parts or PARTS:
        headings, *rows = PARTS[name](args.full)
        output.console().print(output.table(PARTS[name].__doc__, headings, rows, 2), "")


if __name__ == "__main__":
    main()
