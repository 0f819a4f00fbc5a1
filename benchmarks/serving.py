"""Times `arcade serve` from another process, over HTTP on loopback."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import count, cycle, islice
from time import perf_counter
from typing import Any

import psutil

CLIENTS = 32
LIVE_GAMES = 200


class Client:
    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port)

    def fetch(self, path: str, body: Any = None) -> bytes:
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, path, data, {"Content-Type": "application/json"})
        response = self._connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path}: {response.status} {content!r}")
        return content

    def ask(self, path: str, body: Any = None) -> Any:
        return json.loads(self.fetch(path, body))

    def steps(self, game: str, model: str, seeds: Iterator[int]) -> Iterator[Any]:
        """One request at a time, starting a new game as each ends."""
        for seed in seeds:
            reply = self.ask(f"/api/{game}/games", {"model": model, "seed": seed})
            while not reply["over"]:
                yield (reply := self.ask(f"/api/{game}/games/{reply['game_id']}/step", {}))


@contextmanager
def server() -> Iterator[tuple[int, psutil.Process]]:
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "decision_arcade", "serve", "--port", "0"]
        environment = {**os.environ, "ARCADE_HOME": home}
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as child:
            try:
                line = child.stdout.readline() if child.stdout else ""
                if not (port := re.search(r"127\.0\.0\.1:(\d+)", line)):
                    raise RuntimeError(line)
                yield int(port[1]), psutil.Process(child.pid)
            finally:
                child.terminate()


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def first_page() -> None:
    wall, cpu = [], []
    for _ in range(5):
        started = perf_counter()
        with server() as (port, process):
            client = Client(port)
            for path in ("/2048", "/api/games"):
                client.fetch(path)
            wall.append(perf_counter() - started)
            cpu.append(cpu_seconds(process))
    median = statistics.median
    print(
        f"start to first page and its list of games: {median(wall):.2f} s, CPU {median(cpu):.2f} s"
    )


def one_client(game: str, steps: int) -> None:
    with server() as (port, process):
        playing = Client(port).steps(game, "greedy", count())
        next(playing)
        started, cpu = perf_counter(), cpu_seconds(process)
        for _ in islice(playing, steps):
            pass
        rate, cost = steps / (perf_counter() - started), (cpu_seconds(process) - cpu) / steps
    print(f"greedy at {game}, graded: {rate:,.0f} steps/s; server CPU {cost * 1e6:.0f} µs a step")


def many_clients(games: tuple[str, ...], steps_each: int) -> None:
    """Every client steps its share of the games in turn, with no pause. An error ends the run."""

    def play(index: int) -> list[float]:
        client, waits = Client(port), []
        own = [
            client.steps(games[seed % len(games)], "greedy", count(seed, LIVE_GAMES))
            for seed in range(index, LIVE_GAMES, CLIENTS)
        ]
        for playing in islice(cycle(own), steps_each):
            started = perf_counter()
            next(playing)
            waits.append(perf_counter() - started)
        return waits

    with server() as (port, _), ThreadPoolExecutor(CLIENTS) as pool:
        for game in games:
            next(Client(port).steps(game, "greedy", count()))
        waits = [1000 * wait for each in pool.map(play, range(CLIENTS)) for wait in each]
    cuts = statistics.quantiles(waits, n=100)
    print(
        f"{LIVE_GAMES} live games of {', '.join(games)} from {CLIENTS} clients, {len(waits):,} "
        f"steps: no error, p50 {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms"
    )


def long_replay() -> None:
    with server() as (port, _):
        client = Client(port)
        last = next(step for step in client.steps("2048", "oracle", count()) if step["over"])
        url = f"/api/episodes/{last['game_id']}"
        print(f"the replay of a game of {last['step']:,} moves:", end="")
        tails = ("", "/frames", f"/frames?start={last['step']}", "/moves/100", "/grades")
        for tail in tails:
            started = perf_counter()
            client.fetch(url + tail)
            print(f"  {tail or 'episode'} {1000 * (perf_counter() - started):.0f} ms", end="")
        print()


def memory(games: int) -> None:
    with server() as (port, process):
        endings = (step for step in Client(port).steps("flappy", "fixed", count()) if step["over"])
        sizes = []
        for _ in range(10):
            for _ in islice(endings, games // 10):
                pass
            sizes.append(f"{process.memory_info().rss / 2**20:.0f}")
    print(f"server memory after each tenth of {games:,} whole games: {' '.join(sizes)} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="follow memory over 100,000 games")
    full = parser.parse_args().full
    first_page()
    one_client("dino", 10_000)
    one_client("2048", 3000)
    many_clients(("dino",), 300)
    many_clients(("2048", "dino", "flappy", "sudoku"), 200)
    long_replay()
    memory(100_000 if full else 5000)
