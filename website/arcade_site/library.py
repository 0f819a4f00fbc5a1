"""The folder of exported runs. Each file is read again only when it changes."""

import os
import threading
from collections.abc import Hashable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from . import exports
from .exports import BrokenExportError, Game

OVERALL = ""
"""Stands for the mean over a run's games, wherever a game is named."""


class Run:
    """An export under its file's name, with what every kind of run has in common."""

    def __init__(self, name: str, file: Path, export: exports.Export) -> None:
        self.name, self.file, self.export = name, file, export
        params = export.params
        self.rows = export.results or export.ratings
        self.skipped = export.skipped or params.skipped
        everyone = (*self.rows, *export.overall, *export.sides)
        self.players = tuple(dict.fromkeys([*params.players, *(row.player for row in everyone)]))
        named = (*params.games, *(row.game for row in self.rows))
        self.games = {game: Game(game, control=params.control) for game in named}
        self.games.update((game.game, game) for game in export.games)
        self.controls = tuple({game.control: 0 for game in self.games.values() if game.control})
        self.kind, self.status, self.created = export.kind, export.status, export.created
        self.suite = export.suite.name if export.suite else None
        self.words = " ".join([name, export.run_id, self.suite or "", *self.players]).casefold()
        self.conditions = {game: self._conditions(about) for game, about in self.games.items()}
        """By game, a value that two runs share only if their figures can share a table."""
        counted = frozenset(self.conditions.get(game) for game in export.overall_games)
        self.conditions[OVERALL] = counted or name

    def _conditions(self, game: Game) -> Hashable:
        contest = next((at for at in self.export.params.contests if at.game == game.game), None)
        depends_on_rivals = game.seats == 2 and not game.opponents
        if contest is None or depends_on_rivals:
            return self.name, game.game
        rules = (game.version, game.control, game.max_steps, game.clock, game.opponents)
        return msgspec.json.encode([contest, rules, self.oracle(game.game)])

    def oracle(self, game: str) -> str | None:
        engine = self.export.environment.games.get(game)
        return engine.oracle if engine else None


class Problem(NamedTuple):
    name: str
    reason: str


class Shelf(NamedTuple):
    runs: dict[str, Run]
    """By name, newest first."""
    problems: list[Problem]


class Library:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[tuple[str, Hashable], Run | Problem] = {}
        self._reading = threading.Lock()

    def shelf(self) -> Shelf:
        """The folder as it is now."""
        try:
            with self._reading:
                self._known = {
                    key: self._known.get(key) or self._load(key[0]) for key in self._versions()
                }
                found = list(self._known.values())
        except OSError as error:
            return Shelf({}, [Problem("The folder", f"it cannot be read ({error.strerror})")])
        runs = [each for each in found if isinstance(each, Run)]
        runs.sort(key=lambda run: run.created or datetime.min, reverse=True)
        problems = [each for each in found if isinstance(each, Problem)]
        return Shelf({run.name: run for run in runs}, problems)

    def _versions(self) -> list[tuple[str, Hashable]]:
        with os.scandir(self._folder) as entries:
            return sorted(
                (entry.name, _version(entry))
                for entry in entries
                if entry.name.lower().endswith(".json") and not entry.name.startswith(".")
            )

    def _load(self, name: str) -> Run | Problem:
        file = self._folder / name
        if not name.isprintable():
            return Problem(ascii(name), "its name is not plain text")
        if not os.path.isfile(file):
            return Problem(name, "it is not a file")
        try:
            return Run(name.removesuffix(".json"), file, exports.read(file))
        except BrokenExportError as error:
            return Problem(name, str(error))


def _version(entry: os.DirEntry[str]) -> Hashable:
    """The change time also moves with a `chmod`, or a copy that keeps the old file's date."""
    try:
        stat = entry.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_ctime_ns
