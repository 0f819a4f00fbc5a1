"""Flags that several commands share, checked before any work starts."""

import math
import os
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from decision_arcade.episode import MAX_PLIES, MAX_SEED
from decision_arcade.errors import InputError
from decision_arcade.game import CONTROLS, DEFAULT_CONTROL
from decision_arcade.players import cache
from decision_arcade.players.shortcuts import Shortcuts
from decision_arcade.settings import TOKEN_SETTING

STANDARD_OUTPUT = "-"


class Repeatable(Action):
    """A flag of names. Given again it adds to them, where argparse would keep only the last."""

    def __call__(self, _: ArgumentParser, args: Namespace, names: Any, flag: Any = None) -> None:
        if (earlier := getattr(args, self.dest)) is not self.default:
            names = f"{earlier},{names}" if isinstance(names, str) else [*earlier, *names]
        setattr(args, self.dest, names)


def whole_number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        try:
            if low <= int(text) <= high:
                return int(text)
        except ValueError:
            pass
        raise ArgumentTypeError(f"expected a whole number from {low} to {high:,}, not {text!r}")

    return parse


def positive_number(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected a number above 0, not {text!r}")


def output_path(text: str) -> str:
    """A file that can be written, or `-`. An existing file is left as it is for now."""
    if text in (STANDARD_OUTPUT, "/dev/stdout"):
        return STANDARD_OUTPUT
    path = Path(os.path.expanduser(text))
    try:
        if path.is_fifo():
            return str(path)
        existed = path.exists()
        path.open("a").close()
        if not existed:
            path.resolve().unlink()
    except OSError as error:
        raise ArgumentTypeError(f"cannot write {text}: {error.strerror}") from error
    return str(path)


def protect_labelled_file(file: str | None, export: str | None) -> None:
    if file and export and os.path.realpath(os.path.expanduser(file)) == os.path.realpath(export):
        raise InputError(f"--json would overwrite {file}, the file of labelled decisions")


def add_players(
    parser: ArgumentParser, default: list[str] | None, meaning: str = "default: baselines"
) -> None:
    parser.add_argument(
        "--players", nargs="+", action=Repeatable, default=default, metavar="P", help=meaning
    )


def add_address(parser: ArgumentParser, port: int) -> None:
    parser.add_argument(
        "--port",
        type=whole_number(0, 65535),
        default=port,
        help=f"0 picks a free one (default: {port})",
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help=f"any other than loopback needs {TOKEN_SETTING} to be set (default: 127.0.0.1)",
    )


def add_control(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--control",
        type=str.lower,
        choices=CONTROLS,
        default=DEFAULT_CONTROL,
        help=f"how much the engine helps (default: {DEFAULT_CONTROL})",
    )


def add_seed(parser: ArgumentParser, meaning: str = "the first seed") -> None:
    parser.add_argument(
        "--seed", type=whole_number(0, MAX_SEED), default=0, help=f"{meaning} (default: 0)"
    )


def add_max_plies(parser: ArgumentParser, meaning: str) -> None:
    parser.add_argument("--max-plies", type=whole_number(1, MAX_PLIES), metavar="N", help=meaning)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--json", type=output_path, metavar="FILE", help="write JSON; - is standard output"
    )


def add_minutes(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--minutes", type=positive_number, metavar="N", help="stop after N minutes and report"
    )


def add_shortcuts(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--exact", action="store_true", help="local models use only their package's own call"
    )
    parser.add_argument(
        "--no-cache", action="store_true", help="neither reuse nor keep local models' decisions"
    )


def shortcuts(args: Namespace) -> Shortcuts:
    """What `add_shortcuts` was told, for `speed.restrict`."""
    cache.limit_bytes()  # A bad setting is refused now, not in the middle of a game.
    return Shortcuts(fast=not args.exact, cache=not args.no_cache)


def add_plain(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--plain", action="store_true", help="no colour or live display (automatic in a pipe)"
    )
