"""Prints a benchmark's tables from its document alone."""

from collections.abc import Iterator, Sequence

from rich.console import Console

from decision_arcade.commands.output import MISSING, counted, number, printable, table
from decision_arcade.commands.ranked_tables import (
    Column,
    estimate_text,
    print_notes,
    print_table,
    ranking_notes,
    record,
)
from decision_arcade.episode import WAITING_CLOCK
from decision_arcade.game import Json

_MATRIX_UP_TO = 12
_LEGEND = (
    "Brackets are 95% intervals. Points (whole games) and skill (single decisions) run from "
    "chance, 0, to the oracle, 100. Players marked = share a rank."
)


def show(console: Console, document: Json) -> None:
    if suite := document.get("suite"):
        state = "" if suite["complete"] else ": incomplete, so unfinished players get no total"
        console.print(printable(f"\nSuite {suite['name']} ({suite['checksum'][:12]}){state}"))
    for about in document.get("games", ()):
        _show_game(console, document, about)
    if overall := document.get("overall"):
        title = f"Overall: mean points over {', '.join(document['overall_games'])}"
        print_table(console, title, overall, [_estimate("points", "points")])
        print_notes(console, [*ranking_notes(overall, " of each game")])
    if document.get("results"):
        console.print(f"\n{_LEGEND}", style="dim")


def _estimate(heading: str, key: str, digits: int = 1, scale: int = 1) -> Column:
    def cell(row: Json) -> str:
        value, interval = row.get(key), row.get(f"{key}_ci")
        scaled = interval and [scale * bound for bound in interval]
        return estimate_text(value and scale * value, scaled, digits)

    return heading, cell


def _count(heading: str, key: str) -> Column:
    return heading, lambda row: f"{row[key]:,}" if row.get(key) else MISSING


def _stat(heading: str, key: str, rows: Sequence[Json]) -> Column:
    values = [row.get("stats", {}).get(key) for row in rows]
    whole = all(each % 1 == 0 for each in values if isinstance(each, float))

    def cell(row: Json) -> str:
        value = row.get("stats", {}).get(key)
        if isinstance(value, str):
            return value
        return number(value, 0 if whole else _digits(value or 0))

    return heading, cell


def _digits(size: float) -> int:
    return 0 if abs(size) >= 100 else 1 if abs(size) >= 10 else 2


def _latency(row: Json) -> str:
    times = [row.get("ms_p50"), row.get("ms_p95")]
    return MISSING if times[0] is None else " / ".join(number(ms, _digits(ms or 0)) for ms in times)


def _columns(about: Json, rows: Sequence[Json]) -> list[Column]:
    own = [_stat(heading, key, rows) for key, heading in about["columns"].items()]
    largest = max((abs(row["mean"] or 0) for row in rows), default=0)
    leading: list[Column] = [("games", lambda row: f"{row['n']:,}")]
    if about["ranked_by"] == "win_rate":
        leading += [_estimate("win rate %", "win_rate", 0, 100), *own]
        own = []
    elif about["ranked_by"] != "mean":
        heading = "seeds won" if about["ranked_by"] == "versus" else "match points"
        leading += [(heading, lambda row: number(row.get("match_points"))), ("W-D-L", record)]
    if about["seats"] == 2:
        mean = _estimate("score rate %", "mean", 0, 100)
    else:
        mean = _estimate("mean score", "mean", _digits(largest))
    return [
        *leading,
        mean,
        _estimate("points", "points", 0),
        _estimate("skill", "skill", 0),
        *([("W-D-L", record)] if about["ranked_by"] in ("mean", "win_rate") else []),
        *own,
        ("ms p50 / p95", _latency),
        *(_count(key, key) for key in ("errors", "invalid", "censored")),
    ]


def _title(about: Json) -> str:
    parts = [about["control"], counted(about["seeds"], "seed")]
    if about["opponents"]:
        parts.append(f"against {' and '.join(about['opponents'])}")
    if about["clock"] != WAITING_CLOCK:
        parts.append(f"clock {about['clock']}")
    if about["ranked_by"] in ("versus", "round-robin"):
        parts.append(about["ranked_by"])
    return f"{about['title']}: {', '.join(parts)}"


def _show_game(console: Console, document: Json, about: Json) -> None:
    rows, references, skipped = (
        [row for row in document[part] if row["game"] == about["game"]]
        for part in ("results", "references", "skipped")
    )
    print_table(console, _title(about), rows, _columns(about, rows + references), references)
    if about["ranked_by"] == "round-robin" and about["matrix"]:
        _show_matrix(console, [row["player"] for row in rows if row["rank"]], about["matrix"])
    skips = [f"{skip['player']} was skipped: {skip['reason']}" for skip in skipped]
    print_notes(console, [*ranking_notes(rows), *_game_notes(about, rows), *skips])


def _show_matrix(console: Console, labels: Sequence[str], matrix: Sequence[Json]) -> None:
    cells = {(pair["player"], pair["opponent"]): record(pair) for pair in matrix}
    widest = max(map(len, (*labels, *cells.values())))
    across = max(min(console.width // (widest + 2) - 1, _MATRIX_UP_TO), 1)
    for start in range(0, len(labels), across):
        others = labels[start : start + across]
        lines = ([own, *(cells.get((own, at), MISSING) for at in others)] for own in labels)
        console.print()
        console.print(table(None, ["W-D-L", *others], lines))


def _game_notes(about: Json, rows: Sequence[Json]) -> Iterator[str]:
    if any(row["rank"] for row in rows) and about["shared_seeds"] < about["seeds"]:
        yield f"Ranks use the seeds that all finished: {about['shared_seeds']} of {about['seeds']}."
    for key, measure in (("no_points", "points"), ("no_skill", "skill")):
        if about[key] and rows:
            yield f"No {measure}: {about[key]}"
    for row in rows:
        if row["error"]:
            yield f"First error: {row['error']}"
        if row["n"] and row["no_points"] and not about["no_points"]:
            yield f"{row['player']} has no points: {row['no_points']}."
        if row["graded"] < row["n"] and not about["no_skill"]:
            yield f"{row['player']}: {row['graded']:,} of {row['n']:,} games are graded for skill."
    if any(row["censored"] for row in rows):
        meaning = "the cap's rule decided them" if about["seats"] == 2 else "they are lower bounds"
        yield f"Censored games stopped at a cap: {meaning}."
