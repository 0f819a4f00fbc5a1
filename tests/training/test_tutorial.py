"""Runs the commands of docs/tutorial.md in order, at a smaller size."""

import re
import shlex
from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"
SMALLER = {
    "exam": "--positions 40",
    "train": "--rows 2000 --verdict-minutes 0.05",
    "compare": "--max-decisions 200",
    "benchmark": "--games 2",
}


def test_every_command_of_the_tutorial_runs(arcade, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(), re.DOTALL)
    commands = [shlex.split(line)[1:] for block in blocks for line in block.splitlines()]
    assert {words[0] for words in commands} == set(SMALLER)
    for words in commands:
        ran = arcade(*words, *SMALLER[words[0]].split(), "--json", "-")
        assert ran.json["status"] == "complete", ran.err
        gate = ran.json.get("gate")
        assert bool(gate) == ("--require" in words)
        assert ran.code == (3 if gate and not gate["met"] else 0)
