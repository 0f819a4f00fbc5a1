import json
import os
import shlex
import subprocess
import sys

import pytest

from decision_arcade import catalog
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.exams import drawing, shipped
from decision_arcade.runner.exams.exam import exam
from decision_arcade.runner.exams.positions import first_positions, is_reserved
from decision_arcade.runner.exams.suites import game_suite

PLUG_IN = """
from decision_arcade.game import Game, Option, Outcome, Question

class Larger(Game):
    id = "larger"

    def reset(self, seed):
        return seed, 0, 0

    def numbers(self, state):
        luck = self.luck(state[0])
        return {key: luck.below(1000, key, state[1]) for key in ("left side", "it's right")}

    def observe(self, state, control):
        options = tuple(Option(key, str(n)) for key, n in self.numbers(state).items())
        return Question(str(self.numbers(state)), "Pick the larger.", options)

    def step(self, state, action):
        return state[0], state[1] + 1, state[2] + self.numbers(state)[action]

    def outcome(self, state):
        return Outcome((state[2],), state[1] == 12)

    def values(self, state, keys):
        return {key: self.numbers(state)[key] / 1000 for key in keys}
"""


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    (tmp_path / "enginelarger.py").write_text(PLUG_IN)
    monkeypatch.setenv("ARCADE_PLUGINS", str(tmp_path))
    return catalog.game("larger")


def drawn(suite, count, seed=0):
    return [each for group in first_positions(suite.groups(seed), count) for each in group]


@pytest.mark.parametrize("game_id", ["2048", "sudoku", "flappy", "chess", "larger"])
def test_positions_are_distinct_reserved_and_have_a_stake(game_id, plug_in):
    game = catalog.game(game_id)
    positions = drawn(game_suite(game, "assisted"), 60)
    assert len({game.observe(each.state, "raw").state for each in positions}) == 60
    for position in positions:
        assert is_reserved(game, position.state)
        assert position.span > 0
        assert tuple(position.values) == game.offered(position.state, "assisted")


@pytest.mark.parametrize("game_id", ["2048", "sudoku", "dino", "chess", "larger"])
def test_a_positions_command_shows_the_very_question(game_id, plug_in, arcade):
    suite = game_suite(catalog.game(game_id))
    for position in drawn(suite, 3):
        ran = arcade(*shlex.split(suite.locate(position)["command"])[1:], "--json", "-")
        shown = json.loads(ran.out)["question"]
        asked = suite.turn(position).question()
        assert shown["state"] == asked.state
        assert [(each["key"], each["text"]) for each in shown["options"]] == list(asked.options)


def test_another_process_with_no_cache_draws_the_same_suite(tmp_path, arcade):
    words = ["exam", "--game", "dino,sudoku", "--players", "noisy:0.5", "--positions", "40"]
    words += ["--json", "-"]
    elsewhere = os.environ | {"ARCADE_HOME": str(tmp_path / "other"), "PYTHONHASHSEED": "7"}
    command = [sys.executable, "-m", "decision_arcade", *words]
    theirs = subprocess.run(command, env=elsewhere, capture_output=True, check=True).stdout
    assert json.loads(theirs)["results"] == json.loads(arcade(*words).out)["results"]


def test_only_what_is_needed_is_drawn_and_a_damaged_cache_is_drawn_again(
    plug_in, home, monkeypatch
):
    first = drawn(game_suite(plug_in), 20)
    files = sorted(home.glob("suites/*/*"))
    assert len(files) < 12
    files[0].write_bytes(files[0].read_bytes()[:30])
    files[1].write_bytes(b"")
    assert drawn(game_suite(plug_in), 20) == first
    monkeypatch.setattr(drawing, "sample", lambda *_: [])
    assert drawn(game_suite(plug_in), 20) == first


def test_seeds_give_other_samples(plug_in):
    suite = game_suite(plug_in)
    assert not {each.id for each in drawn(suite, 20)} & {each.id for each in drawn(suite, 20, 1)}


def test_a_game_without_an_oracle_or_a_stake_is_refused(tmp_path, monkeypatch, arcade):
    flat = PLUG_IN.replace("self.numbers(state)[key] / 1000", "0.5").replace("larger", "flat")
    (tmp_path / "engineflat.py").write_text(flat)
    blind = PLUG_IN.replace("def values", "def other").replace("larger", "blind")
    (tmp_path / "engineblind.py").write_text(blind)
    monkeypatch.setenv("ARCADE_PLUGINS", str(tmp_path))
    for game, cause in (("flat", "anything at stake"), ("blind", "has no oracle")):
        ran = arcade("exam", "--game", game)
        assert ran.code == 2
        assert cause in ran.err


@pytest.mark.parametrize("text", ["Two numbers.", "Two numbers!", "Two.", "Numbers."])
def test_a_game_that_speaks_only_in_its_options_has_an_exam(text, tmp_path, monkeypatch):
    source = PLUG_IN.replace("str(self.numbers(state))", repr(text)).replace("1000", "4")
    (tmp_path / "enginelarger.py").write_text(source)
    monkeypatch.setenv("ARCADE_PLUGINS", str(tmp_path))
    game = catalog.game("larger")
    suite = game_suite(game)
    assert suite.size() == 12
    assert bool(suite.notes) != is_reserved(game, game.reset(0))


def test_never_jumping_earns_little_on_dinos_exam(store):
    players = [baseline("fixed"), baseline("greedy")]
    report = exam(store, [game_suite(catalog.game("dino"))], players)
    fixed, greedy = report["results"]
    assert fixed["skill"] < 12 < 90 < greedy["skill"]
    assert report["status"] == "complete"
    assert report["notes"] == [f"dino has only {fixed['n']} exam positions, and all were asked"]


def test_chess_ships_its_suite_and_needs_no_stockfish(monkeypatch, arcade):
    monkeypatch.setenv("STOCKFISH_PATH", "/no/such/program")
    assert sum(map(len, shipped.read(catalog.game("chess")).games)) >= 5000
    ran = arcade("exam", "--game", "chess", "--positions", 100, "--json", "-")
    skills = {row["player"]: row["skill"] for row in json.loads(ran.out)["results"]}
    assert skills["oracle"] == 100
    assert skills["random"] + 10 < skills["greedy"] < 80


@pytest.mark.needs("stockfish")
def test_shipped_values_are_the_oracles():
    chess = catalog.game("chess")
    # Another version of Stockfish gives other values, though close ones.
    tolerance = 1e-4 if shipped.read(chess).oracle_id == chess.oracle_id() else 0.15
    for position in drawn(game_suite(chess), 8):
        live = chess.values(position.state, tuple(position.values))
        errors = [abs(live[key] - value) for key, value in position.values.items()]
        assert sum(errors) / len(errors) < tolerance
