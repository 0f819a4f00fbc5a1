import pytest

from decision_arcade import catalog
from decision_arcade.errors import InputError
from tests.plugins import COINS


def test_a_plug_in_joins_the_built_in_games(plugins):
    ids = [game.id for game in catalog.select("all")]
    assert ids[:5] == ["2048", "dino", "chess", "flappy", "sudoku"]
    assert ids[-1] == "coins"
    assert [game.id for game in catalog.select("Dino, COINS,dino")] == ["dino", "coins"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def broken(:", "SyntaxError"),
        ("x = 1", "defines no subclass"),
        (COINS.replace('"coins"', '"dino"'), "another game has"),
        (COINS.replace('"coins"', '"api"'), "cannot have the id"),
        (COINS.replace("def step", "def walk"), "lacks step"),
    ],
    ids=["syntax", "empty", "taken", "reserved", "incomplete"],
)
def test_a_faulty_plug_in_is_named(plugins, source, cause):
    plugins.write("enginefaulty.py", source)
    with pytest.raises(InputError, match=cause) as raised:
        catalog.games()
    assert "enginefaulty.py" in str(raised.value)
