"""How long the ladder takes to refit, and how often its intervals and ranks are right.

    python benchmarks/ladder.py [--players 30] [--results 100000] [--trials 300]

The refit is timed from a SQLite file of made-up results to the JSON that pages show.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import permutations
from time import perf_counter, process_time

import numpy as np

from decision_arcade import catalog
from decision_arcade.commands import output
from decision_arcade.episode import Conditions, Episode
from decision_arcade.measure import intervals, meetings
from decision_arcade.measure.intervals import Floats
from decision_arcade.measure.ranks import places
from decision_arcade.measure.ratings import ratings
from decision_arcade.runner import all_time, ladder
from decision_arcade.store import episodes
from decision_arcade.store.database import opened

RANDOM = np.random.default_rng(1)


def made_up(conditions: Conditions, seats: int, players: int, results: int) -> Iterator[Episode]:
    names = [ladder.ANCHOR, *(f"model-{index}" for index in range(1, players))]
    tables = list(permutations(range(players), seats))
    for index in range(results):
        seed, table = index // len(tables), tables[index % len(tables)]
        drawn = [float(RANDOM.lognormal(7 + at / 10)) // 4 for at in table]
        scores = drawn if seats == 1 else [float(each == max(drawn)) for each in drawn]
        seated = tuple(names[at] for at in table)
        yield Episode(f"{index:016x}", conditions, seed, seated, seated, tuple(scores), ())


def refit_times(game_id: str, players: int, results: int) -> Iterator[list[str]]:
    game = catalog.game(game_id)
    conditions = Conditions.of(game)
    with opened(save=False) as store:
        saved = made_up(conditions, game.seats, players, results)
        episodes.add_all(store, ((None, each) for each in saved), None)
        for name, build in (
            ("ladder", partial(ladder.standing, store, [conditions])),
            ("all-time leaderboard", partial(all_time.leaderboard, store, conditions)),
        ):
            wall, cpu = perf_counter(), process_time()
            build()
            yield [game_id, name, f"{perf_counter() - wall:.2f}", f"{process_time() - cpu:.2f}"]


def scores_of(strengths: Floats, seeds: int) -> Floats:
    """Long-tailed scores, by player and seed. Players share half of each seed's luck."""
    luck = RANDOM.normal(size=(len(strengths), seeds)) + RANDOM.normal(size=seeds)
    return np.asarray(np.exp(strengths[:, None] + luck / np.sqrt(2)))


def rating_coverage(seeds: int, trials: int) -> list[str]:
    strengths = np.array([0, 0, 0.5, 1, 2])
    truth = [each.value for each in ratings(meetings.by_score(scores_of(strengths, 50_000)), 0)]
    found = (ratings(meetings.by_score(scores_of(strengths, seeds)), 0) for _ in range(trials))
    low, high = np.transpose([[each.interval or (0, 0) for each in trial] for trial in found])
    exact = np.array(truth)[:, None]
    covered = ((low <= exact) & (exact <= high)).mean(axis=1)
    cells = zip(covered[1:], (high - low).mean(axis=1)[1:], truth[1:], strict=True)
    return [str(seeds), *(f"{elo:,.0f}: {hit:.0%}, {width:,.0f}" for hit, width, elo in cells)]


def are_parted(gap: float, seeds: int) -> bool:
    scores = dict(zip("ab", scores_of(np.array([gap, 0]), seeds), strict=True))
    order = sorted(scores, key=lambda name: -scores[name].mean())
    bounds = {name: intervals.mean(own, (0, np.inf)).interval for name, own in scores.items()}
    return places(order, lambda a, b: scores[a] - scores[b], bounds)[order[1]].rank == 2


def main() -> None:
    parser = argparse.ArgumentParser(description="The ladder's speed and honesty.")
    parser.add_argument("--players", type=int, default=30)
    parser.add_argument("--results", type=int, default=100_000)
    parser.add_argument("--trials", type=int, default=300)
    args = parser.parse_args()
    console, sizes = output.console(), (3, 10, 30, 100)

    title = f"{args.players} players, {args.results:,} results"
    times = [row for g in ("dino", "chess") for row in refit_times(g, args.players, args.results)]
    console.print(output.table(title, ("game", "table", "seconds", "CPU seconds"), times, 2))

    rows = [rating_coverage(seeds, args.trials) for seeds in sizes]
    console.print(output.table("\nTrue rating: coverage, width", ("seeds", *"ABCD"), rows))

    gaps = {"equal": 0.0, "1.6x the mean": 0.5, "2.7x": 1.0}
    rows = [
        [str(seeds)]
        + [
            f"{np.mean([are_parted(gap, seeds) for _ in range(10 * args.trials)]):.1%}"
            for gap in gaps.values()
        ]
        for seeds in sizes
    ]
    console.print(output.table("\nTwo players given different ranks", ("seeds", *gaps), rows))


if __name__ == "__main__":
    main()
