import json

import pytest

from decision_arcade import catalog
from decision_arcade.runner import suites
from tests.runs.outcomes import outcome

DINO = {"game": "dino", "version": 1, "control": "raw", "seeds": [3, 5]}
CHESS = {**DINO, "game": "chess"}
DROP7 = {**DINO, "game": "drop7", "seeds": [0]}


def write(folder, *games, **fields):
    suite = {"format_version": 1, "name": "mine", "measure": "points", "games": games, **fields}
    (folder / "mine.json").write_text(json.dumps(suite))
    return folder / "mine.json"


def test_the_index(arcade):
    index = {
        each["name"]: each for each in arcade("benchmark", "--list", "--json", "-").json["suites"]
    }
    assert {name: (each["measure"], each["size"]) for name, each in index.items()} == {
        "gauntlet": ("mean", 8),
        "panel-airlandsea": ("win_rate", 20),
        "panel-santorini": ("win_rate", 20),
        "standard": ("points", 80),
    }
    assert index["panel-santorini"]["opponents"] == ["random"]


def test_a_second_run_gives_everything_again(arcade, tmp_path):
    one_seat = {**CHESS, "seats": [1], "opponents": ["fixed"], "max_steps": 4}
    words = ["benchmark", "--suite", write(tmp_path, DINO, one_seat), "--players", "random"]
    first, second = (arcade(*words, "--no-save", "--json", "-").json for _ in range(2))
    assert outcome(first) == outcome(second)
    assert [(each["seed"], each["players"]) for each in first["episodes"][:2]] == [
        (3, ["random"]),
        (3, ["panel:fixed", "random"]),
    ]


def test_written_tapes_decide_the_luck_and_replay(arcade, tmp_path):
    tapes = {name: [3] * len(tape) for name, tape in catalog.game("drop7").tapes(0).items()}
    file = write(tmp_path, {**DROP7, "seeds": [0, 1], "tapes": {"0": tapes, "1": tapes}})
    played = arcade("benchmark", "--suite", file, "--players", "greedy", "--json", "-").json
    assert played["episodes"][0]["actions"] == played["episodes"][1]["actions"]
    assert arcade("replay", "last", "--verify").code == 0


def test_an_incomplete_suite_gets_no_total(arcade, plugins, tmp_path):
    words = ["--suite", write(tmp_path, DINO), "--players", plugins.player("broken")]
    played = arcade("benchmark", *words, "--json", "-").json
    assert (played["suite"]["complete"], played["results"][0]["total"]) == (False, None)


def test_the_checksum_follows_what_is_played(tmp_path):
    def checksum(file):
        return suites.read(file).summary()["checksum"]

    plain = checksum(write(tmp_path, DINO))
    file = write(tmp_path, {**DINO, "game": "Dino", "control": "RAW"}, name="other")
    file.write_text(json.dumps(json.loads(file.read_text()), indent=4), "utf-8-sig", newline="\r\n")
    assert checksum(file) == plain != checksum(write(tmp_path, {**DINO, "seeds": [3, 6]}))


@pytest.mark.parametrize(
    ("game", "field"),
    [
        ({**DINO, "game": "dinoo"}, "games.0.game"),
        ({**DINO, "version": 9}, "games.0.version"),
        ({**DINO, "control": "easy"}, "games.0.control"),
        ({**DINO, "seeds": [1, "x"]}, "games.0.seeds.1"),
        ({**DINO, "seeds": [1, 1]}, "games.0.seeds"),
        ({**CHESS, "seeds": [1, 1001]}, "games.0.seeds"),
        ({**DINO, "seats": [0]}, "games.0.seats"),
        ({**DINO, "sedes": [1]}, "games.0.sedes"),
        ({**CHESS, "opponents": ["py:x.py:f"]}, "games.0.opponents"),
        ({**DROP7, "tapes": {"0": {"discs": [1], "hidden": [1]}}}, "games.0.tapes.0"),
        ({**DROP7, "tapes": {"4": {}}}, "games.0.tapes"),
    ],
)
def test_a_malformed_suite_names_its_field(arcade, tmp_path, game, field):
    ran = arcade("benchmark", "--suite", write(tmp_path, game))
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert field in ran.err


def test_an_opponent_that_cannot_play_is_refused(arcade, tmp_path, monkeypatch):
    monkeypatch.setenv("STOCKFISH_PATH", str(tmp_path / "absent"))
    ran = arcade("benchmark", "--suite", write(tmp_path, {**CHESS, "opponents": ["oracle"]}))
    assert (ran.code, "games.0.opponents: oracle is unavailable" in ran.err) == (2, True)
