"""What is taught: games, each under one control and with a share of the effort."""

import math
from collections.abc import Iterator
from typing import NamedTuple, cast

from decision_arcade import catalog
from decision_arcade.episode import Conditions
from decision_arcade.errors import InputError
from decision_arcade.game import DEFAULT_CONTROL, AnyGame, Control


class Track(NamedTuple):
    game: AnyGame
    control: Control
    share: float = 1.0

    @property
    def name(self) -> str:
        return f"{self.game.id}:{self.control}"

    @property
    def conditions(self) -> Conditions:
        return Conditions.of(self.game, self.control)


def parse(text: str, control: Control = DEFAULT_CONTROL) -> list[Track]:
    """The tracks of `ID[:CONTROL][=SHARE],...`, where ID may be `all`. Shares come to sum to 1."""
    words = text.replace(",", " ").lower().split() or [text]
    named = {track.name: track for word in words for track in _tracks_of(word, control)}
    total = sum(track.share for track in named.values())
    return [track._replace(share=track.share / total) for track in named.values()]


def _tracks_of(word: str, default: Control) -> Iterator[Track]:
    name, weighted, weight = word.partition("=")
    game_id, _, control = name.partition(":")
    try:
        share = float(weight) if weighted else 1.0
    except ValueError:
        share = math.nan
    if not 0.001 <= share <= 1000:
        raise InputError(f"the share in {word!r} must be a number from 0.001 to 1000")
    for game in catalog.select(game_id):
        if reason := game.oracle_unavailable():
            raise InputError(f"cannot label {game.id}: {reason}")
        yield Track(game, Conditions.of(game, cast(Control, control or default)).control, share)
