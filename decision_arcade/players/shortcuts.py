"""What may stand in for a local model's own call: a fast path, and answers that it gave before."""

import math
from collections.abc import Callable
from typing import NamedTuple

from decision_arcade.backends.fast import calibration
from decision_arcade.backends.fast.paths import EXACT, ComputePath
from decision_arcade.backends.local import LocalBackend

# On two cores a decision takes about a second for each GB of checkpoint.
_SECONDS_A_BYTE = 1e-9
_SHARE_SAVED = 0.5


class Shortcuts(NamedTuple):
    """Which of them a player may take."""

    fast: bool = True
    cache: bool = True


class Workload(NamedTuple):
    """What is about to be asked of a player."""

    decisions: float
    seconds: float = math.inf
    alone: bool = False
    """Whether latency is part of the result, so that no question may wait for a batch."""


class _Cost(NamedTuple):
    seconds: float
    decisions: float

    def is_repaid(self, backend: LocalBackend, work: Workload) -> bool:
        each = backend.checkpoint_bytes() * _SECONDS_A_BYTE
        saved = _SHARE_SAVED * min(work.decisions * each, work.seconds)
        return saved >= self.seconds + self.decisions * each


_PACKING = _Cost(seconds=1, decisions=2)
# The kernels may have to be compiled, and calibration questions are longer than some games'.
_CALIBRATION = _Cost(seconds=10, decisions=3 * calibration.QUESTIONS)

Calibrate = Callable[[LocalBackend], ComputePath]


def choose_path(backend: LocalBackend, work: Workload, calibrate: Calibrate | None) -> ComputePath:
    """The calibrated path, if this much work repays it. Raises `BackendError`."""
    if not work.decisions:
        return EXACT
    backend.fingerprint()  # Fetches the checkpoint, whose size is needed.
    if not _PACKING.is_repaid(backend, work):
        return EXACT
    path = calibration.recall(backend)
    if path is None and calibrate and _CALIBRATION.is_repaid(backend, work):
        calibration.remember(backend, path := calibrate(backend))
    return EXACT if path is None or (path.batched and work.alone) else path
