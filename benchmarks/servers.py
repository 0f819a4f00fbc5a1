"""The cost of the `/v1/systemone` client, of `arcade host` and of listing, beside other tools.

Needs the `dev` and `models` extras. Every server is on loopback; rounds are interleaved.
"""

import argparse
import importlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from decision_arcade.game import Question
from decision_arcade.players.specs import player
from decision_arcade.players.wrap import as_model

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
support = importlib.import_module("tests.models.support")
checkpoints = importlib.import_module("tests.models.checkpoints")

Ask = Callable[[Question], object]


def compare(title: str, rivals: Mapping[str, Ask], clock: Callable[[], float], calls: int) -> None:
    print(title)
    for game in ("2048", "chess"):
        question = support.game_question(game)
        times: dict[str, list[float]] = {name: [] for name in rivals}
        for _ in range(calls):
            for name, ask in rivals.items():
                started = clock()
                ask(question)
                times[name].append(1000 * (clock() - started))
        figures = (f"{name} {statistics.median(each):.2f} ms" for name, each in times.items())
        print(f"  {game}, {len(question.options)} options: {', '.join(figures)}")


def sdk_client(url: str) -> Ask:
    sdk = importlib.import_module("typesafe_sdk")
    client = sdk.TypeSafeClient(api_key="unused", base_url=url)

    def ask(question: Question) -> object:
        choice = sdk.Choice(instructions=question.instructions, criteria=question.criteria)
        return client.system_one(state=question.state, questions={"q": choice})

    return ask


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=200)
    calls = parser.parse_args().calls
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        with support.serving(["arcade", "host", "random", "--port", "{port}"], log) as url:
            clients = {"arcade": as_model(player(url)).ask, "typesafe-sdk": sdk_client(url)}
            compare("Client, median CPU time a call", clients, time.process_time, calls)
        bev = checkpoints.build("bev", Path(folder) / "bev")
        # The same question is asked again and again, which the cache would answer.
        host = ["arcade", "host", f"bev:{bev}", "--no-cache", "--port", "{port}"]
        serve = ["bev-decider", "serve", "--model", bev, "--device", "cpu", "--port", "{port}"]
        with support.serving(host, log) as ours, support.serving(serve, log) as theirs:
            servers = {
                "arcade host": as_model(player(ours)).ask,
                "bev-decider serve": as_model(player(theirs)).ask,
            }
            compare("Server on a tiny Bev, median round trip", servers, time.perf_counter, calls)
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        command = [sys.executable, "-m", "decision_arcade", "models"]
        subprocess.run(command, check=True, capture_output=True)
        seconds.append(time.perf_counter() - started)
    print(f"`arcade models`, median of 5: {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    main()
