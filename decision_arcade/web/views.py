"""Boards and moves as JSON, alike for live games, arenas and replays."""

from collections.abc import Mapping
from typing import NamedTuple

from decision_arcade.errors import BackendError, NotFoundError
from decision_arcade.game import Json
from decision_arcade.match import Match, Move
from decision_arcade.measure.skill import Grade, grade
from decision_arcade.players.base import AnyPlayer, Baseline
from decision_arcade.turn import Answer
from decision_arcade.web.messages import Response


class Marks(NamedTuple):
    """The oracle's view of a move."""

    values: Mapping[str, float]
    grade: Grade


def board(match: Match, with_text: bool) -> Json:
    """`with_text` is for a game that has no renderer."""
    game = match.game
    words = with_text and not match.outcome.over
    return {
        "step": len(match.actions),
        "seat": match.seat,
        "state": game.public(match.state),
        "text": game.observe(match.state, match.conditions.control).state if words else None,
        "scores": match.outcome.scores,
    }


def ending(match: Match) -> Json:
    return {"over": match.over, "reason": match.outcome.reason, "error": match.error}


def with_answer(move: Move, player: AnyPlayer) -> Move:
    """Gives a baseline's move the answer that a model's has."""
    if isinstance(player, Baseline) and move.action is not None and len(move.turn.keys) > 1:
        return move._replace(
            answer=Answer(move.action, player.probabilities(move.turn, move.action))
        )
    return move


def mark(move: Move) -> Marks | None:
    """None where there was no choice, or there is no oracle to grade it."""
    turn = move.turn
    if len(turn.keys) < 2 or move.action is None or turn.game.oracle_unavailable():
        return None
    try:
        values = turn.values()
    except BackendError:
        return None
    choice = move.answer.choice if move.answer else move.action
    return Marks(values, grade(values, choice if choice in values else None))


def is_blunder(move: Move, marks: Marks) -> bool:
    return marks.grade.loss >= move.turn.game.blunder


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
        "grade": marks and _grade(move, marks),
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


def _grade(move: Move, marks: Marks) -> Json:
    return {
        "value": marks.grade.chosen,
        "loss": marks.grade.loss,
        "blunder": is_blunder(move, marks),
        "best": [key for key, value in marks.values.items() if value == marks.grade.best],
    }


def record(match: Match, labels: tuple[str, ...], name: str) -> Response:
    game = match.game
    if not game.record_format:
        raise NotFoundError(f"{game.id} has no notation of its own")
    text = game.record(match.state, match.outcome, labels)
    return Response.download(f"{game.id}-{name}.{game.record_format.lstrip('.')}", text)
