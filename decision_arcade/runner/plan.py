"""What a run will play. A plan is saved with its run, so that the run can be resumed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Literal, NamedTuple

from decision_arcade.episode import MAX_SEED, WAITING_CLOCK, Conditions
from decision_arcade.errors import InputError
from decision_arcade.game import DEFAULT_CONTROL, AnyGame, Control, Json, Tapes
from decision_arcade.players.base import AnyPlayer

Format = Literal["average", "versus", "round-robin"]
FORMATS: tuple[Format, ...] = ("average", "versus", "round-robin")

DEFAULT_GAMES = 10
MAX_GAMES = 100_000
MAX_EPISODES = 1_000_000
PANEL_PREFIX = "panel:"
"""Begins the label of a fixed opponent, which is not one of the run's players."""


class Fixture(NamedTuple):
    """One episode to play. `players` are labels, by seat."""

    conditions: Conditions
    seed: int
    players: tuple[str, ...]
    tapes: Tapes | None = None


class Skip(NamedTuple):
    game: str
    player: str
    reason: str


@dataclass
class Contest:
    """One game's part of a run."""

    conditions: Conditions
    seeds: Sequence[int]
    players: list[str]
    """The labels that play it: the run's, less those that were skipped."""
    seats: tuple[int, ...] = (0,)
    """The seats that each player takes: (0, 1) in a two-seat game, unless a suite says less."""
    opponents: tuple[str, ...] = ()
    """The baselines that each player meets. None in a solo game, or where players pair up."""
    tapes: dict[int, Tapes] = field(default_factory=dict)

    @property
    def in_pairs(self) -> bool:
        return len(self.seats) == 2 and not self.opponents

    def tables_for(self, label: str) -> list[tuple[str, ...]]:
        """The seatings in which `label` is measured on one seed, alone or against the panel."""
        rivals = [PANEL_PREFIX + opponent for opponent in self.opponents]
        against: list[tuple[str, ...]] = [
            (rival, label) if seat else (label, rival) for rival in rivals for seat in self.seats
        ]
        return against or [(label,)]

    def tables(self) -> list[tuple[str, ...]]:
        """Every seating that is played on one seed."""
        if self.in_pairs:
            return list(permutations(self.players, 2))
        return [table for label in self.players for table in self.tables_for(label)]

    def to_json(self) -> Json:
        return {
            **self.conditions._asdict(),
            "seeds": list(self.seeds),
            "players": self.players,
            "seats": list(self.seats),
            "opponents": list(self.opponents),
            "tapes": {str(seed): tapes for seed, tapes in self.tapes.items()},
        }

    @classmethod
    def from_json(cls, data: Json) -> "Contest":
        return cls(
            Conditions(*(data[name] for name in Conditions._fields)),
            data["seeds"],
            list(data["players"]),
            tuple(data["seats"]),
            tuple(data["opponents"]),
            {int(seed): tapes for seed, tapes in data["tapes"].items()},
        )


@dataclass
class Plan:
    format: Format
    specs: dict[str, str]
    """Each player's spec, by label."""
    contests: list[Contest]
    skipped: list[Skip] = field(default_factory=list)
    suite: Json | None = None
    """The name, checksum and measure of the frozen suite that this plan plays."""

    def __post_init__(self) -> None:
        if taken := [label for label in self.specs if label.startswith(PANEL_PREFIX)]:
            raise InputError(f"the label {taken[0]!r} is kept for the fixed panel")
        if self.size > MAX_EPISODES:
            raise InputError(f"that is {self.size:,} episodes; a run holds {MAX_EPISODES:,}")

    @property
    def size(self) -> int:
        return sum(len(contest.seeds) * len(contest.tables()) for contest in self.contests)

    def skip(self, contest: Contest, label: str, reason: str) -> None:
        contest.players.remove(label)
        self.skipped.append(Skip(contest.conditions.game, label, reason))

    def fixtures(self) -> Iterator[Fixture]:
        """Seed by seed across all games, so that a run cut short is still paired and even."""
        tables = [contest.tables() for contest in self.contests]
        for index in range(max(len(contest.seeds) for contest in self.contests)):
            for contest, seatings in zip(self.contests, tables, strict=True):
                for seed in contest.seeds[index : index + 1]:
                    for players in seatings:
                        yield Fixture(contest.conditions, seed, players, contest.tapes.get(seed))

    def to_json(self) -> Json:
        """A benchmark's `params`."""
        return {
            "games": [contest.conditions.game for contest in self.contests],
            "players": list(self.specs),
            "format": self.format,
            "specs": self.specs,
            "contests": [contest.to_json() for contest in self.contests],
            "skipped": [skip._asdict() for skip in self.skipped],
            "suite": self.suite,
        }

    @classmethod
    def from_json(cls, params: Json) -> "Plan":
        return cls(
            params["format"],
            params["specs"],
            [Contest.from_json(contest) for contest in params["contests"]],
            [Skip(**skip) for skip in params["skipped"]],
            params["suite"],
        )


def panel(game: AnyGame) -> tuple[str, ...]:
    """The fixed opponents of a two-seat game."""
    return ("random", "greedy") if game.defines("greedy") else ("random",)


def seeds_from(game: AnyGame, first: int, count: int) -> range:
    if not 1 <= count <= MAX_GAMES:
        raise InputError(f"the number of games is from 1 to {MAX_GAMES:,}, not {count}")
    if not 0 <= first <= MAX_SEED + 1 - count:
        raise InputError(f"seeds run from 0 to {MAX_SEED:,}, and {count} from {first} do not fit")
    if game.distinct_seeds and count > game.distinct_seeds:
        raise InputError(
            f"{game.id} has {game.distinct_seeds:,} openings, so {count:,} seeds would count "
            "a game twice"
        )
    return range(first, first + count)


def make_plan(
    games: Sequence[AnyGame],
    players: Sequence[AnyPlayer],
    *,
    count: int = DEFAULT_GAMES,
    seed: int = 0,
    control: Control = DEFAULT_CONTROL,
    format: Format = "average",
    rounds: int | None = None,
    max_plies: int | None = None,
    clock: str = WAITING_CLOCK,
) -> Plan:
    """`count` seeds of each game. `rounds` replaces it wherever players are paired."""
    if format not in FORMATS:
        raise InputError(f"the format is average, versus or round-robin, not {format!r}")
    if format != "average" and len(players) < 2:
        raise InputError(f"the format {format} needs at least two players")
    contests = []
    for game in games:
        paired = game.seats == 2 or format != "average"
        contests.append(
            Contest(
                Conditions.of(game, control, max_plies, clock),
                seeds_from(game, seed, rounds if rounds and paired else count),
                [player.label for player in players],
                tuple(range(game.seats)),
                panel(game) if game.seats == 2 and format == "average" else (),
            )
        )
    return Plan(format, {player.label: player.spec for player in players}, contests)
