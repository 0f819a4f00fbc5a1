"""Settings: the environment first, then the `.env` file of the current folder or the checkout."""

import os
from contextvars import ContextVar
from pathlib import Path

from decision_arcade.errors import InputError
from decision_arcade.toplevel import ROOT

TOKEN_SETTING = "ARCADE_TOKEN"

command: ContextVar[str | None] = ContextVar("command", default=None)
"""The command line that repeats what this thread is doing. Runs record it."""


def load() -> None:
    """Copies `.env` into the environment, where the model packages look too."""
    for folder in (Path.cwd(), ROOT):
        if (file := folder / ".env").is_file():
            from dotenv import dotenv_values

            try:
                for name, value in dotenv_values(file, encoding="utf-8-sig").items():
                    if value and value.strip():
                        os.environ.setdefault(name, value)
            except (OSError, ValueError) as error:
                raise InputError(f"cannot read {file} as UTF-8 text: {error}") from error
    # Large downloads have stalled on the hub's Xet transport.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")


def text(name: str, default: str = "") -> str:
    """A setting's value. Blank counts as unset, as in a copied `.env.example`."""
    return os.environ.get(name, "").strip() or default


def count(name: str, default: int) -> int:
    """A setting that must be a whole number of at least 1."""
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")
    return int(value)


def home() -> Path:
    """The folder for results and caches. It may not exist yet."""
    if chosen := text("ARCADE_HOME"):
        return Path(os.path.expanduser(chosen))
    from platformdirs import user_data_path

    return user_data_path("decision-arcade", appauthor=False)
