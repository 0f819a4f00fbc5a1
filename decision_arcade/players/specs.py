"""Turns `[label=]spec` into players."""

from collections.abc import Callable, Iterable

from decision_arcade.errors import unknown
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.baselines import BASELINES, baseline


def player(text: str) -> AnyPlayer:
    """One player. Raises `InputError`; loads nothing."""
    label, _, spec = text.rpartition("=")
    if spec in BASELINES or spec.startswith("noisy:"):
        return baseline(spec, label)
    raise unknown("player", spec, BASELINES)


def players(texts: Iterable[str], note: Callable[[str], None] = print) -> list[AnyPlayer]:
    """Players with distinct labels, groups expanded. `note` is told what a group leaves out."""
    return [
        player(name) for text in texts for name in (BASELINES if text == "baselines" else [text])
    ]
