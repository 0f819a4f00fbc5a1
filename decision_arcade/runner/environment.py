"""What a reader needs to repeat a run."""

import os
import platform
import re
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

import psutil

from decision_arcade import __version__, catalog
from decision_arcade.game import AnyGame, Json
from decision_arcade.players.base import AnyPlayer

_PACKAGES = (
    *("chess", "numpy", "numba", "scipy", "torch", "transformers"),
    *("laya", "gliner2", "bev-decider", "jev-berta", "decision-master"),
)


def _processor() -> str:
    # On Linux the platform module leaves out the model's name.
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor() or platform.machine()


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def oracle_of(game: AnyGame) -> str | None:
    return None if game.oracle_unavailable() else game.oracle_id()


def of_player(player: AnyPlayer) -> Json:
    return {**player.describe(), "badges": list(player.badges())}


def describe(games: Iterable[AnyGame], players: Iterable[AnyPlayer]) -> Json:
    """A run's `environment`. Call it again at the end: players know more once they have played."""
    return {
        "arcade": __version__,
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "processor": _processor(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "packages": {name: found for name in _PACKAGES if (found := _version(name))},
        "games": {
            game.id: {
                "version": game.version,
                "source": catalog.source_hash(game),
                "oracle": oracle_of(game),
            }
            for game in games
        },
        "players": {player.label: of_player(player) for player in players},
    }
