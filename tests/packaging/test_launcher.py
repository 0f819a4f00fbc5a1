"""When the launcher builds, keeps or rebuilds .venv. A stand-in for Python spares the downloads."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTHON = """#!/bin/sh
case "$*" in
"-m venv"*) rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; echo venv >>"$LOG" ;;
"-m pip --version") [ -z "${NO_PIP:-}" ] ;;
"-m pip install"*)
    echo pip >>"$LOG"
    [ -z "${OFFLINE:-}" ] || exit 1
    package="$(dirname "$0")/../lib/python3/site-packages/rich"
    mkdir -p "$package" && : >"$package/__init__.py" ;;
"-P -m decision_arcade"*) shift 3; echo "$@" ;;
esac
"""


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "a checkout"
    (folder / "scripts").mkdir(parents=True)
    for name in ("arcade", "benchmark", "scripts/ensure-venv", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, folder / name)
    (tmp_path / "python").write_text(PYTHON)
    (tmp_path / "python").chmod(0o755)
    return folder


def launch(checkout, **settings):
    """The exit code, what reached standard output, and the set-up steps that ran."""
    log = checkout.parent / "log"
    log.write_text("")
    env = {**os.environ, "PYTHON": str(checkout.parent / "python"), "LOG": str(log), **settings}
    done = subprocess.run(
        [checkout / "benchmark", "--quick"], env=env, capture_output=True, text=True
    )
    return done.returncode, done.stdout.strip(), log.read_text().split()


def test_only_the_first_run_sets_up(checkout):
    assert launch(checkout) == (0, "benchmark --quick", ["venv", "pip"])
    assert launch(checkout) == (0, "benchmark --quick", [])


def test_a_half_built_environment_is_built_again(checkout):
    assert launch(checkout, OFFLINE="1") == (1, "", ["venv", "pip"])
    assert launch(checkout) == (0, "benchmark --quick", ["venv", "pip"])


@pytest.mark.parametrize("lost", ["bin/python", "lib/python3/site-packages/rich/__init__.py"])
def test_a_damaged_environment_is_built_again(checkout, lost):
    launch(checkout)
    (checkout / ".venv" / lost).unlink()
    assert launch(checkout) == (0, "benchmark --quick", ["venv", "pip"])


def test_new_pins_keep_what_the_user_installed(checkout):
    launch(checkout)
    (checkout / "constraints.txt").write_text("rich==99\n")
    assert launch(checkout) == (0, "benchmark --quick", ["pip"])


def test_the_users_own_environment_without_pip_is_kept(checkout):
    (checkout / ".venv/bin").mkdir(parents=True)
    shutil.copy(checkout.parent / "python", checkout / ".venv/bin/python")
    assert launch(checkout, NO_PIP="1") == (0, "benchmark --quick", ["pip"])
