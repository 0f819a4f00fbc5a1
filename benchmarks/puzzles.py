"""Prints the speed of 2048, Sudoku and Drop7 and of their oracles, in CPU time on one core.

    python benchmarks/puzzles.py [--games 100]

With TextArena installed, its 2048 is timed beside ours. `benchmarks/baselines.py` has the scores.
"""

import argparse
import random
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from statistics import median
from time import process_time

from decision_arcade import catalog
from decision_arcade.commands import output
from decision_arcade.episode import MAX_SEED, Conditions
from decision_arcade.game import AnyGame
from decision_arcade.match import Match
from decision_arcade.players.baselines import baseline
from decision_arcade.turn import Turn

HEADINGS = ("game", "resets/s", "values/s", "slowest value ms", "hinted questions/s")
ROUNDS = 5


def seconds(work: Callable[[], object]) -> float:
    started = process_time()
    work()
    return process_time() - started


def rate(work: Iterable[Callable[[], object]]) -> float:
    jobs = list(work)
    return len(jobs) / seconds(lambda: [job() for job in jobs])


def turns(game: AnyGame, games: int) -> list[Turn]:
    """The positions of a player that follows the oracle half the time."""
    player, met = baseline("noisy:0.5"), []
    for seed in range(games):
        match = Match(game, Conditions.of(game), seed)
        while not match.over:
            met.append(match.turn())
            match.step(player)
    return met


def measure(game: AnyGame, games: int) -> list[str]:
    resets = games / seconds(lambda: [game.reset(seed) for seed in range(games)])
    met = turns(game, games)
    slowest = max(seconds(turn.values) for turn in met)
    values, questions = rate(turn.values for turn in met), rate(turn.question for turn in met)
    return [
        game.id,
        f"{resets:,.0f}",
        f"{values:,.0f}",
        f"{1e3 * slowest:.1f}",
        f"{questions:,.0f}",
    ]


def engine_steps(seeds: range) -> float:
    """Random `raw` 2048 moves a second, each with its question."""
    game, rng, steps, started = catalog.game("2048"), random.Random(0), 0, process_time()
    for seed in seeds:
        state = game.reset(seed)
        while not game.outcome(state).over:
            state = game.step(state, rng.choice(game.observe(state, "raw").options).key)
            steps += 1
    return steps / (process_time() - started)


def match_steps(seeds: range) -> float:
    """The same through the match loop, which also shuffles the options and keeps a checksum."""
    game, rng, steps, started = catalog.game("2048"), random.Random(0), 0, process_time()
    for seed in seeds:
        # Other seeds than the engine has just played, whose luck it would remember.
        match = Match(game, Conditions.of(game, "raw"), MAX_SEED - seed)
        while not match.over:
            match.play(rng.choice(match.turn().question().options).key)
            steps += 1
    return steps / (process_time() - started)


def textarena_steps(seeds: range) -> float:
    """The same in TextArena. It lists no legal moves, so finding one is left out of its time."""
    import textarena

    def replay(seed: int, moves: list[str]) -> None:
        env = textarena.make("2048-v0-raw")
        env.reset(num_players=1, seed=seed)
        for move in moves:
            env.get_observation()
            env.step(move)

    rng, steps, spent = random.Random(0), 0, 0.0
    for seed in seeds:
        env, moves, done = textarena.make("2048-v0-raw"), [], False
        env.reset(num_players=1, seed=seed)
        while not done:
            tiles = (str(tile) for row in env.state.game_state["board"] for tile in row)
            legal = catalog.game("2048").from_position(" ".join(tiles), 0).slides
            moves.append(f"[{rng.choice(list(legal))}]")
            done, _ = env.step(moves[-1])
        started = process_time()
        replay(seed, moves)
        steps, spent = steps + len(moves), spent + process_time() - started
    return steps / spent


def main() -> None:
    parser = argparse.ArgumentParser(description="The speed of the puzzle games and their oracles.")
    parser.add_argument("--games", type=int, default=100, help="how many seeds, from 0")
    games = parser.parse_args().games
    rows = [measure(game, games) for game in catalog.select("2048,sudoku,drop7")]
    output.console().print(output.table(f"{games} seeds", HEADINGS, rows, 1))

    timers = {"engine": engine_steps, "match loop": match_steps}
    if find_spec("textarena"):
        timers["TextArena"] = textarena_steps
    batches = [range(start, start + games) for start in range(games, games * (ROUNDS + 1), games)]
    rounds = [[timer(seeds) for timer in timers.values()] for seeds in batches]
    for name, rates in zip(timers, zip(*rounds, strict=True), strict=True):
        print(f"2048 raw steps a second with their text, {name}: {median(rates):,.0f}")


if __name__ == "__main__":
    main()
