from functools import cache

import pytest

from decision_arcade.backends import base, retry
from tests.models.checkpoints import build
from tests.models.support import Stub


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """`tiny("laya")` is a folder that the real package loads, built once."""

    @cache
    def folder(family, seed=0, **config):
        return build(family, tmp_path_factory.mktemp(family), seed=seed, **config)

    return folder


@pytest.fixture
def stub(monkeypatch):
    # A port may come round again, and a backend remembers what it has heard.
    monkeypatch.setattr(base, "_shared", {})
    with Stub() as server:
        yield server
        server.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    """The waits between retries, recorded in place of being slept."""
    recorded = []
    monkeypatch.setattr(retry, "pause", recorded.append)
    return recorded


@pytest.fixture
def function_file(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "def longest(state, instructions, criteria):\n"
        "    total = sum(len(key) + 1 for key in criteria)\n"
        "    return {key: (len(key) + 1) / total for key in criteria}\n"
    )
    return file
