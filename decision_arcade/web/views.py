"""Boards and moves as JSON, alike for live games, arenas and replays."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from decision_arcade.errors import BackendError, NotFoundError
from decision_arcade.game import Json, Outcome
from decision_arcade.match import Match, Move
from decision_arcade.measure.skill import Grade, grade
from decision_arcade.players.base import AnyPlayer, Baseline
from decision_arcade.players.baselines import Noisy
from decision_arcade.runner import grading
from decision_arcade.turn import Answer, Turn
from decision_arcade.web.messages import Response


class Marks(NamedTuple):
    """The oracle's view of a move."""

    values: Mapping[str, float]
    grade: Grade
    blunder: bool


class Scene(NamedTuple):
    """A match at one moment. Unlike the match, it can be read while play goes on."""

    turn: Turn
    outcome: Outcome
    error: str | None

    @classmethod
    def of(cls, match: Match) -> "Scene":
        return cls(match.turn(), match.outcome, match.error)

    @property
    def over(self) -> bool:
        return self.outcome.over or self.error is not None

    def board(self, with_text: bool) -> Json:
        """`with_text` is for a game that has no renderer."""
        turn = self.turn
        words = with_text and not self.outcome.over
        return {
            "step": turn.step,
            "seat": turn.seat,
            "state": turn.game.public(turn.state),
            "text": turn.game.observe(turn.state, turn.control).state if words else None,
            "scores": self.outcome.scores,
        }

    def ending(self) -> Json:
        return {"over": self.over, "reason": self.outcome.reason, "error": self.error}

    def record(self, labels: Sequence[str], name: str) -> Response:
        game = self.turn.game
        if not game.record_format:
            raise NotFoundError(f"{game.id} has no notation of its own")
        text = game.record(self.turn.state, self.outcome, labels)
        return Response.download(f"{game.id}-{name}.{game.record_format.lstrip('.')}", text)

    @property
    def guards_answer(self) -> bool:
        """Whether the oracle knows a secret that this game may yet ask for."""
        return self.turn.game.oracle_sees_more and not self.over


def with_answer(move: Move, player: AnyPlayer, after: Scene) -> Move:
    """Gives a baseline's move the answer that a model's has."""
    if not isinstance(player, Baseline) or move.action is None or len(move.turn.keys) == 1:
        return move
    # The probabilities of `noisy:P` point at the oracle's choice, even where it strayed.
    if isinstance(player, Noisy) and after.guards_answer:
        return move._replace(answer=Answer(move.action))
    return move._replace(answer=Answer(move.action, player.probabilities(move.turn, move.action)))


def mark(move: Move, choice: str | None) -> Marks | None:
    """None where there was no choice, or no oracle. A `choice` not on offer is the worst."""
    turn = move.turn
    if len(turn.keys) < 2 or move.action is None or turn.game.oracle_unavailable():
        return None
    try:
        values = turn.values()
    except BackendError:
        return None
    graded = grade(values, choice if choice in values else None)
    return Marks(values, graded, bool(grading.is_blunder(turn.game, np.asarray(graded.loss))))


def played(move: Move, marks: Marks | None) -> Json:
    turn, answer = move.turn, move.answer
    question = (move.question or turn.question()).to_json()
    probabilities = (answer and answer.probabilities) or {}
    for option in question["options"]:
        option["value"] = marks and marks.values.get(option["key"])
        option["probability"] = probabilities.get(option["key"])
    return {
        **hidden(move),
        "hidden": False,
        "action": move.action,
        "forced": len(turn.keys) == 1,
        "question": question,
        "answer": answer and answer.to_json(),
        "grade": marks and _grade(marks),
    }


def hidden(move: Move) -> Json:
    """A move, as its opponent may know it."""
    return {
        "step": move.turn.step,
        "seat": move.turn.seat,
        "player": move.player,
        "hidden": True,
        "forced": False,
        **dict.fromkeys(("action", "question", "answer", "grade")),
        "error": move.error,
        "lag": move.lag,
        "fate": move.fate,
    }


def _grade(marks: Marks) -> Json:
    return {
        "value": marks.grade.chosen,
        "loss": marks.grade.loss,
        "blunder": marks.blunder,
        "best": [key for key, value in marks.values.items() if value == marks.grade.best],
    }
