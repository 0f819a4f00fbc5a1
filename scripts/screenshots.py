"""Plays real games in a scratch folder, and photographs the pages for the README.

python scripts/screenshots.py [--model PLAYER] [--out FOLDER]
"""

import argparse
import io
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

from decision_arcade.commands import main as arcade
from decision_arcade.players import specs
from decision_arcade.store.database import opened
from decision_arcade.web.app import running

FOLDER = Path(__file__).parents[1] / "docs" / "screenshots"
PATIENCE_MS = 300_000


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's Chromium, headless. Playwright turns its background networking off."""
    path = shutil.which("chromium")
    if path is None:
        raise SystemExit("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )


def play(page: Page, model: str) -> None:
    page.goto(f"/chess/play?white={model}&black=greedy&seed=3&control=assisted&speed=max")
    for step in range(1, 8):
        page.get_by_role("button", name="Step").click()
        page.locator(".stats div", has_text="Steps").get_by_text(str(step), exact=True).wait_for()


def arena(page: Page, model: str) -> None:
    page.goto(f"/2048?players={model},random,greedy,oracle&count=1&pace_ms=50")
    page.get_by_role("button", name="Start").click()
    page.locator(".live", has_text="oracle").filter(has_text=re.compile(r"step \d{3}")).wait_for()


def replay(page: Page, model: str) -> None:
    played = page.request.get("/api/benchmarks/last").json()["episodes"]
    own, rival = (
        next(each for each in played if (each["game"], each["players"]) == ("flappy", [label]))
        for label in (model, "greedy")
    )
    step = min(own["steps"], rival["steps"], 22) - 3
    page.goto(f"/replay/{own['id']}?vs={rival['id']}&step={step}")
    page.get_by_role("button", name="Step").click()


def benchmark(page: Page, model: str) -> None:
    (run,) = page.request.get("/api/benchmarks?arena=false").json()
    page.goto(f"/benchmarks?run={run['run_id']}")
    page.locator("canvas[width]").first.wait_for()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="house", help="plays whole games: pick a quick one")
    parser.add_argument("--out", type=Path, default=FOLDER)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    model = specs.player(args.model).label
    with TemporaryDirectory() as home:
        os.environ["ARCADE_HOME"] = home
        words = ["--game", "2048,dino,flappy,sudoku", "--players", args.model, "greedy", "random"]
        with redirect_stdout(io.StringIO()):
            if arcade(["benchmark", *words, "--plain"]):
                raise SystemExit("the benchmark failed")
        with (
            opened() as store,
            running(store, specs.players(["baselines", args.model])) as url,
            chromium() as browser,
        ):
            page = browser.new_page(base_url=url, viewport={"width": 1200, "height": 960})
            page.set_default_timeout(PATIENCE_MS)
            for scene in (benchmark, replay, play, arena):
                scene(page, model)
                page.locator(".loading").first.wait_for(state="detached")
                page.mouse.move(0, 0)
                page.wait_for_timeout(400)
                path = args.out / f"{scene.__name__}.png"
                page.screenshot(path=path, animations="disabled")
                print(path)


if __name__ == "__main__":
    main()
