"""Santorini and Air, Land & Sea: win rates, withdrawals, and the CPU time of a valuation.

    python benchmarks/boards.py [--seeds 100] [--control hinted]

Each seed is played from both seats. Intervals are 95% and count a seed once.
"""

import argparse
from statistics import fmean
from time import process_time

import numpy as np

from decision_arcade import catalog
from decision_arcade.commands import output
from decision_arcade.episode import Conditions
from decision_arcade.game import CONTROLS, AnyGame, Control
from decision_arcade.match import Match
from decision_arcade.measure import intervals
from decision_arcade.players.baselines import Oracle, baseline
from decision_arcade.turn import Turn

PAIRINGS = (
    *((player, "random") for player in ("oracle", "greedy", "noisy:0.3", "fixed", "random")),
    ("oracle", "greedy"),
)


class TimedOracle(Oracle):
    def __init__(self) -> None:
        super().__init__("oracle", "oracle")
        self.milliseconds: list[float] = []

    def choose(self, turn: Turn) -> str:
        started = process_time()
        choice = super().choose(turn)
        self.milliseconds.append(1000 * (process_time() - started))
        return choice


def report(game: AnyGame, control: Control, seeds: int) -> None:
    opening, oracle, rows = game.reset(0), TimedOracle(), []
    game.values(opening, game.offered(opening, control))  # Loads the compiled search.
    for spec, opponent in PAIRINGS:
        player = oracle if spec == "oracle" else baseline(spec)
        wins, withdrawals, battles, conceded, steps = np.zeros((seeds, 2)), 0, 0, 0, 0
        started = process_time()
        for seed, seat in np.ndindex(seeds, 2):
            match = Match(game, Conditions.of(game, control), seed)
            match.run([player, baseline(opponent, "opponent")][:: -1 if seat else 1])
            stats = match.episode((), ()).stats
            wins[seed, seat] = match.outcome.scores[seat]
            steps += len(match.actions)
            battles += stats.get("battles", 0)
            withdrawals += stats.get("withdrawals", (0, 0))[1 - seat]
            conceded += match.actions[-1] == "withdraw" and match.outcome.scores[seat] == 1
        microseconds = 1e6 * (process_time() - started) / steps
        rate = output.with_interval(*intervals.mean(100 * wins.mean(axis=1), (0, 100)))
        shares = (withdrawals / battles, conceded / wins.size) if battles else None
        withdrawn = "{:.0%} of battles, ending {:.0%} of games".format(*shares) if shares else "-"
        length = f"{steps / wins.size:.0f}"
        rows.append([spec, opponent, rate, withdrawn, length, f"{microseconds:,.0f}"])
    headings = ["player", "opponent", "wins %", "opponent withdraws", "steps", "CPU us a step"]
    output.console().print(output.table(f"{game.id}, {control}, {seeds} seeds", headings, rows, 2))
    times = oracle.milliseconds
    print(
        f"{len(times):,} valuations, CPU ms: mean {fmean(times):.2f}, "
        f"99th percentile {np.percentile(times, 99):.1f}, slowest {max(times):.1f}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Win rates and times of the two board games.")
    parser.add_argument("--seeds", type=int, default=100, help="how many, from 0; the docs use 500")
    parser.add_argument("--control", choices=CONTROLS, default="hinted")
    args = parser.parse_args()
    for game in catalog.select("santorini,airlandsea"):
        report(game, args.control, args.seeds)


if __name__ == "__main__":
    main()
