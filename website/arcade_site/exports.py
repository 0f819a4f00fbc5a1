"""The parts of an exported run that the site shows. Episodes are passed over without being kept."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

FORMAT_VERSION = 1
MAX_BYTES = 2**29

Interval = tuple[float, float] | None


class BrokenExportError(Exception):
    """Why a file is not shown. Visitors read it, so it names no path."""


class Row(Struct, kw_only=True):
    """A player's line in any table: a result, a rating, a reference or a side of a comparison."""

    game: str = ""
    player: str
    rank: int | None = None
    n: int | None = None
    seeds: int | None = None
    complete: bool | None = None
    mean: float | None = None
    mean_ci: Interval = None
    points: float | None = None
    points_ci: Interval = None
    skill: float | None = None
    skill_ci: Interval = None
    elo: float | None = None
    elo_ci: Interval = None
    win_rate: float | None = None
    win_rate_ci: Interval = None
    match_points: float | None = None
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None
    coverage: float | None = None
    decisions: int | None = None
    best_rate: float | None = None
    blunder_rate: float | None = None
    ece: float | None = None
    stability: float | None = None
    ms_p50: float | None = None
    ms_p95: float | None = None
    errors: int | None = None
    invalid: int | None = None
    censored: int | None = None
    provisional: bool | None = None
    unranked: str | None = None
    tied_with: str | None = None
    more_games: int | None = None
    no_points: str | None = None
    error: str | None = None
    beats: tuple[str, ...] = ()
    badges: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()
    stats: dict[str, float | str | None] = field(default_factory=dict)


class Meeting(Struct):
    player: str
    opponent: str
    wins: int
    draws: int
    losses: int
    game: str = ""


class Skip(Struct):
    game: str
    player: str
    reason: str


class Game(Struct):
    """One game's conditions within a run."""

    game: str
    title: str = ""
    version: int | None = None
    control: str | None = None
    max_steps: int | None = None
    clock: str = "wait"
    seats: int = 1
    opponents: tuple[str, ...] = ()
    seeds: int | None = None
    ranked_by: str = "mean"
    columns: dict[str, str] = field(default_factory=dict)
    no_skill: str | None = None
    no_overall: str | None = None
    matrix: tuple[Meeting, ...] = ()


class Contest(Struct):
    game: str
    seeds: tuple[int, ...]
    seats: tuple[int, ...] = ()
    tapes: dict[str, dict[str, tuple[int, ...]]] = field(default_factory=dict)


class Params(Struct):
    command: str | None = None
    games: tuple[str, ...] = ()
    players: tuple[str, ...] = ()
    control: str | None = None
    format: str | None = None
    file: str | None = None
    seed: int | None = None
    seeds: int | None = None
    positions: int | None = None
    orders: int | None = None
    by: str | None = None
    margin: float | None = None
    max_decisions: int | None = None
    contests: tuple[Contest, ...] = ()
    skipped: tuple[Skip, ...] = ()


class Engine(Struct):
    version: int | None = None
    source: str | None = None
    oracle: str | None = None


class Environment(Struct):
    arcade: str | None = None
    python: str | None = None
    system: str | None = None
    processor: str | None = None
    cores: int | None = None
    memory_gb: float | None = None
    packages: dict[str, str] = field(default_factory=dict)
    games: dict[str, Engine] = field(default_factory=dict)
    players: dict[str, dict[str, Any]] = field(default_factory=dict)


class Suite(Struct):
    name: str
    checksum: str


class Export(Struct, kw_only=True):
    format_version: int
    run_id: str
    kind: Literal["benchmark", "exam", "compare", "ladder"] = "benchmark"
    created: datetime | None = None
    status: str
    params: Params
    environment: Environment
    suite: Suite | None = None
    games: tuple[Game, ...] = ()
    results: tuple[Row, ...] = ()
    ratings: tuple[Row, ...] = ()
    sides: tuple[Row, ...] = ()
    references: tuple[Row, ...] = ()
    overall: tuple[Row, ...] = ()
    overall_games: tuple[str, ...] = ()
    matches: tuple[Meeting, ...] = ()
    skipped: tuple[Skip, ...] = ()
    notes: tuple[str, ...] = ()
    verdict: Literal["better", "worse", "same", "unclear"] | None = None
    by: Literal["skill", "points"] = "skill"
    margin: float | None = None
    difference: float | None = None
    difference_ci: Interval = None

    def __post_init__(self) -> None:
        if self.verdict and len(self.sides) != 2:
            raise ValueError("a comparison has two sides")
        if self.created and self.created.tzinfo:
            self.created = self.created.astimezone(UTC).replace(tzinfo=None)


class _Versioned(Struct):
    format_version: int


def read(file: Path) -> Export:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise BrokenExportError(f"it is over the limit of {MAX_BYTES // 2**20} MB")
        return _decode(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BrokenExportError(f"it cannot be read ({error.strerror})") from None
    except UnicodeError:
        raise BrokenExportError("it is not UTF-8 text") from None
    except (msgspec.ValidationError, OverflowError) as error:
        raise BrokenExportError(f"it is not an exported run ({error})") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise BrokenExportError(f"it is not valid JSON ({error})") from None


def _decode(text: str) -> Export:
    try:
        export = msgspec.json.decode(text, type=Export)
    except msgspec.ValidationError:
        # Another version is the likeliest cause of another shape, and the more useful to name.
        _check_version(msgspec.json.decode(text, type=_Versioned).format_version)
        raise
    _check_version(export.format_version)
    return export


def _check_version(version: int) -> None:
    if version != FORMAT_VERSION:
        raise BrokenExportError(f"it has format {version}, and this site reads {FORMAT_VERSION}")
