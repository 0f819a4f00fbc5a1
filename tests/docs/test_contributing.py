"""The worked examples of CONTRIBUTING.md, taken from the page and run as a plug-in."""

import re
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

from decision_arcade.players import specs
from decision_arcade.store.database import opened
from decision_arcade.web.app import running
from scripts.screenshots import chromium

PAGE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"`(plugins/[\w./]+)`:\n\n```\w+\n(.*?)```", PAGE, re.S))
COMMANDS = {
    words[0]: words for words in map(shlex.split, re.findall(r"^\./arcade (.+)", PAGE, re.M))
}


@pytest.fixture
def save(tmp_path, monkeypatch):
    (tmp_path / "plugins" / "games").mkdir(parents=True)
    monkeypatch.setenv("ARCADE_PLUGINS", str(tmp_path / "plugins"))

    def write(*names):
        for name in names:
            (tmp_path / "plugins" / name).write_text(FILES[f"plugins/{name}"])

    return write


def test_no_example_is_left_untested():
    assert set(FILES) == {"plugins/enginenim.py", "plugins/models.py", "plugins/games/nim.js"}
    assert set(COMMANDS) == {"check-game", "benchmark", "models", "exam"}


def test_the_game_conforms_and_its_oracle_wins(save, arcade):
    save("enginenim.py")
    checked = arcade(*COMMANDS["check-game"])
    assert checked.code == 0, checked.out
    oracle, random = arcade(*COMMANDS["benchmark"], "--json", "-").json["results"]
    assert (oracle["player"], oracle["rank"], random["rank"]) == ("oracle", 1, 2)
    assert oracle["skill"] == pytest.approx(100)


def test_the_model_sits_an_exam(save, arcade):
    save("enginenim.py", "models.py")
    assert "ready" in arcade(*COMMANDS["models"]).out
    sat = arcade(*COMMANDS["exam"], "--json", "-")
    assert (sat.code, [row["n"] for row in sat.json["results"]]) == (0, [10, 10])
    answer = arcade("ask", "--game", "nim", "--player", "grabber", "--json", "-").json["answer"]
    assert answer["choice"] == "3"


@pytest.mark.needs("chromium")
def test_the_game_shows_as_text_until_its_renderer_draws_it(save):
    save("enginenim.py", "models.py")
    expect.set_options(timeout=60_000)
    players = specs.players(["baselines", "grabber"])
    with opened() as store, running(store, players) as url, chromium() as browser:
        page, errors = browser.new_page(), []
        page.on("pageerror", errors.append)
        page.goto(f"{url}/nim/play?white=human&black=grabber&seed=9&speed=max")
        expect(page.locator(".board")).to_have_text("Stones in the pile: 19.")

        save("games/nim.js")
        page.reload()
        stones = page.locator(".board circle")
        expect(page.locator(".board circle[cursor]")).to_have_count(3)
        stones.nth(17).click()
        expect(stones).to_have_count(19 - 2 - 3)
        expect(page.locator(".board circle[cursor]")).to_have_count(3)
        page.keyboard.press("1")
        expect(stones).to_have_count(14 - 1 - 3)
    assert errors == []
