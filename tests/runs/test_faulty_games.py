"""A plug-in game that breaks its contract ends a run in one line, and nothing played is lost."""

import pytest

from tests.plugins import COINS

STEP = "def step(self, state, action):"
ON_SEED_2 = COINS.replace(STEP, f"{STEP}\n            1 / (state.seed - 2)")
WORDS = ["benchmark", "--game", "coins", "--players", "random", "--games", 3, "--json", "-"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_game_that_raises_is_named_with_its_line(arcade_process, plugins, jobs):
    plugins.write("enginecoins.py", ON_SEED_2)
    ran = arcade_process(*WORDS, "--jobs", jobs)
    assert (ran.code, ran.err.count("\n")) == (1, 1)
    assert "enginecoins.py, line 29, in step: ZeroDivisionError" in ran.err
    assert ran.json["status"] == "failed"
    if jobs == 1:
        assert [episode["seed"] for episode in ran.json["episodes"]] == [0, 1]


@pytest.mark.parametrize(
    ("sound", "faulty", "cause"),
    [
        ("Outcome((state.score,)", "Outcome((float('nan'),)", "not a finite number"),
        ("Outcome((state.score,)", "Outcome(state.score", "not a finite number"),
        ("float(key == self.face(state))", "float('nan')", "outside 0..1"),
        ('"Name the face.", options', '"Name the face.", ()', "offers nothing"),
        ("version = 1", "stats = lambda *_: {'luck': float('inf')}", "not JSON"),
        ("version = 1", "stats = lambda *_: exit()", "SystemExit"),
    ],
)
def test_a_breach_of_the_contract(arcade, plugins, sound, faulty, cause):
    plugins.write("enginecoins.py", COINS.replace(sound, faulty))
    ran = arcade(*WORDS)
    assert (ran.code, ran.err.count("\n")) == (1, 1)
    assert cause in ran.err


def test_numpy_scores_and_values_are_numbers(arcade, plugins):
    source = COINS.replace("from typing", "import numpy as np\n    from typing")
    source = source.replace("(state.score,)", "(np.int64(state.score),)")
    plugins.write("enginecoins.py", source.replace("float(key", "np.float32(key"))
    assert arcade(*WORDS).json["references"][-1]["mean"] == 10
    options = arcade("ask", "--game", "coins", "--json", "-").json["question"]["options"]
    assert sorted(option["value"] for option in options) == [0, 1]
