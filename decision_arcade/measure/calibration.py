"""Whether a player's probabilities mean what they say."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

BINS = 10


class Forecast(NamedTuple):
    confidence: float
    """The probability that the player gave to its choice."""
    right: bool
    """Whether that choice was a best option."""
    brier: float


class Bin(NamedTuple):
    low: float
    high: float
    n: int
    confidence: float
    best_rate: float


class Calibration(NamedTuple):
    ece: float | None = None
    brier: float | None = None
    confidence: float | None = None
    bins: tuple[Bin, ...] = ()


def forecast(
    probabilities: Mapping[str, float], choice: str, values: Mapping[str, float]
) -> Forecast:
    """Options tied for best count as one answer in the Brier score, which runs from 0 to 2."""
    best = max(values.values())
    astray = [probabilities[key] for key, value in values.items() if value < best]
    brier = sum(astray) ** 2 + sum(share**2 for share in astray)
    return Forecast(probabilities[choice], values[choice] == best, brier)


def calibration(forecasts: Sequence[Forecast]) -> Calibration:
    """The expected calibration error over equal bins of confidence; empty bins are left out."""
    if not forecasts:
        return Calibration()
    confidence, right, brier = np.array(forecasts, dtype=float).T
    places = np.clip(np.ceil(np.round(confidence * BINS, 9)) - 1, 0, BINS - 1)
    bins = tuple(
        Bin(
            place / BINS,
            (place + 1) / BINS,
            int(inside.sum()),
            float(confidence[inside].mean()),
            float(right[inside].mean()),
        )
        for place in range(BINS)
        if (inside := places == place).any()
    )
    ece = sum(each.n * abs(each.confidence - each.best_rate) for each in bins) / len(forecasts)
    return Calibration(ece, float(brier.mean()), float(confidence.mean()), bins)
