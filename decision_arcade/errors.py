"""One error class for each kind of mistake. Each message is one line that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class ArcadeError(Exception):
    """A failure that is explained in a line, with no traceback."""


class InputError(ArcadeError, ValueError):
    """The user's argument, setting or file is wrong: exit code 2, HTTP 400."""


class NotFoundError(InputError):
    """No game, player, run or episode has that name: exit code 2, HTTP 404."""


class IllegalActionError(InputError):
    """The action is not among those on offer."""


class BackendError(ArcadeError):
    """A model or an oracle could not answer. Its episode is unscored."""


class GameError(ArcadeError):
    """A game raised, or gave what its contract forbids. That ends its run."""


class StoreError(ArcadeError):
    """The results file cannot be opened or written."""


def breach(game_id: str, what: str) -> GameError:
    return GameError(f"the game {game_id} {what} (see arcade check-game {game_id})")


def unknown(kind: str, name: str, known: Iterable[str]) -> NotFoundError:
    """The error for a name that is not in `known`, pointing at the nearest one that is."""
    names = list(known)
    nearest = get_close_matches(name.lower(), names, n=1, cutoff=0)
    advice = f": did you mean {nearest[0]!r}? Known: {', '.join(names)}" if nearest else ""
    return NotFoundError(f"unknown {kind} {name!r}{advice}")
