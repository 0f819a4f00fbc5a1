import subprocess
import sys
from pathlib import Path

import pytest

from tests.runs.outcomes import outcome


@pytest.fixture
def address(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # Despite its name, this keeps Ray to loopback on every system.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    command = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as cluster:
        yield cluster.stdout.readline().strip()


def test_a_cluster_gives_a_serial_run_even_when_a_worker_dies(arcade_process, plugins, address):
    words = ["benchmark", "--game", "coins,dino", "--players", plugins.player("doomed"), "random"]
    serial = arcade_process(*words, "--no-save", "--json", "-")
    plugins.light_fuse(30, "SIGKILL")
    spread = arcade_process(*words, "--ray", address, "--json", "-")
    assert spread.code == 0, spread.err
    assert not (plugins.folder / "fuse").exists()
    assert outcome(spread.json) == outcome(serial.json)
