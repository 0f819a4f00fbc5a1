"""Small random checkpoints whose heads are wide enough for every kernel."""

from functools import cache

import pytest

from decision_arcade.backends import base
from decision_arcade.backends.fast import calibration
from decision_arcade.backends.fast.paths import ComputePath
from decision_arcade.players import shortcuts, specs
from tests.models import checkpoints

_SHAPES = {"laya": (128, 3, 2, 96), "bev": (128, 2, 2, 128), "gliner": (128, 2, 2, 64)}


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """`small("laya")` is the spec of a checkpoint, built once."""

    @cache
    def spec(family, seed=0):
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(checkpoints.SHAPES[family], "tiny", _SHAPES[family])
            return (
                f"{family}:{checkpoints.build(family, tmp_path_factory.mktemp(family), seed=seed)}"
            )

    return spec


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setenv("ARCADE_DEVICE", "cpu")


@pytest.fixture
def new_process(monkeypatch):
    """Forgets the loaded models, as a later run would have."""
    return lambda: monkeypatch.setattr(base, "_shared", {})


@pytest.fixture
def calibrated(monkeypatch):
    """Saves a calibration, and makes a small model count as slow enough to repay it."""
    monkeypatch.setattr(shortcuts, "_SECONDS_A_BYTE", 1e-7)

    def save(spec, name="float32", margin=0.01):
        path = ComputePath(name, margin, 0.0001, 3.0)
        calibration.remember(specs.player(spec).backend, path)
        return path

    return save
