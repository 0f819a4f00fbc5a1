"""What commands share for writing: consoles, tables, numbers and files."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from decision_arcade.commands import export_stream
from decision_arcade.commands.arguments import STANDARD_OUTPUT
from decision_arcade.errors import ArcadeError

MISSING = "-"
# A pipe has no width, and a wrapped or shortened figure is worse than a long line.
_PIPE_WIDTH = 400
_HALF_CHARACTERS = range(0xD800, 0xE000)
_UNPRINTABLE = dict.fromkeys({*range(32), *range(127, 160), *_HALF_CHARACTERS} - {ord("\n")}, " ")


def console(*, stderr: bool = False, plain: bool = False) -> Console:
    """A console that prints text as it is: a label is never read as markup."""
    live = (sys.stderr if stderr else sys.stdout).isatty() and not plain
    return Console(
        stderr=stderr,
        markup=False,
        emoji=False,
        highlight=False,
        force_terminal=None if live else False,
        width=None if live else _PIPE_WIDTH,
    )


def report_console(*exports: str | None, plain: bool = False) -> Console:
    """Where tables go: standard output, unless an export has claimed it."""
    return console(stderr=STANDARD_OUTPUT in exports, plain=plain)


def printable(text: str) -> str:
    """Text from a user, a model or a server, with no way to steer the terminal."""
    return text.translate(_UNPRINTABLE)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def table(
    title: str | None, headings: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1
) -> Table:
    """A table whose first `left` columns are words and the rest figures."""
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    made.title, made.title_justify, made.title_style = title, "left", "bold"
    made.min_width = len(title or "")
    for index, heading in enumerate(headings):
        justify = "left" if index < left else "right"
        made.add_column(printable(heading), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        made.add_row(*map(printable, row))
    return made


def number(value: float | None, digits: int = 1) -> str:
    return MISSING if value is None else f"{value:z,.{digits}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def with_interval(value: float | None, interval: Sequence[float] | None, digits: int = 1) -> str:
    """`12.0 [3.1, 20.9]`, or as much of it as is known."""
    if value is None or interval is None:
        return number(value, digits)
    return f"{number(value, digits)} [{number(interval[0], digits)}, {number(interval[1], digits)}]"


def scores(by_seat: Iterable[float]) -> str:
    """`2048`, or `0.5-0.5`. Plain `g` would round a score in the millions."""
    return "-".join(f"{score:.10g}" for score in by_seat)


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


@contextmanager
def writing(target: str) -> Iterator[TextIO]:
    """A file, or standard output for `-`."""
    if target == STANDARD_OUTPUT:
        yield export_stream.get(sys.stdout)
        return
    try:
        with open(target, "w", encoding="utf-8", newline="") as file:
            yield file
    except OSError as error:
        raise ArcadeError(f"cannot write {target}: {error.strerror}") from error


def write_text(target: str, text: str) -> None:
    with writing(target) as file:
        file.write(text)


def write_json(target: str | None, document: Any) -> None:
    """Writes `document` if `--json` was given."""
    if target:
        write_text(target, json.dumps(document, allow_nan=False) + "\n")
