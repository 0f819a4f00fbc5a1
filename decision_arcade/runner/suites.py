"""Frozen suites: small JSON documents that fix everything about a benchmark but its players."""

import json
import os
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError

from decision_arcade import catalog
from decision_arcade.episode import MAX_SEED, Conditions
from decision_arcade.errors import InputError, unknown
from decision_arcade.game import AnyGame, Control, Json
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.plan import MAX_GAMES, Contest, Plan, panel
from decision_arcade.runner.validation import AnyCase, first_fault

FOLDER = Path(__file__).parent.parent / "data" / "suites"
MAX_BYTES = 16 * 2**20

_Seed = Annotated[StrictInt, Field(ge=0, le=MAX_SEED)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SuiteGame(_Strict):
    # People type the id 2048 without quotes.
    game: Annotated[str, Field(coerce_numbers_to_str=True)]
    version: StrictInt
    control: Annotated[Control, AnyCase]
    seeds: list[_Seed] = Field(min_length=1, max_length=MAX_GAMES)
    max_steps: Annotated[StrictInt, Field(ge=1)] | None = None
    seats: Annotated[list[Literal[0, 1]], Field(min_length=1)] | None = None
    opponents: Annotated[list[Annotated[str, AnyCase]], Field(min_length=1)] | None = None
    tapes: dict[int, dict[str, list[StrictInt]]] = {}


class FrozenSuite(_Strict):
    format_version: Literal[1]
    name: str = Field(min_length=1, max_length=80)
    description: str = ""
    measure: Annotated[Literal["points", "mean", "win_rate"], AnyCase]
    games: list[SuiteGame] = Field(min_length=1)

    def contests(self, labels: Sequence[str] = ()) -> list[Contest]:
        """Raises `InputError` naming the field that does not fit its game."""
        made: dict[str, Contest] = {}
        for index, entry in enumerate(self.games):
            try:
                contest = _contest(entry, labels)
                if contest.conditions.game in made:
                    raise InputError(f"game: {contest.conditions.game} is listed twice")
                if self.measure == "win_rate" and not contest.opponents:
                    raise InputError(
                        f"game: the measure win_rate needs two seats, not {entry.game}"
                    )
            except InputError as error:
                raise InputError(f"suite {self.name}: games.{index}.{error}") from None
            made[contest.conditions.game] = contest
        return list(made.values())

    def summary(self) -> Json:
        """The suite's line in the index. The checksum covers what is played, not its spelling."""
        contests = self.contests()
        played = json.dumps([self.measure, [each.to_json() for each in contests]], sort_keys=True)
        return {
            "name": self.name,
            "description": self.description,
            "measure": self.measure,
            "games": [each.conditions.game for each in contests],
            "size": sum(len(each.seeds) * len(each.tables_for("")) for each in contests),
            "opponents": sorted({name for each in contests for name in each.opponents}),
            "checksum": sha256(played.encode()).hexdigest(),
        }

    def plan(self, players: Sequence[AnyPlayer]) -> Plan:
        specs = {player.label: player.spec for player in players}
        return Plan("average", specs, self.contests(list(specs)), suite=self.summary())


def _contest(entry: SuiteGame, labels: Sequence[str]) -> Contest:
    try:
        game = catalog.game(entry.game)
    except InputError as error:
        raise InputError(f"game: {error}") from None
    if entry.version != game.version:
        raise InputError(f"version: {game.id} is version {game.version} here, not {entry.version}")
    if len({seed % (game.distinct_seeds or MAX_SEED + 1) for seed in entry.seeds}) < len(
        entry.seeds
    ):
        raise InputError("seeds: two of them give the same game")
    if game.seats == 1 and (entry.seats or entry.opponents):
        raise InputError(f"{'seats' if entry.seats else 'opponents'}: {game.id} has one seat")
    if game.seats == 1 and (entry.max_steps or 0) > game.max_steps:
        raise InputError(f"max_steps: {game.id} stops at {game.max_steps:,}")
    _check_tapes(game, entry)
    return Contest(
        Conditions.of(game, entry.control)._replace(max_steps=entry.max_steps or game.max_steps),
        entry.seeds,
        list(labels),
        tuple(sorted(set(entry.seats or range(game.seats)))),
        _opponents(game, entry) if game.seats == 2 else (),
        dict(entry.tapes),
    )


def _opponents(game: AnyGame, entry: SuiteGame) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(entry.opponents or panel(game)))
    for name in names:
        try:
            if reason := baseline(name).unavailable(game):
                raise InputError(f"{name} is unavailable: {reason}")
        except InputError as error:
            raise InputError(f"opponents: {error}") from None
    return names


def _check_tapes(game: AnyGame, entry: SuiteGame) -> None:
    if entry.tapes and (odd := entry.tapes.keys() ^ set(entry.seeds)):
        raise InputError(f"tapes: seed {min(odd)} must be in both seeds and tapes")
    for seed, tapes in entry.tapes.items():
        try:
            game.from_tapes(seed, tapes)
        except InputError as error:
            raise InputError(f"tapes.{seed}: {error}") from None


def read(file: Path) -> FrozenSuite:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} is over the {MAX_BYTES // 2**20} MB that a suite may have")
        return FrozenSuite.model_validate_json(file.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        field, fault = first_fault(error)
        raise InputError(f"{file}: {field or 'the document'}: {fault}") from None
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {file} as UTF-8 text: {error}") from None


def names() -> list[str]:
    return sorted(file.stem for file in FOLDER.glob("*.json"))


def built_in(name: str) -> FrozenSuite:
    if name.lower() not in names():
        raise unknown("suite", name, names())
    return read(FOLDER / f"{name.lower()}.json")


def find(name_or_file: str) -> FrozenSuite:
    """A built-in suite by its name, else a user's file."""
    file = Path(os.path.expanduser(name_or_file))
    is_file = name_or_file.lower() not in names() and (file.suffix or os.path.isfile(file))
    return read(file) if is_file else built_in(name_or_file)
