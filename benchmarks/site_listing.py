"""Times the public site's listing of 500 runs, through gunicorn.

python benchmarks/site_listing.py [--runs N] [--export FILE]
"""

import argparse
import io
import os
import shutil
import statistics
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import httpx
import psutil

from decision_arcade.commands import main as arcade

LAUNCHER = Path(__file__).parents[1] / "website" / "run"
PAGES = ("/benchmarks", "/benchmarks?game=2048&sort=-skill", "/benchmarks/run-0", "/")
REPEATS = 15


def play(file: Path) -> None:
    words = ["--game", "2048,dino,flappy,sudoku", "--players", "baselines", "--no-save"]
    with redirect_stdout(io.StringIO()):
        if arcade(["benchmark", *words, "--json", str(file)]):
            raise SystemExit("the benchmark failed")


def timed(client: httpx.Client, server: psutil.Process, path: str, repeats: int = 1) -> str:
    def cpu_seconds() -> float:
        return sum(sum(worker.cpu_times()[:2]) for worker in server.children())

    before = cpu_seconds()
    seconds = [client.get(path).raise_for_status().elapsed.total_seconds() for _ in range(repeats)]
    cpu = (cpu_seconds() - before) / repeats
    return f"{1000 * statistics.median(seconds):6.0f} ms, {1000 * cpu:6.0f} ms of CPU"


def measure(folder: Path, export: Path, count: int) -> None:
    runs = folder / "runs"
    runs.mkdir()
    for index in range(count):
        shutil.copy(export, runs / f"run-{index}.json")
    print(f"{count} runs of {export.stat().st_size / 2**10:,.0f} KB")
    settings = {"BENCHMARK_DIR": str(runs), "DATA_DIR": str(folder / "data"), "PORT": "0"}
    environment = {**os.environ, **settings, "SITE_PYTHON": sys.executable}
    started = perf_counter()
    with subprocess.Popen(LAUNCHER, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            url = process.stdout.readline().split()[-1]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                client.get("/healthz")
                print(f"{'start':<36}{1000 * (perf_counter() - started):6.0f} ms")
                server = psutil.Process(process.pid)
                print(f"{'first listing':<36}{timed(client, server, PAGES[0])}")
                for path in PAGES:
                    print(f"{path:<36}{timed(client, server, path, REPEATS)}")
                shutil.copy(export, runs / "run-0.json")
                print(f"{'one file replaced':<36}{timed(client, server, PAGES[0])}")
                for file in runs.iterdir():
                    file.touch()
                print(f"{'every file replaced':<36}{timed(client, server, PAGES[0])}")
                print(f"{'worker memory':<36}{server.children()[0].memory_info().rss >> 20:6} MB")
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--export", type=Path, help="default: the baselines at four games")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["ARCADE_HOME"] = str(folder / "home")
        export = args.export or folder / "export.json"
        if not args.export:
            play(export)
        measure(folder, export, args.runs)


if __name__ == "__main__":
    main()
