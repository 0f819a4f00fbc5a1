"""Prints each baseline's mean result under each control, and what a step costs in CPU time.

    python benchmarks/baselines.py [--game dino,flappy] [--games 200] [--players random oracle]

In a two-seat game the result is the score rate against `--opponent`, from both seats.
"""

import argparse
from statistics import fmean, pstdev
from time import process_time

from decision_arcade import catalog
from decision_arcade.commands import output
from decision_arcade.episode import Conditions
from decision_arcade.game import CONTROLS, AnyGame, Control
from decision_arcade.match import Match
from decision_arcade.players.baselines import BASELINES, baseline

HEADINGS = ("control", "player", "mean", "sd", "lowest", "highest", "steps a game", "CPU us a step")


def measure(game: AnyGame, control: Control, spec: str, opponent: str, games: int) -> list[str]:
    """One row of the table. Only this process's time counts, so Stockfish's does not."""
    scores, steps = [], 0
    started = process_time()
    for seed in range(games):
        for seat in range(game.seats):
            seated = [baseline(opponent, "opponent")] * game.seats
            seated[seat] = baseline(spec)
            match = Match(game, Conditions.of(game, control), seed)
            match.run(seated)
            scores.append(match.outcome.scores[seat])
            steps += len(match.actions)
    microseconds = 1e6 * (process_time() - started) / steps
    results = (fmean(scores), pstdev(scores), min(scores), max(scores))
    figures = [output.number(result, 1 if game.seats == 1 else 2) for result in results]
    return [control, spec, *figures, output.number(steps / len(scores)), f"{microseconds:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Baselines' mean results by control.")
    parser.add_argument("--game", default="dino,flappy", help="ID,ID or all")
    parser.add_argument("--games", type=int, default=200, help="how many seeds, from 0")
    parser.add_argument("--players", nargs="+", default=list(BASELINES))
    parser.add_argument("--controls", nargs="+", choices=CONTROLS, default=CONTROLS)
    parser.add_argument("--opponent", default="random")
    args = parser.parse_args()
    for game in catalog.select(args.game):
        rows = [
            measure(game, control, spec, args.opponent, args.games)
            for control in args.controls
            for spec in args.players
            if not baseline(spec).unavailable(game)
        ]
        output.console().print(output.table(f"{game.id}, {args.games} seeds", HEADINGS, rows, 2))


if __name__ == "__main__":
    main()
