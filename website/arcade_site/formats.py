"""Figures as text, for a page or a spreadsheet. A missing value is never a zero."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

MISSING = "\N{EN DASH}"


def number(value: float, digits: int = 0) -> str:
    text = f"{value:,}" if isinstance(value, int) else f"{value:z,.{digits}f}"
    return text.replace("-", "\N{MINUS SIGN}")


def figure(value: float) -> str:
    """A figure of unknown size: whole if it is large or whole, else with a decimal or two."""
    size = abs(value)
    return number(value, 0 if size >= 100 or size % 1 == 0 else 1 if size >= 10 else 2)


def tenths(value: float) -> str:
    return number(value, 1)


def hundredths(value: float) -> str:
    return number(value, 2)


def percent(share: float) -> str:
    return f"{number(100 * share, 1 if 0 < share < 0.1 else 0)}%"


def duration(ms: float) -> str:
    return f"{tenths(ms / 1000)} s" if ms >= 1000 else f"{figure(ms)} ms"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def csv_text(headings: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, headings, extrasaction="ignore")
    writer.writeheader()
    writer.writerows({key: _as_text(cell) for key, cell in row.items()} for row in rows)
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in set("=+-@") else cell
