"""What the harness costs: the loop for each decision, `--jobs 2`, and every command at two sizes.

Each command runs in a process of its own on a fresh data folder, so nothing is reused but Numba's
compiled code and, where the row says so, an exam's suite.
"""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from decision_arcade import catalog
from decision_arcade.commands import output
from decision_arcade.episode import Episode
from decision_arcade.game import AnyGame
from decision_arcade.players.wrap import wrap
from decision_arcade.runner import benchmark
from decision_arcade.runner.plan import make_plan
from decision_arcade.runner.play import Session
from decision_arcade.store import episodes
from decision_arcade.store.database import opened

PLAY = "benchmark --game 2048,dino,flappy,sudoku --players random greedy --games {n}"
EXAM = "exam --game 2048 --players greedy --positions {n}"
COMMANDS = [
    # What is timed, what is run before it, and the small n.
    ("--help", None, 0),
    ("models", None, 0),
    ("benchmark --quick", None, 0),
    ("ask --game 2048 --player oracle", None, 0),
    (PLAY, None, 5),
    ("benchmark --game chess --players greedy --games {n}", None, 1),
    ("runs show last", PLAY, 5),
    ("runs export last", PLAY, 5),
    ("replay last --verify", PLAY, 5),
    (EXAM, None, 500),
    (EXAM, EXAM, 500),
    ("compare random other=random --game 2048 --margin 0.1 --max-decisions {n}", None, 1000),
    ("ladder --game 2048,dino --players fixed greedy --games {n}", None, 10),
    ("dataset --game 2048 --rows {n} --out rows.jsonl", None, 5000),
]


def seconds(command: str, before: str | None = None) -> float:
    with TemporaryDirectory() as folder:
        env = os.environ | {"ARCADE_HOME": str(Path(folder, "home"))}
        for line in filter(None, (before, command)):
            words = [sys.executable, "-m", "decision_arcade", *shlex.split(line)]
            started = perf_counter()
            subprocess.run(words, env=env, cwd=folder, check=True, capture_output=True)
        return perf_counter() - started


def play_instantly(game: AnyGame, games: int) -> tuple[float, list[Episode]]:
    """The seconds of a model that takes no time: wording, checks, trace and episode saved."""
    player = wrap(lambda state, instructions, criteria: {next(iter(criteria)): 1.0}, "instant")
    plan = make_plan([game], [player], count=games, seed=5000)
    with opened(save=False) as store:
        run = benchmark.start(store, plan)
        started = perf_counter()
        Session(store, run.id, {player.label: player}).play(enumerate(plan.fixtures()))
        return perf_counter() - started, episodes.of_run(store, run.id)


def engine_seconds(game: AnyGame, played: list[Episode]) -> float:
    """The same games by the engine alone: its rules, and its wording where a model was asked."""
    started = perf_counter()
    for episode in played:
        state, control = game.reset(episode.seed), episode.conditions.control
        asked = {call.step for call in episode.calls}
        for step, action in enumerate(episode.actions):
            (game.observe if step in asked else game.offered)(state, control)
            game.outcome(state := game.step(state, action))
    return perf_counter() - started


def time_loop() -> None:
    for game_id, games in (("2048", 200), ("flappy", 2000), ("sudoku", 500), ("chess", 10)):
        game = catalog.game(game_id)
        whole, played = play_instantly(game, games)
        # Engines keep openings and the like, so the loop is timed again with those as warm.
        added = play_instantly(game, games)[0] - engine_seconds(game, played)
        each = 1e6 / sum(len(episode.calls) for episode in played)
        print(f"{game_id}: {whole * each:.0f} µs a decision; the loop adds {added * each:.0f}")


def time_jobs() -> None:
    for games in (10, 100):
        command = f"benchmark --game 2048,dino,flappy,sudoku --games {games} --jobs"
        pairs = [(seconds(f"{command} 1"), seconds(f"{command} 2")) for _ in range(2)]
        one, two = map(median, zip(*pairs, strict=True))
        print(f"baselines, {games} seeds: {one:.1f} s, two jobs {two:.1f} s, {one / two:.2f}x")


def time_commands() -> None:
    rows = []
    for command, before, small in COMMANDS:
        times = [
            seconds(command.format(n=n), before and before.format(n=n))
            for n in ([small, 10 * small] if small else [0] * 5)
        ]
        cells = [f"{each:.2f}" for each in (times if small else [median(times)])]
        name = command.format(n="N") + " (suite built)" * (before == command)
        rows.append([name, str(small or ""), *cells])
    output.console().print(output.table(None, ["command", "N", "s at N", "s at 10 N"], rows))


if __name__ == "__main__":
    parts = {"loop": time_loop, "jobs": time_jobs, "commands": time_commands}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name, part in parts.items():
        if only in (None, name):
            part()
