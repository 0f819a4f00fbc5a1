"""A run outside the store: its figures as CSV, and the episodes of its JSON read back."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from decision_arcade.episode import Conditions, Episode
from decision_arcade.errors import InputError
from decision_arcade.game import Json
from decision_arcade.store.runs import FORMAT_VERSION

MAX_BYTES = 2**30
_FORMULA_STARTS = ("=", "+", "-", "@")


def read_episodes(file: Path) -> list[Episode]:
    """Raises `InputError` naming the field that is missing or wrong."""
    from pydantic import TypeAdapter, ValidationError

    from decision_arcade.runner.validation import first_fault

    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"it is over the {MAX_BYTES // 2**20:,} MB that an export may have")
        document = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read {file} as JSON: {error}") from None
    listed = document.get("episodes") if isinstance(document, dict) else None
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise InputError(f"{file} is not an exported run: it has no list of episodes")
    if (version := document.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"{file} has format_version {version!r}; this reads {FORMAT_VERSION}")
    shaped = [
        {
            **{field.name: each[field.name] for field in fields(Episode) if field.name in each},
            "conditions": {name: each[name] for name in Conditions._fields if name in each},
        }
        for each in listed
    ]
    try:
        return TypeAdapter(list[Episode]).validate_python(shaped)
    except ValidationError as error:
        field, fault = first_fault(error)
        raise InputError(f"{file}: episodes.{field.replace('.conditions', '')}: {fault}") from None


def csv_text(document: Json) -> str:
    """A row for each game and player, then the overall rows. A comparison is one row."""
    rows = document.get("results") or document.get("ratings") or []
    rows = [*rows, *({"game": "overall", **row} for row in document.get("overall") or ())]
    if "verdict" in document:
        rows = [{key: value for key, value in document.items() if not isinstance(value, dict)}]
    flat = [dict(_cells(row)) for row in rows]
    headings = [*{heading: 0 for row in flat for heading in row}] or ["game", "player"]
    text = io.StringIO()
    writer = csv.writer(text)
    for line in (headings, *(map(row.get, headings) for row in flat)):
        writer.writerow(map(_inert, line))
    # A server's error may hold half a surrogate pair, which no file can.
    return text.getvalue().encode(errors="replace").decode()


def _cells(row: Json) -> Iterator[tuple[str, object]]:
    """An interval becomes two columns. What would need a table of its own is left to the JSON."""
    for key, value in row.items():
        if key.endswith("_ci"):
            yield from zip((f"{key}_low", f"{key}_high"), value or (None, None), strict=True)
        elif isinstance(value, dict):
            yield from _cells({f"{key}.{name}": inner for name, inner in value.items()})
        elif not isinstance(value, list):
            yield key, value
        elif value and all(isinstance(item, str) for item in value):
            yield key, "; ".join(value)


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets the mark that keeps it text."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if risky else cell
