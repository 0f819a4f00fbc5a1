"""Plays a recorded episode again, with no player."""

from collections.abc import Iterator

from decision_arcade.episode import Episode
from decision_arcade.errors import IllegalActionError, InputError
from decision_arcade.game import AnyGame
from decision_arcade.match import Match
from decision_arcade.turn import Turn


def replay(game: AnyGame, episode: Episode) -> Iterator[Match]:
    """Yields one match at its opening, and again after each action."""
    if episode.conditions.version != game.version:
        raise InputError(
            f"episode {episode.id} is of {game.id} version {episode.conditions.version}, "
            f"and this is version {game.version}"
        )
    match = Match(game, episode.conditions, episode.seed, episode.tapes)
    yield match
    for action in episode.actions:
        match.play(action)
        yield match


def choices(game: AnyGame, episode: Episode) -> Iterator[tuple[Turn, str | None]]:
    """Each turn that offered a choice, with the key played.

    The key is None where it is graded as the worst option: after an invalid reply, or where a
    running clock played a key that was not on offer.
    """
    invalid = {call.step + call.lag for call in episode.calls if call.invalid}
    for action, match in zip(episode.actions, replay(game, episode), strict=False):
        if len(match.keys) > 1:
            turn = match.turn()
            yield turn, action if action in turn.keys and turn.step not in invalid else None


def mismatch(game: AnyGame, episode: Episode) -> str | None:
    """How the record differs from what its actions really do; None if it does not."""
    try:
        *_, match = replay(game, episode)
    except IllegalActionError as error:
        return str(error)
    if episode.scores is None:
        return None if episode.error else "it has neither scores nor an error"
    if not match.over:
        return "the actions stop before the game is over"
    if tuple(match.outcome.scores) != episode.scores:
        return f"the actions score {list(match.outcome.scores)}, not {list(episode.scores)}"
    return None if match.checksum == episode.checksum else "the checksum differs"
