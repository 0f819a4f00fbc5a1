import os

import pytest

from decision_arcade import catalog, settings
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


def test_a_dot_env_from_windows_fills_in_what_the_environment_lacks(tmp_path, monkeypatch):
    (tmp_path / ".env").write_bytes(b'\xef\xbb\xbfFIRST=1\r\n\r\nSECOND = "two"\r\nTHIRD=file\r\n')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"THIRD": "environment"})
    settings.load()
    found = [settings.text(name) for name in ("FIRST", "SECOND", "THIRD")]
    assert found == ["1", "two", "environment"]
