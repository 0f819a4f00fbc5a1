"""Finds games (`engine*.py`) and rosters (`models.py`), built in and in `ARCADE_PLUGINS`."""

import importlib
import importlib.util
import inspect
import os
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from decision_arcade import settings, toplevel
from decision_arcade.errors import ArcadeError, GameError, InputError, unknown
from decision_arcade.game import AnyGame, Game

# A game's id is a URL's first segment and a word in `--game`, so these are taken.
_RESERVED_IDS = {"all", "api", "benchmarks", "ladder", "replay", "static", "traces"}
_PLUGIN_PREFIX = "arcade_plugin_"
_importing: dict[Path, threading.RLock] = {}


def plugin_folders() -> tuple[Path, ...]:
    names = filter(None, settings.text("ARCADE_PLUGINS").split(os.pathsep))
    folders = tuple(Path(os.path.expanduser(name)).absolute() for name in names)
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"ARCADE_PLUGINS names {folder}, which is not a folder")
    return folders


def import_file(path: Path) -> ModuleType:
    """Runs a user's file once, under a name of its own. It can import its siblings."""
    path = path.resolve()
    name = f"{_PLUGIN_PREFIX}{sha256(bytes(path)).hexdigest()[:12]}"
    # A lock for each file, as one may load a large model while it is imported.
    with _importing.setdefault(path, threading.RLock()):
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, path)
            if spec is None or spec.loader is None:
                raise InputError(f"{path} is not a Python file")
            if str(path.parent) not in sys.path:
                sys.path.insert(0, str(path.parent))
            sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(sys.modules[name])
            except (Exception, SystemExit) as error:
                del sys.modules[name]
                raise InputError(f"cannot load {path}: {type(error).__name__}: {error}") from error
        return sys.modules[name]


@contextmanager
def blaming_plugins() -> Iterator[None]:
    """What is raised in a user's file becomes one line that names the place."""
    try:
        yield
    except (ArcadeError, KeyboardInterrupt, BrokenPipeError):
        raise
    except BaseException as error:
        places = [
            f"{frame.f_code.co_filename}, line {line}, in {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").startswith(_PLUGIN_PREFIX)
        ]
        if not places:
            raise
        raise GameError(f"{places[-1]}: {type(error).__name__}: {error}") from error


def games_in(module: ModuleType) -> list[AnyGame]:
    """One instance of each game that an engine file defines."""
    found: list[AnyGame] = []
    for kind in vars(module).values():
        is_own = inspect.isclass(kind) and kind.__module__ == module.__name__
        if not (is_own and issubclass(kind, Game) and hasattr(kind, "id")):
            continue
        where = f"{kind.__name__} in {module.__file__}"
        if inspect.isabstract(kind):
            raise InputError(f"{where} lacks {', '.join(sorted(kind.__abstractmethods__))}")
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", str(kind.id)) or kind.id in _RESERVED_IDS:
            raise InputError(
                f"{where} cannot have the id {kind.id!r}: use lower-case letters and digits, "
                f"and none of {', '.join(sorted(_RESERVED_IDS))}"
            )
        found.append(kind())
    if not found:
        raise InputError(f"{module.__file__} defines no subclass of Game with an id")
    return found


@cache
def _built_in_ids() -> frozenset[str]:
    return frozenset(file.stem.removeprefix("engine") for file in toplevel.ROOT.glob("engine*.py"))


@cache
def _built_in(game_id: str) -> AnyGame:
    return games_in(importlib.import_module(f"{toplevel.__name__}.engine{game_id}"))[0]


@cache
def _plugged_in(folders: tuple[Path, ...]) -> dict[str, AnyGame]:
    found: dict[str, AnyGame] = {}
    for file in (file for folder in folders for file in sorted(folder.glob("engine*.py"))):
        for plugged in games_in(import_file(file)):
            if plugged.id in found or plugged.id in _built_in_ids():
                raise InputError(f"{file} uses the id {plugged.id!r}, which another game has")
            found[plugged.id] = plugged
    return found


def game(game_id: str) -> AnyGame:
    """The game with this id, in any letter case. Other built-in engines stay unimported."""
    wanted = game_id.strip().lower()
    if wanted in _built_in_ids():
        return _built_in(wanted)
    plugged = _plugged_in(plugin_folders())
    if wanted not in plugged:
        raise unknown("game", game_id, sorted([*_built_in_ids(), *plugged]))
    return plugged[wanted]


def games() -> list[AnyGame]:
    """Every game, in menu order."""
    found = [*map(_built_in, _built_in_ids()), *_plugged_in(plugin_folders()).values()]
    return sorted(found, key=lambda each: (each.menu_order, each.id))


def select(ids: str) -> list[AnyGame]:
    """The games of `ID,ID` or `all`, each once."""
    names = ids.replace(",", " ").lower().split() or [ids]
    chosen = (each for name in names for each in (games() if name == "all" else [game(name)]))
    return list({each.id: each for each in chosen}.values())


@cache
def source_hash(of: AnyGame) -> str:
    """Keys what is cached about a game, as its author may edit it and forget the version."""
    return sha256(Path(inspect.getfile(type(of))).read_bytes()).hexdigest()[:16]


def is_plugin(of: AnyGame) -> bool:
    return type(of).__module__.startswith(_PLUGIN_PREFIX)


def rosters() -> list[ModuleType]:
    """The built-in `models.py`, then those of the plug-in folders."""
    files = (folder / "models.py" for folder in plugin_folders())
    built_in = importlib.import_module(f"{toplevel.__name__}.models")
    return [built_in, *(import_file(file) for file in files if file.is_file())]
