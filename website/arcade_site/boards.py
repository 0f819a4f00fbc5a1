"""Results of several benchmarks in one table, wherever they played under the same conditions."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from .exports import Row
from .library import OVERALL, Run
from .tables import Line, Table, by_field, ordered


class Board(NamedTuple):
    game: str
    run: Run
    """It speaks for the conditions of all, and lends its reference lines."""
    lines: list[Line]

    def table(self, sort: str = "", limit: int | None = None) -> Table:
        about = self.run.games.get(self.game)
        measure = "points" if any(line.row.points is not None for line in self.lines) else "mean"
        if about and about.ranked_by == "win_rate":
            measure = "win_rate"
        lines = ordered(self.lines, f"-{measure}", by_field)
        # A figure from fewer seeds, or from invalid replies, must not head the table.
        lines.sort(key=lambda line: bool(line.row.unranked) or line.row.complete is False)
        references = [row for row in self.run.export.references if row.game == self.game]
        return Table(ordered(lines, sort, by_field)[:limit], references, about)


def rows_of(run: Run, game: str) -> list[Row]:
    if game == OVERALL:
        return list(run.export.overall)
    return [row for row in run.rows if row.game == game]


def boards(runs: Iterable[Run], game: str, player: str = "") -> list[Board]:
    """Those of a frozen suite first, then the fullest."""
    found: dict[Hashable, Board] = {}
    for run in sorted(runs, key=lambda run: (run.status != "complete", not run.suite)):
        rows = rows_of(run, game) if run.kind == "benchmark" else []
        if lines := [Line(row, run) for row in rows if player in ("", row.player)]:
            found.setdefault(run.conditions[game], Board(game, run, [])).lines.extend(lines)
    return sorted(found.values(), key=lambda board: (not board.run.suite, -len(board.lines)))
