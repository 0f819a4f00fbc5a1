import textwrap

import pytest

from decision_arcade import catalog, conformance

SOUND_GAME = """
import random
from decision_arcade.game import Game, Option, Outcome, Question

class Sound(Game):
    def reset(self, seed):
        return (seed, 0, 0)

    def observe(self, state, control):
        return Question(f"total {state[2]}", "Pick.", (Option("a", "one"), Option("b", "two")))

    def step(self, state, action):
        seed, turn, total = state
        return (seed, turn + 1, total + self.luck(seed).below(6, action, turn))

    def outcome(self, state):
        return Outcome((state[2],), over=state[1] >= 10)

class Toy(Sound):
    id = "toy"
"""


def worded(text, keys="'ab'"):
    options = f"tuple(Option(key, key) for key in {keys})"
    return f"def observe(self, s, control): return Question({text}, 'Pick.', {options})"


def stepping(total):
    return f"def step(self, s, action): return (s[0], s[1] + 1, {total})"


FAULTS = {
    "global generator": (stepping("random.random()"), "step: step 'a' gives two different states"),
    "generator kept on the game": (
        "def reset(self, seed): self.rng = random.Random(seed); return (seed, 0, 0)\n"
        + stepping("self.rng.random()"),
        "gives two different states",
    ),
    "earlier games": (
        "games = 0\ndef reset(self, seed): self.games += 1; return (seed, 0, self.games)",
        "luck: the same seed gives another checksum",
    ),
    "string hashes": (stepping("hash(action) % 9999"), "luck: a new process plays"),
    "mutation in step": (
        "def reset(self, seed): return [seed, 0, 0]\n"
        "def step(self, s, action): s[1] += 1; return s",
        "play: step changed the state",
    ),
    "mutation in public": (
        "def reset(self, seed): return [seed, 0, 0]\ndef public(self, s): s[2] += 1; return {}",
        "public: a call changed the state",
    ),
    "repeated keys": (worded("'x'", "'aA'"), "options: keys repeat"),
    "no options": (worded("'x'", "''"), "play: nothing is on offer"),
    "hinted hides a key": (worded("'x'", "('ab' if control == 'raw' else 'a')"), "only one of raw"),
    "offered differs": ("def offered(self, s, c): return ('b', 'a')", "options: offered gives"),
    "illegal option": (stepping("{'a': 1}[action]"), "KeyError at enginetoy.py:21"),
    "meaning in case": (worded("'xX'[s[1] % 2]"), "text: 'x' and 'X' read alike"),
    "unnamed rows": (worded(r"'1 2\n3 4'"), "name the rows"),
    "FEN": (worded("'k7/8/8/8/8/8/8/K7 w - -'"), "text: a FEN"),
    "text from the oracle": (
        "def values(self, s, keys): return dict.fromkeys(keys, 1)\n"
        + worded("str(self.values(s, 'a'))"),
        "no text may come from the oracle",
    ),
    "public": ("def public(self, s): return {'cells': {1}}", "public is not JSON"),
    "large value": ("def values(self, s, keys): return {'a': 0, 'b': 7}", "'b' 7, outside 0..1"),
    "missing value": ("def values(self, s, keys): return {'a': 0}", "values leaves out 'b'"),
    "greedy": ("def greedy(self, s, keys): return 'c'", "greedy chose 'c'"),
    "position": (
        "def position(self, s): return str(s[2])\n"
        "def from_position(self, text, seed): return (seed, 0, -1)",
        "comes back from from_position as '-1'",
    ),
    "endless": ("def outcome(self, s): return Outcome((0,))", "no random game ended"),
    "score range": ("score_range = (0, 1)", "outside score_range"),
    "seats": ("seats = 2", "one number for each seat"),
    "stats": ("def stats(self, s): return {'turns': 1}", "columns does not name"),
    "clock": ("tick_seconds = 1", "tick_seconds needs an idle_action"),
}


def engine_file(folder, body=""):
    file = folder / "enginetoy.py"
    file.write_text(SOUND_GAME + textwrap.indent(body, "    "))
    return file


@pytest.mark.parametrize("game", catalog.games(), ids=lambda game: game.id)
def test_every_game_conforms_under_every_control(game):
    assert conformance.check(game) == []


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_game_fails_with_its_cause(arcade, tmp_path, fault):
    body, cause = FAULTS[fault]
    ran = arcade("check-game", engine_file(tmp_path, body))
    assert ran.code == 1
    assert ran.out.startswith("FAIL  toy  ")
    assert cause in ran.out


def test_a_sound_plug_in_passes_once_by_id_or_file(arcade, tmp_path, monkeypatch):
    file = engine_file(tmp_path)
    monkeypatch.setenv("ARCADE_PLUGINS", str(tmp_path))
    ran = arcade("check-game", file, "--game", "TOY")
    assert ran == (0, "ok    toy (oracle not checked: toy has no oracle)\n", "")


@pytest.mark.parametrize(("name", "cause"), [("dinno", "'dino'"), ("absent.py", "cannot load")])
def test_a_bad_name_is_refused_before_any_check(arcade, name, cause):
    ran = arcade("check-game", "flappy", name)
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err
