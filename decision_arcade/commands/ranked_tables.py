"""Ranked tables and the notes under them, for benchmarks and the ladder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from decision_arcade.commands.output import (
    MISSING,
    counted,
    number,
    printable,
    table,
    with_interval,
)
from decision_arcade.game import Json

Column = tuple[str, Callable[[Json], str]]

_MOST_DIGITS = 4


def print_table(
    console: Console,
    title: str,
    rows: Sequence[Json],
    columns: Sequence[Column],
    references: Sequence[Json] = (),
) -> None:
    """A ranked table without its empty columns. What does not fit goes on in a table below."""
    sharing = Counter(row["rank"] for row in rows)
    marks = [f"{'=' * (sharing[r['rank']] > 1)}{r['rank']}" if r["rank"] else MISSING for r in rows]
    lines = [*rows, *references]
    names = [["#", *marks, *["ref"] * len(references)], ["player", *map(_name, lines)]]
    left = [[heading, *map(cell, lines)] for heading, cell in columns]
    left[1:] = [cells for cells in left[1:] if set(cells[1:]) - {MISSING}]

    console.print(printable(f"\n{title}"), style="bold")
    roomy = console.options.update_width(10 * console.width)
    while left and rows:
        for count in range(len(left), 0, -1):
            part = _laid_out(names + left[:count], len(rows))
            if console.measure(part, options=roomy).maximum <= console.width:
                break
        console.print(part)
        if left := left[count:]:
            console.print()


def _laid_out(columns: Sequence[Sequence[str]], players: int) -> Table:
    """Each column begins with its heading. Reference lines follow the players, if not empty."""
    headings, *lines = zip(*columns, strict=True)
    made = table(None, headings, lines[:players], left=2)
    if references := [line for line in lines[players:] if set(line[2:]) - {MISSING}]:
        made.add_section()
        for line in references:
            made.add_row(*map(printable, line), style="dim")
    return made


def _name(row: Json) -> str:
    return "\n".join([row["player"], *(f" ({badge})" for badge in row.get("badges", ()))])


def print_notes(console: Console, notes: Iterable[str]) -> None:
    for note in notes:
        console.print(Padding(printable(note), (0, 0, 0, 2), expand=False))


def ranking_notes(rows: Sequence[Json], where: str = "") -> Iterator[str]:
    """Who shares a rank and what would part them, then who is unranked and why."""
    for row in rows:
        if row["tied_with"] is not None:
            pair = f"{row['player']} and {row['tied_with']} are not separated"
            if more := row["more_games"]:
                yield f"{pair}: that would take about {counted(more, 'more seed')}{where}."
            else:
                yield f"{pair}, and no gap between them has been seen."
    ranks = {row["player"]: row["rank"] for row in rows}
    for row in rows:
        if within := [other for other in row["beats"] if ranks[other] == row["rank"]]:
            yield f"Within their rank, {row['player']} is ahead of {', '.join(within)}."
    for row in rows:
        if row["unranked"]:
            yield f"{row['player']} is unranked: {row['unranked']}."


def record(row: Json) -> str:
    return MISSING if row.get("wins") is None else f"{row['wins']}-{row['draws']}-{row['losses']}"


def estimate_text(value: float | None, interval: Sequence[float] | None, digits: int) -> str:
    """What is exact by definition gets no brackets, and nothing else is rounded to look exact."""
    if interval is None or interval[0] == interval[1]:
        return number(value, digits)
    while digits < _MOST_DIGITS and number(interval[0], digits) == number(interval[1], digits):
        digits += 1
    return with_interval(value, interval, digits)
