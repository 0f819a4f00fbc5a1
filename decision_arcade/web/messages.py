"""Requests, replies and the table of routes between them."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json

from decision_arcade.errors import ArcadeError, BackendError, InputError, NotFoundError
from decision_arcade.game import Json
from decision_arcade.runner.validation import first_fault

JSON_TYPE = "application/json"
_LONGEST_ERROR = 1000
_STATUS_OF = (
    (NotFoundError, HTTPStatus.NOT_FOUND),
    (InputError, HTTPStatus.BAD_REQUEST),
    (BackendError, HTTPStatus.BAD_GATEWAY),
    (ArcadeError, HTTPStatus.INTERNAL_SERVER_ERROR),
)
_encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


class HttpError(ArcadeError):
    """A refusal with a status of its own."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}


class Response(NamedTuple):
    """A handler returns this, or any JSON value for a plain 200."""

    body: bytes = b""
    content_type: str = JSON_TYPE
    status: int = HTTPStatus.OK
    headers: Mapping[str, str] = {}

    @classmethod
    def json(cls, value: Any, status: int = HTTPStatus.OK) -> "Response":
        return cls(_encode(value).encode(), status=status)

    @classmethod
    def error(cls, error: ArcadeError) -> "Response":
        body = {"error": " ".join(str(error).splitlines())[:_LONGEST_ERROR]}
        if isinstance(error, HttpError):
            return cls.json(body, error.status)._replace(headers=error.headers)
        return cls.json(body, next(code for kind, code in _STATUS_OF if isinstance(error, kind)))

    @classmethod
    def redirect(cls, location: str) -> "Response":
        return cls(status=HTTPStatus.FOUND, headers={"Location": location})

    @classmethod
    def download(cls, name: str, text: str, content_type: str = "text/plain") -> "Response":
        safe_name = re.sub(r"[^A-Za-z0-9._-]", "_", name)
        headers = {"Content-Disposition": f'attachment; filename="{safe_name}"'}
        return cls(text.encode(), f"{content_type}; charset=utf-8", headers=headers)


class Form(BaseModel):
    """The fields of a body or a query. A misspelt one is refused, never ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


AnyForm = TypeVar("AnyForm", bound=BaseModel)


@dataclass(slots=True)
class Request:
    method: str
    path: str
    """As it was sent, still percent-encoded."""
    query: Mapping[str, str]
    headers: Mapping[str, str]
    """By lower-case name."""
    body: bytes = b""

    def json(self) -> Json:
        """The body, which must be an object. An empty body is an empty object."""
        try:
            value = from_json(self.body.decode("utf-8-sig") or "{}", allow_inf_nan=False)
        except ValueError as error:
            raise InputError(f"the body is not JSON: {error}") from error
        if not isinstance(value, dict):
            raise InputError("the body must be a JSON object")
        return value

    def form(self, kind: type[AnyForm]) -> AnyForm:
        """The body's fields, each of exactly its type. Null counts as left out."""
        given = {name: value for name, value in self.json().items() if value is not None}
        return _validated(kind, given, strict=True)

    def filters(self, kind: type[AnyForm]) -> AnyForm:
        """The query's fields. Blank counts as left out."""
        return _validated(kind, self.query, strict=False)


def _validated(kind: type[AnyForm], given: Mapping[str, Any], strict: bool) -> AnyForm:
    try:
        return kind.model_validate(given, strict=strict)
    except ValidationError as error:
        name, fault = first_fault(error)
        if error.errors()[0]["type"] == "extra_forbidden":
            known = ", ".join(kind.model_fields) or "none"
            raise InputError(f"unknown field {name!r} (known: {known})") from error
        raise InputError(f"{name}: {fault}") from error


Handler = Callable[..., Any]
"""Takes the request, then the path's `<parts>` in order."""


class Routes:
    """Paths such as `/api/<game>/models`, tried in order.

    `<name...>` spans slashes, and `<this|that>` is one of those words.
    """

    def __init__(self) -> None:
        self._by_path: dict[re.Pattern[str], dict[str, Handler]] = {}

    def get(self, path: str, handler: Handler) -> None:
        self._methods(path).update(GET=handler, HEAD=handler)

    def post(self, path: str, handler: Handler) -> None:
        self._methods(path).update(POST=handler)

    def _methods(self, path: str) -> dict[str, Handler]:
        pattern = re.sub(r"<\w+\.{3}>", "(.+)", path)
        pattern = re.sub(r"<\w+>", "([^/]+)", pattern)
        pattern = re.sub(r"<(.+?)>", r"(\1)", re.sub(r"\.(?=\w)", r"\\.", pattern))
        return self._by_path.setdefault(re.compile(f"{pattern}/?"), {})

    def answer(self, request: Request) -> Response:
        for pattern, methods in self._by_path.items():
            if found := pattern.fullmatch(request.path):
                if request.method not in methods:
                    allowed = ", ".join(methods)
                    message = f"this route takes {allowed}, not {request.method}"
                    raise HttpError(HTTPStatus.METHOD_NOT_ALLOWED, message, {"Allow": allowed})
                reply = methods[request.method](request, *map(unquote, found.groups()))
                return reply if isinstance(reply, Response) else Response.json(reply)
        raise NotFoundError(f"no route {request.path}")
