"""What every command does with its arguments and its standard output."""

import json
import subprocess
import sys

import pytest

LONG = "x" * 5000


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["benchmark", "--quick", "--suite", ""], "after --suite is empty"),
        (["benchmark", "--quick", "--server="], "after --server= is empty"),
        (["runs", "show", "\udcff"], "not valid text"),
        (["replay", LONG], "no saved episode"),
        (["replay", "~no-such-user/run.json"], "cannot read"),
        (["benchmark", "--suite", LONG], "unknown suite"),
    ],
)
def test_odd_arguments_are_refused_in_a_line(arcade, words, cause):
    ran = arcade(*words)
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert cause in ran.err


@pytest.mark.parametrize("target", ["-", "/dev/stdout"])
def test_native_output_stays_out_of_an_export(arcade_process, plugins, target):
    words = ["--game", "coins", "--games", 1, "--players", plugins.player("native")]
    ran = arcade_process("benchmark", *words, "--json", target)
    assert (ran.json["status"], "thinking" in ran.err) == ("complete", True)


def test_a_file_that_cannot_be_made_is_one_line(arcade, home):
    (home / "arcade.sqlite3.lock").mkdir(parents=True)
    ran = arcade("runs", "list")
    assert (ran.code, ran.err.count("\n"), str(home) in ran.err) == (1, 1, True)


@pytest.mark.parametrize("command", ["benchmark", "ladder", "exam"])
def test_a_repeated_flag_adds_to_its_names(arcade, plugins, command):
    words = "--game coins --game dino --players random --players fixed --json -"
    size = "--positions" if command == "exam" else "--games"
    params = arcade(command, *words.split(), size, 2).json["params"]
    assert (params["games"], params["players"]) == (["coins", "dino"], ["random", "fixed"])


def test_serve_reads_every_repeat_of_players(arcade):
    ran = arcade("serve", "--port", 0, "--players", "nobody", "--players", "nothing")
    assert (ran.code, "unknown player 'nobody'" in ran.err) == (2, True)


@pytest.mark.parametrize(
    "words", ["benchmark --players fixed --games 2", "exam --players fixed --positions 2"]
)
def test_an_export_is_written_though_nobody_reads_the_tables(plugins, tmp_path, words):
    file = tmp_path / "run.json"
    command = [sys.executable, "-m", "decision_arcade", *words.split(), "--game", "coins"]
    with subprocess.Popen([*command, "--json", file], stdout=subprocess.PIPE) as child:
        child.stdout.close()
    assert json.loads(file.read_text())["status"] == "complete"
