"""The `arcade` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`.

Only the module that was asked for is imported, which keeps `--help` and small commands quick.
"""

import argparse
import importlib
import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from contextvars import ContextVar
from enum import IntEnum
from itertools import pairwise
from typing import NoReturn, TextIO

from decision_arcade import __version__, catalog, settings
from decision_arcade.errors import ArcadeError, InputError, unknown

COMMANDS = {
    "serve": "the web app on 127.0.0.1:8048 (the default)",
    "benchmark": "play whole games and print leaderboards",
    "exam": "grade single decisions against the oracle or your own labels",
    "compare": "is A better than B? A sequential test that can gate CI",
    "ladder": "ratings on the Elo scale; plays only what is missing",
    "ask": "one position, as a model gets it",
    "runs": "list, show, export, resume and delete saved runs",
    "replay": "replay or verify episodes, with no model",
    "models": "each player: ready, or why not and what to do",
    "host": "serve a player as /v1/systemone",
    "dataset": "write oracle-labelled decisions for training",
    "train": "tune a model on games or on your own decisions",
    "check-game": "check a game against the contract",
}

_EXPORT_FLAGS = ("--json", "--csv")

export_stream: ContextVar[TextIO] = ContextVar("export_stream")
"""The real standard output, while a command runs."""


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    GATE_NOT_MET = 3
    INTERRUPTED = 130

    @classmethod
    def of(cls, status: str) -> "Exit":
        """The exit code of a run that ended with this status."""
        return {"complete": cls.DONE, "interrupted": cls.INTERRUPTED}.get(status, cls.FAILED)


class Parser(argparse.ArgumentParser):
    """Reports a bad argument in one line, like any other bad input."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _overview() -> str:
    lines = (f"  {name:<11} {summary}" for name, summary in COMMANDS.items())
    return "\n".join(["usage: arcade [COMMAND] [--help]", "", *lines])


def _check_words(words: Sequence[str]) -> None:
    """An unset shell variable must not pass for a flag that was left out."""
    for before, word in pairwise(["arcade", *words]):
        if not word.strip() or re.fullmatch(r"--[\w-]+=", word):
            raise InputError(f"the value after {word.strip() or before} is empty")
        if re.search("[\ud800-\udfff]", word):
            raise InputError(f"the argument {word!a} is not valid text")


@contextmanager
def _recording(words: Sequence[str]) -> Iterator[None]:
    """Runs are published with their command, so it leaves out where their exports went."""
    kept = [
        word
        for before, word in pairwise(["", *words])
        if before not in _EXPORT_FLAGS and word.partition("=")[0] not in _EXPORT_FLAGS
    ]
    token = settings.command.set(shlex.join(["arcade", *kept]))
    try:
        yield
    finally:
        settings.command.reset(token)


@contextmanager
def _standard_output(exporting: bool) -> Iterator[None]:
    """What a user's own code prints must not end up inside an export."""
    with ExitStack() as stack:
        stream = sys.stdout
        if exporting and stream is sys.__stdout__:
            # Native libraries and child processes write to the descriptor itself. It is not given
            # back, as they may still write while the process ends.
            stream = stack.enter_context(open(os.dup(1), "w", encoding="utf-8", newline=""))
            os.dup2(2, 1)
        stack.callback(export_stream.reset, export_stream.set(stream))
        with redirect_stdout(sys.stderr if exporting else sys.stdout):
            yield


def _dispatch(words: list[str]) -> int:
    _check_words(words)
    if words[:1] in (["-h"], ["--help"], ["help"], ["--version"]):
        print(f"arcade {__version__}" if words[0] == "--version" else _overview())
        return Exit.DONE
    name = "serve" if not words or words[0].startswith("-") else words.pop(0)
    if name not in COMMANDS:
        raise unknown("command", name, COMMANDS)
    settings.load()
    command = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    parser = Parser(prog=f"arcade {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    args = parser.parse_args(words, argparse.Namespace(words=words))
    exporting = "-" in (getattr(args, "json", None), getattr(args, "csv", None))
    with _standard_output(exporting), _recording([name, *words]), catalog.blaming_plugins():
        code: int = command.run(args)
    sys.stdout.flush()
    return code


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command and returns its exit code."""
    try:
        return int(_dispatch(list(sys.argv[1:] if argv is None else argv)))
    except ArcadeError as error:
        print("error:", " ".join(str(error).splitlines()), file=sys.stderr)
        return Exit.BAD_INPUT.value if isinstance(error, InputError) else Exit.FAILED.value
    except ModuleNotFoundError as error:
        advice = "in a checkout, use ./arcade or .venv/bin/python"
        print(f"error: {sys.executable} lacks {error.name}: {advice}", file=sys.stderr)
        return Exit.FAILED.value
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return Exit.INTERRUPTED.value
    except BrokenPipeError:
        # The reader (`head`, say) has left; without this, Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.FAILED.value
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return Exit.FAILED.value
