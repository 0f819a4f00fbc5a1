"""The shipped weights, which a change to a game's wording would leave behind."""

import json
from importlib.resources import files
from pathlib import Path

import pytest

from decision_arcade import api, catalog
from decision_arcade.episode import Conditions
from decision_arcade.game import CONTROLS
from decision_arcade.match import Match
from decision_arcade.players import specs
from tests.training.support import contents

FOLDER = Path(str(files("decision_arcade") / "data" / "house"))


def test_it_is_small_and_stock_laya_loads_it_without_a_write():
    import laya

    shipped = contents(FOLDER)
    assert sum(map(len, shipped.values())) < 5_000_000
    question = {"type": "choice", "instructions": "Où?", "criteria": ["ici", "那里"]}
    answer = laya.load(str(FOLDER)).system_one("♞", {"q": question})["answers"]["q"]
    assert sum(answer["probabilities"].values()) == pytest.approx(1, abs=1e-3)
    assert contents(FOLDER) == shipped


def test_the_manual_gives_the_command_that_made_it():
    recipe = json.loads((FOLDER / "arcade-training.json").read_text())["recipe"]
    manual = (Path(__file__).parents[2] / "docs" / "house.md").read_text()
    assert f"--game {recipe['game']} " in manual
    assert f"--minutes {recipe['minutes']:g} --rounds {recipe['rounds']} " in manual


@pytest.mark.parametrize("control", CONTROLS)
@pytest.mark.parametrize("game", catalog.games(), ids=lambda game: game.id)
def test_it_reads_every_game_whole_and_wears_its_badge(game, control):
    house, match = specs.player("house"), Match(game, Conditions.of(game, control), 0)
    while not match.over and len(match.calls) < 10:
        answer = match.step(house).answer
        assert answer is None or (answer.choice and "heats" not in answer.detail)
    assert (match.error, house.badges(game)) == (None, ("trained on these games",))


@pytest.mark.parametrize("control", ["raw", "hinted"])
@pytest.mark.parametrize("game", ["flappy", "dino"])
def test_it_finishes_the_course(game, control):
    assert api.play(game, "house", control=control)["scores"] == [1000]


@pytest.mark.parametrize(("game", "least"), [("2048", 50), ("sudoku", 85), ("chess", 40)])
def test_its_skill(game, least):
    (result,) = api.exam(game, "house", positions=100, save=False)["results"]
    assert result["skill"] > least
