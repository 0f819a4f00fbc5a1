"""The routes that serve one player as `/v1/systemone`.

A player only chooses, so `noul` and `score` questions are put to it as choices.
"""

import json
from hashlib import sha256
from http import HTTPStatus
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from decision_arcade.errors import InputError
from decision_arcade.game import Json, Option, Question
from decision_arcade.players.base import Model
from decision_arcade.players.heats import MisfitError
from decision_arcade.turn import Answer
from decision_arcade.web.messages import Request, Response, Routes

MAX_QUESTIONS = 64
MAX_OPTIONS = 1000
BODY_BYTES = 2**21

Text = str | dict[str, Any] | list[Any]


def _text(value: Text | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


class Choice(BaseModel):
    type: Literal["choice"]
    instructions: Text | None = None
    criteria: dict[str, Text | None] = Field(min_length=1, max_length=MAX_OPTIONS)

    def options(self) -> dict[str, Text | None]:
        return self.criteria

    def answer(self, choice: str, shares: dict[str, float]) -> Json:
        chance = 1 / len(shares)
        confidence = (shares[choice] - chance) / (1 - chance) if chance < 1 else 1.0
        return {"choice": choice, "probabilities": shares, "confidence": max(confidence, 0.0)}


class Noul(BaseModel):
    type: Literal["noul"]
    instructions: Text | None = None
    criteria: dict[str, Text | None] | None = None

    def options(self) -> dict[str, Text | None]:
        given = self.criteria or {}
        return {"yes": given.get("true"), "no": given.get("false")}

    def answer(self, choice: str, shares: dict[str, float]) -> Json:
        return {"noul": shares["yes"]}


class Score(BaseModel):
    type: Literal["score"]
    instructions: Text | None = None
    criteria: list[Text] = Field(min_length=2, max_length=MAX_OPTIONS)

    def options(self) -> dict[str, Text | None]:
        return {str(level): text for level, text in enumerate(self.criteria)}

    def answer(self, choice: str, shares: dict[str, float]) -> Json:
        levels = range(len(shares))
        spread = sum(shares[str(level)] * abs(level - int(choice)) for level in levels)
        spread_by_chance = sum(abs(level - levels[-1] / 2) for level in levels) / len(levels)
        return {
            "score": sum(level * shares[str(level)] for level in levels),
            "legend": {level: _text(text) for level, text in self.options().items()},
            "probabilities": shares,
            "confidence": max(1 - spread / spread_by_chance, 0.0),
        }


Asked = Annotated[Choice | Noul | Score, Field(discriminator="type")]


class Body(BaseModel):
    """Any `model` is accepted: there is only one."""

    state: Text
    questions: dict[str, Asked] = Field(min_length=1, max_length=MAX_QUESTIONS)


def routes(player: Model) -> Routes:
    def name() -> str:
        """It changes with the weights, so that clients never pool two checkpoints' results."""
        return f"{player.label}@{sha256(player.fingerprint().encode()).hexdigest()[:12]}"

    def models(request: Request) -> Json:
        return {"models": [{"name": player.label, "description": "", "release_date": ""}]}

    def decide(request: Request) -> Json | Response:
        try:
            body = Body.model_validate(request.json())
            answers = {
                key: _answer(player, _text(body.state), asked)
                for key, asked in body.questions.items()
            }
        except ValidationError as error:
            return _unprocessable(*((each["msg"], *each["loc"]) for each in error.errors()[:10]))
        except (InputError, MisfitError) as error:
            return _unprocessable((str(error),))
        usage = {"input_tokens": 0, "output_tokens": 0}  # Required, and not counted.
        return {"model": name(), "answers": answers, "usage": usage}

    table = Routes()
    table.get("/v1/models", models)
    table.post("/v1/systemone", decide)
    return table


def _unprocessable(*problems: tuple[Any, ...]) -> Response:
    detail = [{"loc": ["body", *at], "msg": text, "type": "value_error"} for text, *at in problems]
    return Response.json({"detail": detail}, HTTPStatus.UNPROCESSABLE_ENTITY)


def _answer(player: Model, state: str, asked: Asked) -> Json:
    options = tuple(Option(key, _text(text)) for key, text in asked.options().items())
    question = Question(state, _text(asked.instructions) or "Choose the best option.", options)
    answer = player.ask(question)
    extras = {f"x_{name}": value for name, value in answer.detail.items()}
    if answer.choice is None:
        # A 5xx would turn the player's invalid reply into an error, and be retried.
        return {"type": asked.type, "x_invalid": answer.invalid, **extras}
    return {"type": asked.type, **asked.answer(answer.choice, _shares(answer, question)), **extras}


def _shares(answer: Answer, question: Question) -> dict[str, float]:
    """The protocol wants numbers, and the choice to have the highest, which heats do not ensure."""
    shares = answer.probabilities or {key: float(key == answer.choice) for key in question.keys}
    capped = {key: min(share, shares[str(answer.choice)]) for key, share in shares.items()}
    total = sum(capped.values())
    return {key: share / total for key, share in capped.items()}
