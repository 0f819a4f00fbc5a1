"""Oracle-labelled decisions as rows of Laya's training format."""

from collections.abc import Iterator, Sequence

from decision_arcade.backends.base import choice_question
from decision_arcade.game import Json
from decision_arcade.players.base import AnyPlayer
from decision_arcade.runner.watcher import Stop
from decision_arcade.training.labelling import (
    Labelled,
    Labeller,
    played_by,
    target,
    training_seeds,
)
from decision_arcade.training.tracks import Track

_QUESTION = "move"


def rows(
    tracks: Sequence[Track],
    players: Sequence[AnyPlayer] = (),
    seed: int = 0,
    stop: Stop | None = None,
) -> Iterator[Json]:
    """Rows until `stop`, the tracks taking turns by their shares. Nothing is kept in memory."""
    stop, policy = stop or Stop(), played_by(players) if players else None
    labellers = [Labeller(track, iter(training_seeds(seed)), policy) for track in tracks]
    served = [0.0] * len(tracks)
    while not stop.due:
        behind = served.index(min(served))
        for labelled in labellers[behind].advance():
            served[behind] += 1 / tracks[behind].share
            yield _row(tracks[behind], labelled)


def _row(track: Track, labelled: Labelled) -> Json:
    question, values, seed = labelled
    shares = target(track.game, values)
    return {
        "state": question.state,
        "questions": {_QUESTION: choice_question(question)},
        "gold": {_QUESTION: {"probabilities": {key: round(shares[key], 6) for key in shares}}},
        "values": values,
        "group": f"{track.game.id}:{seed}",
        "game": track.game.id,
        "control": track.control,
    }
