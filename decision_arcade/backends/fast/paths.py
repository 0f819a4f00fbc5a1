"""The ways in which a local model's answers can be computed."""

from typing import NamedTuple

BATCH_QUESTIONS = 32


class ComputePath(NamedTuple):
    """A way to compute, with what its calibration found. The default is the package's own call."""

    name: str = "exact"
    margin: float = 0.0
    """A lead in log odds below which the package's own call decides."""
    mean_error: float = 0.0
    """The mean, over calibration questions, of the largest change in a probability."""
    speedup: float = 1.0
    """Over the package's own call, with rechecks counted."""

    @property
    def batched(self) -> bool:
        return self.name.startswith("batched")


EXACT = ComputePath()
