"""Keeps every test away from the user's data, settings and hosted models."""

import json
import os
import shutil
import socket
import subprocess
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from decision_arcade.commands import main
from tests.plugins import Plugins

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # Set, not removed: a developer's .env fills in only what is missing.
    for name in ("ARCADE_PLUGINS", "DREX_API_KEY", "NACE_API_KEY", "KEV_API_KEY"):
        os.environ[name] = ""


def pytest_runtest_setup(item):
    search_path = os.pathsep.join([os.environ["PATH"], "/usr/games", "/usr/sbin"])
    for marker in item.iter_markers("needs"):
        program = marker.args[0]
        if not shutil.which(program, path=search_path):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture(scope="session", autouse=True)
def closed_model_urls(tmp_path_factory):
    """Points the servers' settings at a loopback port that this process holds and never opens."""
    with socket.socket() as held, pytest.MonkeyPatch.context() as patch:
        held.bind(("127.0.0.1", 0))
        for name in ("KEV_URL", "DREX_URL"):
            patch.setenv(name, f"http://127.0.0.1:{held.getsockname()[1]}")
        patch.setenv("DECISION_MASTER_URL", "")
        patch.setenv("ARCADE_HOME", str(tmp_path_factory.mktemp("shared-home")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCADE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def arcade(capsys):
    """Runs an `arcade` command in this process."""

    def run(*words):
        capsys.readouterr()
        code = main([str(word) for word in words])
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture
def arcade_process():
    """Runs an `arcade` command in a process of its own."""

    def run(*words, **options):
        command = [sys.executable, "-m", "decision_arcade", *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
        return Ran(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    made = Plugins(tmp_path / "plugins")
    monkeypatch.setenv("ARCADE_PLUGINS", str(made.folder))
    return made
