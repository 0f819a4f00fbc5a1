"""Plays `house` on seeds that it never saw, and times its decisions and `arcade dataset`.

python benchmarks/house.py [--full] [--player laya:DIR]
"""

import argparse
import json
import os
from itertools import islice
from statistics import median, quantiles
from time import process_time
from typing import NamedTuple

from decision_arcade import api, catalog
from decision_arcade.commands import output
from decision_arcade.episode import Conditions
from decision_arcade.game import Control, Json
from decision_arcade.match import Match
from decision_arcade.measure import intervals
from decision_arcade.players import specs
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.shortcuts import Shortcuts
from decision_arcade.runner import speed
from decision_arcade.runner.scale import score_limits
from decision_arcade.training import dataset, tracks


class Row(NamedTuple):
    game: str
    control: Control
    seeds: int
    """At full size. A quick run plays a tenth."""
    opponent: str | None = None


ROWS = (
    *(Row(game, control, 40) for game in ("flappy", "dino") for control in ("raw", "hinted")),
    Row("2048", "hinted", 50),
    Row("sudoku", "hinted", 200),
    Row("drop7", "hinted", 50),
    *(
        Row(game, "hinted", 50, opponent)
        for game in ("chess", "santorini", "airlandsea")
        for opponent in ("random", "greedy")
    ),
)
DATASET_ROWS = 20_000


def play(row: Row, player: AnyPlayer, seeds: int) -> tuple[str, list[float]]:
    """The mean result with its interval, and the CPU milliseconds of each decision."""
    game, results, times = catalog.game(row.game), [], []
    for seed in range(seeds):
        total = 0.0
        for seat in range(game.seats):
            match = Match(game, Conditions.of(game, row.control), seed)
            rival = specs.player(f"rival={row.opponent or 'random'}")
            while not match.over:
                began = process_time()
                if match.step(player if match.seat == seat else rival).answer:
                    times.append(1000 * (process_time() - began))
            if match.error:
                raise SystemExit(match.error)
            total += match.outcome.scores[seat]
        results.append(total / game.seats)
    mean = intervals.mean(results, score_limits(game))
    return output.with_interval(mean.value, mean.interval, 0 if game.seats == 1 else 2), times


def sudoku_points(spec: str, seeds: int) -> str:
    report: Json = api.benchmark("sudoku", spec, games=seeds, save=False)
    (result,) = report["results"]
    return output.with_interval(result["points"], result["points_ci"])


def dataset_rate() -> float:
    began = process_time()
    for row in islice(dataset.rows(tracks.parse("2048")), DATASET_ROWS):
        json.dumps(row)
    return DATASET_ROWS / (process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description="The strength and speed of the house model.")
    parser.add_argument("--player", default="house")
    parser.add_argument("--full", action="store_true", help="ten times the seeds")
    args = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    player, greedy, divisor = (
        specs.player(args.player),
        specs.player("greedy"),
        1 if args.full else 10,
    )
    speed.restrict([player], Shortcuts(cache=False))
    player.load()
    lines = []
    for row in ROWS:
        seeds = row.seeds // divisor
        result, times = play(row, player, seeds)
        name = f"{row.game}, {row.control}" + (f", against {row.opponent}" if row.opponent else "")
        pace = [output.number(each) for each in (median(times), quantiles(times, n=20)[-1])]
        lines.append([name, str(seeds), result, play(row, greedy, seeds)[0], *pace])
    headings = ("game", "seeds", f"{player.label} [95%]", "greedy [95%]", "ms p50", "ms p95")
    title = "Mean score, or score rate from both seats; CPU time of a whole step, on one thread"
    output.console().print(output.table(title, headings, lines))
    print(f"sudoku points: {sudoku_points(args.player, 200 // divisor)}")
    print(f"dataset, 2048: {dataset_rate():,.0f} rows a CPU second")


if __name__ == "__main__":
    main()
