"""Any server of `/v1/systemone`. The client is lenient, as few servers meet the whole protocol."""

from functools import cache
from typing import Any, NamedTuple

from decision_arcade.backends.base import Reply, choice_question
from decision_arcade.backends.endpoint import Endpoint
from decision_arcade.backends.server import RefusedError, ServerBackend, dig, token_counts
from decision_arcade.errors import BackendError
from decision_arcade.game import Json, Question

# The one name that the protocol tells every server to accept.
DEFAULT_MODEL = "jev-latest"
_USUAL_SMALLEST_CAP = 24


class SystemOne(ServerBackend):
    def __init__(
        self, source: str | Endpoint, paid: bool | None = None, start: str = "start it"
    ) -> None:
        endpoint = Endpoint.parse(source) if isinstance(source, str) else source
        url = endpoint.url.removesuffix("/v1/systemone").removesuffix("/v1")
        endpoint = endpoint._replace(url=url, model=endpoint.model or DEFAULT_MODEL)
        super().__init__(source if isinstance(source, str) else url, endpoint, paid, start)

    def reply(self, question: Question) -> Reply:
        payload = {
            "model": self.endpoint.model,
            "state": question.state,
            "questions": {"q": choice_question(question)},
        }
        try:
            body, detail, waited = self.post(f"{self.endpoint.url}/v1/systemone", payload)
        except RefusedError as error:
            if error.status not in (400, 413, 422) or len(question.options) <= _USUAL_SMALLEST_CAP:
                raise
            advice = (
                f"if {len(question.options)} options are too many, add ?max_options=N to its URL"
            )
            raise BackendError(f"{error} ({advice})") from error
        # laya-serve says so when it has dropped state, or cut options until they are alike.
        if dig(body, "usage", "truncated") or dig(body, "usage", "options"):
            raise BackendError(
                f"{self.endpoint.url} cut the question to fit its model: lower ?max_options=N, "
                "or serve the model with `arcade host`"
            )
        if usage := token_counts(body, "input_tokens", "output_tokens"):
            detail["usage"] = usage
        answer = dig(body, "answers", "q")
        if not isinstance(answer, dict):
            return Reply(None, None, detail, f"the reply holds no answer: {body!r:.200}", waited)
        # `arcade host` adds these two, so that a hosted player's trace says what a local one does.
        if heats := answer.get("x_heats"):
            detail["heats"] = _checked_heats(heats)
        invalid = f"{answer['x_invalid']!s:.200}" if answer.get("x_invalid") else None
        return Reply(answer.get("probabilities"), answer.get("choice"), detail, invalid, waited)


class _Heat(NamedTuple):
    round: int
    keys: list[str]
    choice: str | None
    probabilities: dict[str, float] | None


@cache
def _heats_reader() -> Any:
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(list[_Heat], config=ConfigDict(allow_inf_nan=False))


def _checked_heats(heats: Any) -> list[Json]:
    try:
        fields = [[heat[name] for name in _Heat._fields] for heat in heats]
        return [heat._asdict() for heat in _heats_reader().validate_python(fields)]
    except (LookupError, TypeError, ValueError):
        return []
