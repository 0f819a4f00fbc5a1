"""The named models and the families of every `models.py`, built in and plugged in."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from decision_arcade import catalog
from decision_arcade.backends.base import Backend
from decision_arcade.episode import HUMAN
from decision_arcade.errors import InputError
from decision_arcade.players.baselines import BASELINES

GROUPS = ("baselines", "all")
IN_MEMORY = "memory"
"""The prefix of the spec of a model that was handed over from Python."""
_RESERVED = {*BASELINES, *GROUPS, HUMAN, IN_MEMORY, "noisy", "http", "https"}

Family = Callable[[str], Backend]
"""Makes the backend of `family:X` from X. An adapter class is one."""


@dataclass(frozen=True, kw_only=True)
class About:
    """What `arcade models` and the pages say of a model."""

    title: str = ""
    size: str | None = None
    licence: str | None = None
    badges: tuple[str, ...] = ()
    """What every table says beside the label, such as "trained on these games"."""


@dataclass(frozen=True)
class Entry(About):
    """A named model: a spec such as `laya:/models/tuned`, or a function that makes its backend."""

    source: str | Callable[[], Backend]


class Roster(NamedTuple):
    models: dict[str, Entry]
    families: dict[str, Family]


def roster() -> Roster:
    """`MODELS` and `FAMILIES` of every `models.py`, by lower-case name."""
    found = Roster({}, {})
    for module in catalog.rosters():
        _add(found.models, module, "MODELS", "an Entry", lambda value: isinstance(value, Entry))
        _add(found.families, module, "FAMILIES", "an adapter class", callable)
    return found


def _add(
    known: dict[str, Any], module: Any, table: str, kind: str, fits: Callable[[Any], bool]
) -> None:
    where = f"{table} in {module.__file__}"
    given = getattr(module, table, {})
    if not isinstance(given, dict):
        raise InputError(f"{where} must be a dict")
    for name, value in given.items():
        if not (isinstance(name, str) and re.fullmatch(r"[\w.-]+", name)):
            raise InputError(f"{where}: {name!r} is not a name of letters, digits, - _ and .")
        if name.lower() in known or name.lower() in _RESERVED:
            raise InputError(f"{where}: the name {name!r} is taken")
        if not fits(value):
            raise InputError(f"{where}: {name!r} must be {kind}")
        known[name.lower()] = value
