"""A run's figures as CSV."""

from collections.abc import Iterator

from msgspec.structs import asdict

from .exports import Row
from .formats import csv_text
from .library import Run


def results_csv(run: Run) -> str:
    """A row for each game and player, then the overall rows or a comparison's verdict."""
    export = run.export
    rows = [dict(_cells(row)) for row in (*run.rows, *export.sides)]
    rows += (dict(_cells(row), game="overall") for row in export.overall)
    if export.verdict:
        label = " minus ".join(side.player for side in export.sides)
        gap = {export.by: export.difference, **_bounds(f"{export.by}_ci", export.difference_ci)}
        rows.append({"player": label, **gap, "verdict": export.verdict})
    keys = {key: 0 for row in rows for key in row}
    used = [key for key in keys if any(row.get(key) not in (None, "") for row in rows)]
    return csv_text(used or ["game", "player"], rows)


def _bounds(key: str, interval: tuple[float, float] | None) -> dict[str, float | None]:
    low, high = interval or (None, None)
    return {f"{key}_low": low, f"{key}_high": high}


def _cells(row: Row) -> Iterator[tuple[str, object]]:
    for key, value in asdict(row).items():
        if key.endswith("_ci"):
            yield from _bounds(key, value).items()
        elif isinstance(value, dict):
            yield from ((f"{key}.{name}", own) for name, own in value.items())
        else:
            yield key, "; ".join(value) if isinstance(value, tuple) else value
