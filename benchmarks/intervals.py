"""How often the 95% intervals of means, points and overall hold the truth, and how wide they are.

    python benchmarks/intervals.py [--seeds 120] [--trials 500] [--games 10] [--full]

Real players play `--seeds` seeds of each solo game, and those are the population: a trial draws
`--games` of them, and goes through the code that a run's tables use. Made-up players stand in for
scores that are mostly zero or mostly at the cap. Student's interval is shown for comparison.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from decision_arcade import catalog
from decision_arcade.commands import output
from decision_arcade.episode import Conditions
from decision_arcade.game import AnyGame
from decision_arcade.match import Match
from decision_arcade.measure import intervals
from decision_arcade.measure.intervals import Estimate, Floats
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.plan import Contest
from decision_arcade.runner.references import CHANCE_GAMES
from decision_arcade.runner.scale import Scale

PLAYERS = ("random", "fixed", "greedy", "noisy:0.5", "noisy:0.9", "noisy:0.99")
FIRST_SEED = 1000
"""The intervals' two constants were chosen on seeds 0 to 199."""
Random = np.random.Generator


class Population(NamedTuple):
    """Scores by seed. `chance` has a row of games for each."""

    game: AnyGame
    chance: Floats
    oracle: Floats
    players: dict[str, Floats]

    def measured(self, seeds: Sequence[int]) -> dict[str, tuple[Estimate, Estimate]]:
        """Each player's mean and points, as a run on these seeds would report them."""
        references = {
            "chance": dict(enumerate(self.chance[seeds].tolist())),
            "oracle": dict(enumerate(self.oracle[seeds, None].tolist())),
        }
        contest = Contest(Conditions.of(self.game), range(len(seeds)), [])
        scale = Scale(self.game, contest, references, None)
        drawn = {name: dict(enumerate(at[seeds].tolist())) for name, at in self.players.items()}
        return {name: (scale.mean(own), scale.points(own)) for name, own in drawn.items()}


def played(game: AnyGame, seeds: int) -> Population:
    numbers = range(FIRST_SEED, FIRST_SEED + seeds)

    def scores(spec: str, label: str | None = None) -> Floats:
        matches = [Match(game, Conditions.of(game), seed) for seed in numbers]
        for match in matches:
            match.run([baseline(spec, label)])
        return np.array([match.outcome.scores[0] for match in matches], dtype=float)

    chance = np.transpose([scores("random", f"chance#{index}") for index in range(CHANCE_GAMES)])
    return Population(game, chance, scores("oracle"), {spec: scores(spec) for spec in PLAYERS})


def made_up(random: Random, size: int = 4000) -> Population:
    """On Flappy's scale, from 0 to 1,000."""
    anywhere, short = 10.0 * random.integers(0, 101, size), 10.0 * random.geometric(0.2, size)
    players: dict[str, Floats] = {}
    for share in (0.05, 0.1, 0.2, 0.3):
        rare = np.arange(size) < share * size
        players |= {
            f"0, but {share:.0%} at 1,000": np.where(rare, 1000.0, 0),
            f"0, but {share:.0%} anywhere": np.where(rare, anywhere, 0),
            f"0, but {share:.0%} short runs": np.where(rare, short, 0),
            f"1,000, but {share:.0%} at 0": np.where(rare, 0, 1000.0),
            f"1,000, but {share:.0%} anywhere": np.where(rare, anywhere, 1000),
        }
    players["half 0, half 1,000"] = np.resize([0.0, 1000.0], size)
    chance = np.where(random.random((size, CHANCE_GAMES)) < 0.03, 10.0, 0)
    return Population(catalog.game("flappy"), chance, np.full(size, 1000.0), players)


def against_a_panel(random: Random, size: int = 4000) -> Population:
    """Two-seat players, by how often they beat each of two opponents, met from both seats."""

    def games(weak: float, strong: float, rounds: int = 1) -> Floats:
        rates = [weak, weak, strong, strong] * rounds
        return np.where(random.random((size, len(rates))) < rates, 1.0, 0)

    rates = ((0.1, 0.0), (0.5, 0.1), (0.9, 0.1), (1.0, 0.5), (1.0, 0.9), (0.98, 0.98))
    players = {f"wins {a:.0%} and {b:.0%}": games(a, b).mean(axis=1) for a, b in rates}
    chance = games(0.5, 0.1, CHANCE_GAMES // 4)
    return Population(catalog.game("chess"), chance, np.ones(size), players)


def student(scores: Floats) -> Estimate:
    margin = stdtrit(len(scores) - 1, 0.975) * scores.std(ddof=1) / np.sqrt(len(scores))
    return Estimate(scores.mean(), (scores.mean() - margin, scores.mean() + margin))


def _figure(value: float) -> str:
    return output.number(value, 2 if abs(value) < 1 else 1)


def judged(estimates: Sequence[Estimate], truth: float | None) -> list[str]:
    """Coverage and mean width. A missing interval counts as a miss."""
    assert truth is not None
    low, high = np.transpose([each.interval or (np.nan, np.nan) for each in estimates])
    covered = np.mean((low <= truth + 1e-9) & (truth - 1e-9 <= high))
    return [f"{covered:.1%}", _figure(float(np.nanmean(high - low)))]


class Trials:
    def __init__(self, population: Population, draw: Callable[[int], list[list[int]]]) -> None:
        self.population = population
        self.seeds = draw(len(population.oracle))
        self.truth = population.measured(list(range(len(population.oracle))))
        self.found = [population.measured(seeds) for seeds in self.seeds]

    def rows(self) -> Iterator[list[str]]:
        for name, (mean, points) in self.truth.items():
            scores = self.population.players[name]
            yield [
                name,
                _figure(mean.value or 0),
                *judged([each[name][0] for each in self.found], mean.value),
                *judged([student(scores[seeds]) for seeds in self.seeds], mean.value),
                output.number(points.value),
                *judged([each[name][1] for each in self.found], points.value),
            ]


def overall_rows(games: Sequence[Trials]) -> Iterator[list[str]]:
    """One game's trials may be given several times: each copy is shifted, to be independent."""
    for name in games[0].truth:
        truth = intervals.average([each.truth[name][1] for each in games]).value
        found = [
            intervals.average([each.found[at - shift][name][1] for shift, each in enumerate(games)])
            for at in range(len(games[0].found))
        ]
        yield [name, output.number(truth), *judged(found, truth)]


def report(populations: Sequence[Population], games: int, trials: int) -> None:
    random = np.random.default_rng(1)
    console = output.console()

    def draw(size: int) -> list[list[int]]:
        return list(random.integers(0, size, (trials, games)).tolist())

    real = [Trials(each, draw) for each in populations]
    invented = Trials(made_up(random), draw)
    titled = {each.population.game.id: each for each in real}
    titled |= {"made up": invented, "made up, two seats": Trials(against_a_panel(random), draw)}
    headings = ("player", "mean", "covered", "width", "Student", "width", "points", "covered")
    for title, each in titled.items():
        console.print(output.table(f"\n{title}", (*headings, "width"), each.rows()))
    for title, parts in (("the real games", real), ("three made-up games", [invented] * 3)):
        headings_overall = ("player", "overall", "covered", "width")
        console.print(output.table(f"\noverall, {title}", headings_overall, overall_rows(parts)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Coverage and width of the tables' intervals.")
    parser.add_argument("--game", default="2048,dino,flappy,sudoku,drop7")
    parser.add_argument("--seeds", type=int, default=120, help="the size of each population")
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--games", type=int, nargs="+", default=[10], help="in each trial")
    parser.add_argument("--full", action="store_true", help="500 seeds and 2,000 trials")
    args = parser.parse_args()
    seeds, trials = (500, 2000) if args.full else (args.seeds, args.trials)
    populations = [played(game, seeds) for game in catalog.select(args.game)]
    for games in args.games:
        print(f"\n{trials:,} trials of {games} games, from {seeds} seeds")
        report(populations, games, trials)


if __name__ == "__main__":
    main()
