"""What the players behind HTTP share: kept connections, the key, errors and the reported model."""

import json
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from decision_arcade import __version__, settings
from decision_arcade.backends.base import Backend
from decision_arcade.backends.endpoint import Endpoint
from decision_arcade.errors import BackendError
from decision_arcade.game import Json, Option, Question

if TYPE_CHECKING:
    import httpx

_PROBE_SECONDS = 0.5
_REPLY_BYTES = 2**22
_MESSAGE_CHARACTERS = 400
# Shorter keys are placeholders such as EMPTY, and hiding them in an answer could garble it.
_SECRET_CHARACTERS = 8
_NAME_KEEPS_SECONDS = 5
_GREETING = Question("A light is on.", "Is the light on?", (Option("yes", ""), Option("no", "")))


class RefusedError(BackendError):
    """The server refused the key, the credit or the request. The same again would not help."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Exchange(NamedTuple):
    body: Any
    """The reply's JSON, or its text if it is not JSON."""
    detail: Json
    waited: float


class ServerBackend(Backend):
    served = True

    def __init__(
        self, spec: str, endpoint: Endpoint, paid: bool | None = None, start: str = "start it"
    ) -> None:
        """`start` is the fix when it is down. A keyed server elsewhere is presumed `paid`."""
        super().__init__(spec, endpoint.concurrency)
        self.endpoint = endpoint
        self.remote = not endpoint.is_loopback
        self.paid = self.remote and bool(endpoint.key_env) if paid is None else paid
        self.models_url = f"{endpoint.url}/v1/models"
        self._start = start
        self._heard_at: float | None = None

    def identity(self) -> Hashable:
        return type(self), self.endpoint, self.paid

    @cached_property
    def _client(self) -> "httpx.Client":
        import httpx

        # It follows no redirect, so a key goes nowhere else. A proxy cannot reach our loopback.
        return httpx.Client(
            headers={"User-Agent": f"decision-arcade/{__version__}"},
            limits=httpx.Limits(max_keepalive_connections=self.concurrency, keepalive_expiry=30),
            timeout=self.endpoint.timeout,
            trust_env=self.remote,
            verify=self.remote or self.endpoint.url.startswith("https:"),
        )

    @property
    def _key(self) -> str:
        return settings.text(self.endpoint.key_env) if self.endpoint.key_env else ""

    def _authorization(self) -> dict[str, str]:
        name, key = self.endpoint.key_env, self._key
        if name and not key:
            raise BackendError(f"no key: set {name} in the environment or in .env")
        if not (key.isascii() and key.isprintable()):
            raise BackendError(f"{name} holds a character that no key has: paste it again")
        return {"Authorization": f"Bearer {key}"} if key else {}

    def unavailable(self) -> str | None:
        try:
            headers = self._authorization()
        except BackendError as error:
            return str(error)
        if self.paid:
            return None
        import httpx

        try:
            with self._client.stream(
                "GET", self.models_url, headers=headers, timeout=_PROBE_SECONDS
            ) as response:
                refused = response.status_code == 401
        except (httpx.ConnectError, httpx.InvalidURL, UnicodeError):
            return f"the server at {self.endpoint.url} is down: {self._start}"
        except httpx.HTTPError:
            return None  # Slow, or strange about this route: only a question can tell.
        if refused and headers:
            return f"{self.endpoint.url} refuses the key: correct {self.endpoint.key_env}"
        return (
            f"no key: {self.endpoint.url} wants one, so {self.endpoint.key_advice}"
            if refused
            else None
        )

    def misfit(self, question: Question) -> str | None:
        limit = self.endpoint.max_options
        return f"the server takes {limit} options" if len(question.options) > limit else None

    def load(self) -> None:
        """Asks one small question, which wakes the model and tells its present name."""
        with self._slots:
            if self._heard_at is None or time.monotonic() - self._heard_at > _NAME_KEEPS_SECONDS:
                self.greet(_GREETING)

    def greet(self, question: Question) -> None:
        self.reply(question)

    @contextmanager
    def session(self) -> Iterator[None]:
        with self._slots:
            yield

    def fingerprint(self) -> str:
        self.load()
        # Some servers report one name for all their models, and the option cap shapes the heats.
        url, model, _, cap = self.endpoint[:4]
        return (
            f"{type(self).__name__.lower()}:{url}?max_options={cap}#{model}={self.reported_model}"
        )

    def describe(self) -> Json:
        url, model, _, cap = self.endpoint[:4]
        return {"url": url, "model": model, "max_options": cap, "concurrency": self.concurrency}

    def post(self, url: str, payload: Json) -> Exchange:
        """One request, retried while its failure may pass."""
        from decision_arcade.backends import retry

        starts: list[float] = []

        def send() -> Any:
            starts.append(time.perf_counter())
            return self._send(url, payload)

        body = retry.retrying(send)
        detail: Json = {"retries": len(starts) - 1} if len(starts) > 1 else {}
        if isinstance(body, dict) and isinstance(body.get("model"), str):
            detail["model"] = self.reported_model = _one_line(body["model"])
        self._heard_at = time.monotonic()
        return Exchange(body, detail, starts[-1] - starts[0])

    def _send(self, url: str, payload: Json) -> Any:
        import httpx

        from decision_arcade.backends import retry

        key = self._key
        try:
            with self._client.stream(
                "POST", url, json=payload, headers=self._authorization()
            ) as response:
                body = self._read(response)
        except httpx.TransportError as error:
            cause = _one_line(_without(f"{type(error).__name__}: {error}", key))
            raise retry.TransientError(f"no answer from {url}: {cause}") from None
        if response.is_success:
            return _without(body, key) if len(key) >= _SECRET_CHARACTERS else body
        status = response.status_code
        said = _one_line(_without(error_message(body), key)) or "no message"
        message = f"{url} answered {status}: {said}"
        if retry.is_transient(status):
            raise retry.TransientError(message, retry.asked_wait(response.headers), status == 429)
        raise RefusedError(message, status)

    def _read(self, response: "httpx.Response") -> Any:
        import httpx

        deadline = time.monotonic() + self.endpoint.timeout
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > _REPLY_BYTES:
                raise BackendError(f"{response.url} sent more than {_REPLY_BYTES >> 20} MiB")
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("the reply did not end in time")
        try:
            return json.loads(content)
        except (ValueError, RecursionError):
            return content.decode(errors="replace")


def dig(value: Any, *path: str | int) -> Any:
    """What a server's JSON holds at `path`, or None if it has another shape."""
    try:
        for step in path:
            value = None if isinstance(value, str) else value[step]
    except (LookupError, TypeError):
        return None
    return value


def token_counts(body: Any, *names: str) -> Json:
    counts = {name: dig(body, "usage", name) for name in names}
    return {name: count for name, count in counts.items() if isinstance(count, int)}


def error_message(body: Any) -> str:
    """The server's own words, wherever its kind of server puts them."""
    for path in (["detail"], ["detail", "message"], ["error"], ["error", "message"], ["message"]):
        if isinstance(found := dig(body, *path), str):
            return found
    if isinstance(problems := dig(body, "detail"), list):
        return "; ".join(map(_problem, problems))
    return body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)


def _problem(problem: Any) -> str:
    place = dig(problem, "loc")
    names = [str(name) for name in place if name != "body"] if isinstance(place, list) else []
    return ": ".join(filter(None, [".".join(names), str(dig(problem, "msg") or problem)]))


def _without(value: Any, key: str) -> Any:
    """Servers echo keys, in errors most of all."""
    if isinstance(value, dict):
        return {_without(name, key): _without(each, key) for name, each in value.items()}
    if isinstance(value, list):
        return [_without(each, key) for each in value]
    return value.replace(key, "[key]") if key and isinstance(value, str) else value


def _one_line(text: str) -> str:
    short = " ".join(text.split())[:_MESSAGE_CHARACTERS]
    return "".join(letter if letter.isprintable() else " " for letter in short)
