"""Real exports of each kind, made by the commands, and the site over a copy of them."""

import shutil

import pytest

from decision_arcade.commands import main
from tests.plugins import Plugins
from tests.website.parts import Site


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    made = Plugins(folder / "plugins")
    reader, broken = made.player("reader"), made.player("broken")
    both = "benchmark --game coins,flappy --games 8 --players"
    commands = {
        "main": f"{both} {reader} random fixed kev",
        "later": f"{both} oracle {broken}",
        "raw": "benchmark --game coins --games 8 --control raw --players fixed",
        "duel": "benchmark --game coins --games 8 --format round-robin --players oracle random",
        "exam": f"exam --game coins --positions 20 --orders 2 --players {reader} random",
        "versus": "compare oracle random --game dino",
        "ladder": "ladder --game coins --games 8 --players oracle random",
    }
    (folder / "runs").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARCADE_HOME", str(folder / "home"))
        patch.setenv("ARCADE_PLUGINS", str(made.folder))
        codes = [
            main([*command.split(), "--json", str(folder / "runs" / f"{name}.json")])
            for name, command in commands.items()
        ]
    assert codes == [0, 1, 0, 0, 0, 0, 0]
    return folder / "runs"


@pytest.fixture
def site(exported, tmp_path):
    shutil.copytree(exported, tmp_path / "runs")
    return Site(tmp_path)


@pytest.fixture
def bare_site(tmp_path):
    (tmp_path / "runs").mkdir()
    return Site(tmp_path)
