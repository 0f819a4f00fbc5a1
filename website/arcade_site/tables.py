"""Lays exported figures out as tables: which columns, in what order, and where each bar lies."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from .exports import Game, Meeting, Row
from .formats import duration, figure, hundredths, number, percent, tenths
from .library import Run

T = TypeVar("T")


class Line(NamedTuple):
    row: Row
    run: Run | None = None
    """Named where a table holds several runs. Their ranks do not carry over."""


class Column(NamedTuple):
    key: str
    title: str
    meaning: str
    format: Callable[[float], str] = number
    span: tuple[float, ...] | None = None
    """Set for a figure with an interval: the values that its axis always covers."""
    is_fault: bool = False


_RATE = Column("mean", "Score rate", "A win is 1 and a draw a half", percent, (0, 1))
_COLUMNS = (
    Column("win_rate", "Win rate", "The share of games won", percent, (0, 1)),
    Column("points", "Points", "Whole games: 0 is chance, 100 the oracle", tenths, (0, 100)),
    Column(
        "skill", "Skill", "Single decisions: 0 is chance, 100 always the best", tenths, (0, 100)
    ),
    Column("mean", "Mean", "The game's own score", figure, (0,)),
    Column("elo", "Elo", "A rating; random is held at 1,500", number, (1500,)),
    Column("match_points", "Match points", "A seed or a meeting won is 1; a tie is split", figure),
    Column("n", "n", "Scored games, or graded positions in an exam"),
    Column("decisions", "Decisions", "Decisions made"),
    Column("wins", "W", "Wins"),
    Column("draws", "D", "Draws"),
    Column("losses", "L", "Losses"),
    Column("coverage", "Coverage", "The share of the games in which it is rated", percent),
    Column("best_rate", "Best", "How often the choice was one of the best", percent),
    Column("blunder_rate", "Blunders", "How often the choice was a blunder", percent),
    Column("ece", "ECE", "Calibration error: lower is better", hundredths),
    Column("stability", "Stability", "1 if the options' order changes nothing", hundredths),
    Column("ms_p50", "p50", "The median time of a decision", duration),
    Column("ms_p95", "p95", "95% of decisions took less", duration),
    Column("errors", "Errors", "Left unscored because the backend failed", is_fault=True),
    Column("invalid", "Invalid", "Replies that named no offered option", is_fault=True),
    Column("censored", "Censored", "Games stopped at a cap", is_fault=True),
)
_OWN = "stats."
"""Begins the key of a figure that only one game has."""
_SORTABLE = {"rank", "player", *(column.key for column in _COLUMNS)}
# What these hold depends on who else was in the run.
_WITHIN_A_RUN = {"match_points", "wins", "draws", "losses"}


def ordered(items: Sequence[T], sort: str, value: Callable[[T, str], Any]) -> list[T]:
    """By the field `sort`, or by `-field` downwards. Items that lack it come last either way."""
    key = sort.removeprefix("-")

    def sortable(item: T) -> Any:
        found = value(item, key)
        return found.casefold() if isinstance(found, str) else found

    known = [item for item in items if value(item, key) is not None]
    known.sort(key=sortable, reverse=sort.startswith("-"))
    return known + [item for item in items if value(item, key) is None]


def value_of(row: Row, key: str) -> Any:
    """A column's value, or None for a key that is no column's."""
    if key.startswith(_OWN):
        own = row.stats.get(key.removeprefix(_OWN))
        return own if isinstance(own, float) else None
    return getattr(row, key) if key in _SORTABLE else None


def by_field(line: Line, key: str) -> Any:
    return value_of(line.row, key)


class Axis(NamedTuple):
    low: float
    high: float
    base: float

    @classmethod
    def covering(cls, column: Column, rows: Sequence[Row]) -> "Axis":
        span = column.span or (0,)
        values = [*span, *(at for row in rows if (at := getattr(row, column.key)) is not None)]
        ends = [*values, *(end for row in rows for end in getattr(row, f"{column.key}_ci") or ())]
        # One very wide interval runs off the axis, so that it does not flatten every bar.
        room = (max(values) - min(values)) / 2
        return cls(max(min(ends), min(values) - room), min(max(ends), max(values) + room), span[0])

    def place(self, value: float) -> float:
        """In percent of the bar's width."""
        share = (value - self.low) / (self.high - self.low or 1)
        return round(100 * min(max(share, 0), 1), 2)


class Table:
    """Columns that are empty in every row are left out."""

    def __init__(
        self, lines: Sequence[Line], references: Sequence[Row] = (), game: Game | None = None
    ) -> None:
        self.lines = lines
        self.references = [Line(row) for row in references]
        self.names_runs = any(line.run for line in lines)
        rows = [*(line.row for line in lines), *references]
        self.ranks = [] if self.names_runs else [row.rank for row in rows if row.rank]
        hidden = set(_WITHIN_A_RUN) if self.names_runs else set()
        if not game or game.ranked_by != "win_rate":
            hidden.add("win_rate")
        own = [
            Column(_OWN + key, key.replace("_", " "), f"The mean: {meaning}", figure)
            for key, meaning in (game.columns if game else {}).items()
        ]
        self.columns = [
            _RATE if column.key == "mean" and game and game.seats == 2 else column
            for column in (*_COLUMNS, *own)
            if column.key not in hidden and any(shows(column, row) for row in rows)
        ]
        self.axes = {each.key: Axis.covering(each, rows) for each in self.columns if each.span}


def shows(column: Column, row: Row) -> bool:
    value = value_of(row, column.key)
    return bool(value) if column.is_fault else value is not None


class Pairing(NamedTuple):
    text: str
    is_ahead: bool = False


def matrix(rows: Sequence[Row], meetings: Iterable[Meeting]) -> dict[str, dict[str, Pairing]]:
    """Each ranked player against each other: their record, or else the run's verdict on them."""
    ranked = {row.player: row for row in rows if row.rank}
    records = {(each.player, each.opponent): each for each in meetings}

    def pairing(own: Row, other: Row) -> Pairing | None:
        if met := records.get((own.player, other.player)):
            return Pairing(f"{met.wins}-{met.draws}-{met.losses}", met.wins > met.losses)
        if records or own is other:
            return None
        if other.player in own.beats:
            return Pairing("ahead", is_ahead=True)
        return Pairing("behind" if own.player in other.beats else "not separated")

    return {
        name: {other: cell for other in ranked if (cell := pairing(row, ranked[other]))}
        for name, row in ranked.items()
        if len(ranked) > 1
    }
