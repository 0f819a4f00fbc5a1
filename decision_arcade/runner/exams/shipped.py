"""The file format of a suite that comes with the package."""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from decision_arcade.game import AnyGame, Control
from decision_arcade.runner.exams import drawing
from decision_arcade.runner.exams.positions import Position, text_hash

_FOLDER = Path(__file__).parents[2] / "data"
_STEPS = 10_000

Record = tuple[str, Sequence[int]]
"""A position's text, and the value of each key that `raw` offers, in ten-thousandths."""


class Shipment(NamedTuple):
    oracle_id: str
    games: Sequence[Sequence[Record]]


def file_of(game: AnyGame) -> Path:
    """The version is in the name, so a suite is never read under other rules or wording."""
    return _FOLDER / f"{game.id}_suite_v{game.version}.json.gz"


def read(game: AnyGame) -> Shipment:
    return Shipment(**json.loads(gzip.decompress(file_of(game).read_bytes())))


def write(game: AnyGame, shipment: Shipment) -> None:
    text = json.dumps(shipment._asdict(), separators=(",", ":"))
    file_of(game).write_bytes(gzip.compress(text.encode(), mtime=0))


def record(position: Position) -> Record:
    assert position.text is not None
    return position.text, [round(value * _STEPS) for value in position.values.values()]


def positions(game: AnyGame, control: Control, records: Sequence[Record]) -> list[Position]:
    """One game's positions, less those in which `control` leaves nothing at stake."""
    found = []
    for text, steps in records:
        state = game.from_position(text, 0)
        known = dict(zip(game.offered(state, "raw"), steps, strict=True))
        keys = game.offered(state, control) if control == "assisted" else known
        values = {key: known[key] / _STEPS for key in keys}
        position = Position(text_hash(text), state, 0, 0, values, game.phase(state))
        if drawing.has_stake(game, position):
            found.append(drawing.written(position, text))
    return found
