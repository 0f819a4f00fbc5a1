import json
from pathlib import Path

import pytest

PLUGINS = Path(__file__).with_name("plugins")


def picker(name, label=None):
    return f"{label or name}=py:{PLUGINS / 'pickers.py'}:{name}"


def by_player(rows, game=None):
    return {row["player"]: row for row in rows if game in (None, row.get("game"))}


@pytest.fixture(autouse=True)
def small_games(monkeypatch):
    monkeypatch.setenv("ARCADE_PLUGINS", str(PLUGINS))


@pytest.fixture
def report(arcade):
    """Runs a command, and returns its JSON with what it printed under `text`."""

    def run(command, game, players, *flags, code=0):
        ran = arcade(command, "--game", game, "--players", *players, *flags, "--json", "-")
        assert ran.code == code, ran.err
        return json.loads(ran.out) | {"text": " ".join(ran.err.split())}

    return run
