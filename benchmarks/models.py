"""Each local model's default path against its package's own call: speed, fidelity and memory.

Both answer the same held-out questions in turn, with the cache off and rechecks counted. By
default it runs `nli` and `lm` on a few questions. `--full` adds Laya (the real ModernBERT-large
encoder under a random head) and random-weight twins of Bev and GLiNER, all at full size.
"""

import argparse
import multiprocessing
import resource
import runpy
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path
from statistics import fmean

from decision_arcade import catalog, settings
from decision_arcade.backends.base import Reply
from decision_arcade.backends.fast.calibration import odds_error, probability_error
from decision_arcade.episode import Conditions
from decision_arcade.game import DEFAULT_CONTROL, Question
from decision_arcade.match import Match
from decision_arcade.players import heats, specs
from decision_arcade.players.baselines import baseline
from decision_arcade.players.check import checked
from decision_arcade.players.pipeline import BackedModel
from decision_arcade.players.shortcuts import Shortcuts
from decision_arcade.runner import speed
from decision_arcade.turn import Answer

TWINS = {"laya": {"encoder": "answerdotai/ModernBERT-large"}, "bev": {}, "gliner": {}}
FIRST_SEED = 1_000_000
COLUMNS = [
    "model",
    "game",
    "path",
    "n",
    "package_ms",
    "ours_ms",
    "ratio",
    "same",
    "rechecked",
    "mean_error",
    "error/margin",
    "memory",
]


def held_out(game_id: str) -> Iterator[Question]:
    """Distinct positions of greedy games with some random moves, a few from each seed."""
    game, seen = catalog.game(game_id), set()
    greedy, random = baseline("greedy"), baseline("random")
    for seed in count(FIRST_SEED):
        match = Match(game, Conditions.of(game, DEFAULT_CONTROL), seed)
        while not match.over and len(match.actions) < 60:
            step = len(match.actions) + seed
            turn = match.step(greedy if step % 5 else random).turn
            if step % 17 == 0 and len(turn.keys) > 1 and (question := turn.question()) not in seen:
                seen.add(question)
                yield question


def build_twin(family: str, folder: Path) -> None:
    checkpoints = runpy.run_path(str(Path(__file__).parents[1] / "tests/models/checkpoints.py"))
    unfinished = folder.with_suffix(".part")
    checkpoints["build"](family, unfinished, "real", **TWINS[family])
    unfinished.rename(folder)


def by_package(
    player: BackedModel, question: Question, clock: Callable[[], float]
) -> tuple[Answer, float]:
    """Only the package's calls are timed: the work around them counts against our side alone."""
    seconds = 0.0

    def call(group: Question) -> Answer:
        nonlocal seconds
        started = clock()
        reply = player.backend.reply(group)
        seconds += clock() - started
        return checked(reply, group.keys)

    with player.backend.session():
        return heats.decide(question, player.backend.misfit, call), seconds


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def line(cells: list[str]) -> None:
    widths = [max(len(name), 8) for name in COLUMNS]
    print(
        "  ".join(f"{cell:>{width}}" for cell, width in zip(cells, widths, strict=True)), flush=True
    )


def measure(spec: str, sizes: dict[str, int], cpu_time: bool) -> None:
    settings.load()
    clock = time.process_time if cpu_time else time.perf_counter
    player = specs.player(spec)
    assert isinstance(player, BackedModel)
    player.restrict(Shortcuts(cache=False))
    questions = {game: held_out(game) for game, size in sizes.items() if size}
    warm_ups = [next(stream) for stream in questions.values()]
    for question in warm_ups:
        by_package(player, question, clock)
    package_peak = peak_memory()
    speed.prepare([player], decisions=10_000)
    assert player.path
    player.ask(warm_ups[0])
    for game, stream in questions.items():
        pairs, theirs, ours = [], 0.0, 0.0
        for _ in range(sizes[game]):
            exact, seconds = by_package(player, question := next(stream), clock)
            started = clock()
            pairs.append((exact, player.ask(question)))
            ours, theirs = ours + clock() - started, theirs + seconds
        replies = [(Reply(exact.probabilities), Reply(own.probabilities)) for exact, own in pairs]
        calls = [call for _, own in pairs for call in own.detail.get("heats", [own.detail])]
        worst = max(odds_error(*pair) for pair in replies)
        line(
            [
                spec.partition(":")[0],
                game,
                player.path.name,
                str(len(pairs)),
                f"{1000 * theirs / len(pairs):.0f}",
                f"{1000 * ours / len(pairs):.0f}",
                f"{theirs / ours:.2f}x",
                str(sum(exact.choice == own.choice for exact, own in pairs)),
                f"{fmean('rechecked' in call for call in calls):.1%}",
                f"{fmean(probability_error(*pair) for pair in replies):.5f}",
                f"{worst / player.path.margin:.2f}" if player.path.margin else "-",
                f"{peak_memory() / package_peak:.2f}x",
            ]
        )


def in_own_process(work: Callable[..., None], *arguments: object) -> None:
    """Peak memory is a process's, so each model gets one."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--full", action="store_true", help="all five models, on 40 short and 24 long questions")
    add("--models", nargs="+", help="nli, lm, the twins laya, bev and gliner, or FAMILY:FOLDER")
    add("--short", type=int, help="Flappy questions (default: 10)")
    add("--long", type=int, help="chess questions (default: 2)")
    add("--twins", type=Path, default=Path(tempfile.gettempdir(), "decision-arcade-twins"))
    add("--cpu-time", action="store_true", help="for a busy machine, with OMP_NUM_THREADS=1")
    args = parser.parse_args()
    short, long = (40, 24) if args.full else (10, 2)
    sizes = {
        "flappy": short if args.short is None else args.short,
        "chess": long if args.long is None else args.long,
    }
    line(COLUMNS)
    for name in args.models or ["nli", "lm", *(TWINS if args.full else ())]:
        if name in TWINS and not (args.twins / name).exists():
            print(f"building {args.twins / name}", file=sys.stderr)
            in_own_process(build_twin, name, args.twins / name)
        spec = f"{name}:{args.twins / name}" if name in TWINS else name
        in_own_process(measure, spec, sizes, args.cpu_time)


if __name__ == "__main__":
    main()
