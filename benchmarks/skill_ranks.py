"""Does an exam rank players as whole games do? Prints Spearman's correlation for each game.

    python benchmarks/skill_ranks.py [--game all] [--control hinted] [--full]

In a two-seat game, whole games are against the fixed panel, from both seats.
"""

import argparse
import math
from statistics import fmean
from typing import Any

from scipy.stats import spearmanr

from decision_arcade import catalog
from decision_arcade.commands import output
from decision_arcade.game import CONTROLS, AnyGame, Control
from decision_arcade.players.base import AnyPlayer, Baseline
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.exams.exam import exam
from decision_arcade.runner.exams.suites import game_suite
from decision_arcade.runner.plan import make_plan
from decision_arcade.runner.play import open_match, seat
from decision_arcade.store.database import opened
from decision_arcade.turn import Turn

SPECS = ("random", "noisy:0.2", "noisy:0.4", "noisy:0.6", "noisy:0.8", "oracle", "fixed", "greedy")
SEEDS = {"2048": 120, "drop7": 40, "chess": 8, "santorini": 100, "airlandsea": 40}
OTHER_SEEDS = 300
DEPTHS = {"2048": (1, 3), "dino": (1, 2), "flappy": (2, 4), "chess": (1,), "santorini": (2,)}
"""In the other games a search by `step` would read what is hidden from a player."""


class HalfGreedy(Baseline):
    def choose(self, turn: Turn) -> str:
        follows = turn.luck.below(2, "half greedy", turn.step)
        return baseline("greedy" if follows else "random", self.label).choose(turn)

    def fingerprint(self, game: AnyGame | None = None) -> str:
        return self.spec


class Search(Baseline):
    """Looks a few moves ahead for survival, then score, and picks at random among equals."""

    def __init__(self, depth: int) -> None:
        super().__init__(f"search:{depth}", f"search:{depth}")
        self.depth = depth

    def choose(self, turn: Turn) -> str:
        game, state = turn.game, turn.state
        if game.seats == 1 and (text := game.position(state)):
            # Under another seed, it imagines a future and does not see the real one.
            state = game.from_position(text, turn.luck.bits("imagined", turn.step) % 10**9)
        keys = turn.luck.shuffled(turn.keys, self.label, turn.step)
        return max(keys, key=lambda key: self._worth(turn, game.step(state, key), self.depth - 1))

    def _worth(self, turn: Turn, state: Any, depth: int) -> tuple[bool, float]:
        game = turn.game
        outcome = game.outcome(state)
        if outcome.over or not depth:
            return game.seats == 2 or not outcome.over, outcome.scores[turn.seat]
        pick = max if game.to_move(state) == turn.seat else min
        after = (game.step(state, key) for key in game.offered(state, turn.control))
        return pick(self._worth(turn, each, depth - 1) for each in after)

    def fingerprint(self, game: AnyGame | None = None) -> str:
        return self.spec


def whole_games(game: AnyGame, control: Control, player: AnyPlayer, seeds: int) -> float:
    """The mean score as points count it, which ranks players as points do."""
    scores = []
    for fixture in make_plan([game], [player], count=seeds, control=control).fixtures():
        match = open_match(fixture)
        match.run(seat(fixture.players, {player.label: player}))
        scores.append(match.outcome.scores[fixture.players.index(player.label)])
    return math.expm1(fmean(map(math.log1p, scores))) if game.log_scores else fmean(scores)


def report(game: AnyGame, control: Control, full: bool, positions: int) -> None:
    players: list[AnyPlayer] = [*map(baseline, SPECS), HalfGreedy("half greedy", "half greedy")]
    players += map(Search, DEPTHS.get(game.id, ()))
    players = [player for player in players if not player.unavailable(game)]
    seeds = SEEDS.get(game.id, OTHER_SEEDS) // (1 if full else 4)
    with opened(save=False) as store:
        results = exam(store, [game_suite(game, control)], players, positions=positions)["results"]
    skills = [result["skill"] for result in results]
    scores = [whole_games(game, control, player, seeds) for player in players]
    rows = [
        [player.label, output.number(skill), output.number(score, 2 if game.seats == 2 else 0)]
        for score, skill, player in sorted(
            zip(scores, skills, players, strict=True), key=lambda row: row[:2]
        )
    ]
    title = f"{game.id}, {control}: Spearman {spearmanr(skills, scores).statistic:.2f}"
    headings = ["player", f"skill on {results[0]['n']}", f"score on {seeds} seeds"]
    output.console().print(output.table(title, headings, rows), "")


def main() -> None:
    parser = argparse.ArgumentParser(description="Skill's ranking against that of whole games.")
    parser.add_argument("--game", default="2048,dino,flappy,sudoku", help="ID,ID or all")
    parser.add_argument("--control", choices=CONTROLS, default="hinted")
    parser.add_argument("--full", action="store_true", help="the sizes that the docs report")
    parser.add_argument("--positions", type=int, default=500)
    args = parser.parse_args()
    for game in catalog.select(args.game):
        report(game, args.control, args.full, args.positions)


if __name__ == "__main__":
    main()
