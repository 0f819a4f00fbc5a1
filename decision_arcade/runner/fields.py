"""Measures as the rows of every kind of report hold them."""

from collections.abc import Iterable, Sequence

import numpy as np

from decision_arcade.game import Json
from decision_arcade.measure.intervals import Estimate
from decision_arcade.measure.meetings import Meetings
from decision_arcade.measure.ranks import Place

RECORD = ("wins", "draws", "losses")


def estimate_fields(name: str, estimate: Estimate) -> Json:
    value, interval = estimate
    return {name: value, f"{name}_ci": interval and list(interval)}


def latency_fields(ms: Sequence[float]) -> Json:
    typical, slow = np.percentile(ms, [50, 95]).round(3).tolist() if ms else (None, None)
    return {"ms_p50": typical, "ms_p95": slow}


def place_fields(place: Place | None, unranked: str | None) -> Json:
    place = place or Place()
    return {**place._asdict(), "beats": list(place.beats), "unranked": unranked}


def record_fields(record: Iterable[int] | None) -> Json:
    if record is None:
        return dict.fromkeys(RECORD)
    return dict(zip(RECORD, map(int, record), strict=True))


def pair_records(labels: Sequence[str], met: Meetings) -> list[Json]:
    """The W-D-L matrix as rows, for each pair that has met, in both directions."""
    records = met.records()
    return [
        {"player": labels[own], "opponent": labels[other], **record_fields(records[own, other])}
        for own, other in np.argwhere(records.any(axis=2)).tolist()
    ]
