"""The standard library's threaded HTTP server, with keep-alive, limits and JSON errors."""

import errno
import socket
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.client import responses
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from decision_arcade.errors import ArcadeError, InputError
from decision_arcade.web.access import Gate
from decision_arcade.web.messages import JSON_TYPE, HttpError, Request, Response, Routes

_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
        "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_LINGER_SECONDS = 1
_REFUSALS_AT_ONCE = 64
"""Connections past the limit that are told so. Any more are closed without a word."""


class Limits(NamedTuple):
    body_bytes: int = 64 * 1024
    connections: int = 256
    idle_seconds: float = 60
    """How long a connection may stay silent, between requests or within one."""


def _wire(response: Response, *, closing: bool, with_body: bool = True) -> bytes:
    """The whole reply as one piece, so that it leaves in one packet."""
    headers = {
        "Content-Type": response.content_type,
        "Content-Length": len(response.body),
        "Connection": "close" if closing else "keep-alive",
        **_SAFETY_HEADERS,
        **response.headers,
    }
    lines = "".join([f"{name}: {value}\r\n" for name, value in headers.items()])
    head = f"HTTP/1.1 {response.status:d} {responses.get(response.status, '')}\r\n{lines}\r\n"
    return head.encode("latin-1") + (response.body if with_body else b"")


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Server"

    def setup(self) -> None:
        super().setup()
        self.connection.settimeout(self.server.limits.idle_seconds)

    def handle(self) -> None:
        if self.connection in self.server.admitted:
            super().handle()
            return
        self.command = ""
        message = f"the server holds {self.server.limits.connections} connections already"
        self._refuse(HttpError(HTTPStatus.SERVICE_UNAVAILABLE, message, {"Retry-After": "1"}))

    def _serve(self) -> None:
        try:
            request = self._read()
        except ArcadeError as error:
            self._refuse(error)
        else:
            self._send(self.server.answer(request))

    do_GET = do_HEAD = do_POST = _serve

    def _read(self) -> Request:
        headers = {name.lower(): value.strip() for name, value in self.headers.items()}
        for name in ("host", "content-length"):
            if len(headers) != len(self.headers) and len(self.headers.get_all(name, ())) > 1:
                raise InputError(f"the header {name} is given twice")
        path, _, query = self.path.partition("?")
        fields = dict(parse_qsl(query)) if query else {}
        return Request(self.command, path, fields, headers, self._body(headers))

    def _body(self, headers: dict[str, str]) -> bytes:
        if "transfer-encoding" in headers:
            raise HttpError(HTTPStatus.LENGTH_REQUIRED, "send a Content-Length, not chunks")
        length, most = headers.get("content-length", "0"), self.server.limits.body_bytes
        if not length.isdecimal():
            raise InputError(f"Content-Length must be a whole number, not {length!r}")
        if float(length) > most:
            message = f"a body holds at most {most:,} bytes"
            raise HttpError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
        size = int(float(length))
        try:
            body = self.rfile.read(size)
        except TimeoutError as error:
            raise HttpError(HTTPStatus.REQUEST_TIMEOUT, "the body did not arrive") from error
        if len(body) < size:
            raise InputError("the body is shorter than its Content-Length")
        return body

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """The base class's refusals. It blames itself, with a 5xx, for a bad method or version."""
        blamed_on_client = {501: HTTPStatus.METHOD_NOT_ALLOWED, 505: HTTPStatus.BAD_REQUEST}
        self._refuse(HttpError(blamed_on_client.get(code, code), message or responses[code]))

    def _refuse(self, error: ArcadeError) -> None:
        """Answers a request that was not read to its end, and hangs up."""
        self.close_connection = True
        self._send(Response.error(error))
        # Closing on unread data resets the connection, and the client would lose the reply.
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(_LINGER_SECONDS)
        deadline = time.monotonic() + _LINGER_SECONDS
        while self.connection.recv(1 << 16) and time.monotonic() < deadline:
            pass

    def _send(self, response: Response) -> None:
        with_body = self.command != "HEAD" and response.status != HTTPStatus.NOT_MODIFIED
        self.connection.sendall(_wire(response, closing=self.close_connection, with_body=with_body))

    def log_message(self, format: str, *args: Any) -> None:
        """Quiet: a URL may hold the token."""


class Server(ThreadingTCPServer):
    """Listens from the moment that it is made. Port 0 picks a free one.

    A host that other machines can reach needs a `token`, which every request must then carry.
    """

    daemon_threads = True
    # On Windows this flag would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"
    request_queue_size = socket.SOMAXCONN

    def __init__(
        self,
        routes: Routes,
        host: str = "127.0.0.1",
        port: int = 0,
        token: str | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.routes = routes
        self.limits = limits or Limits()
        self._gate = Gate(host, token)
        self.admitted: set[socket.socket] = set()
        self._refused: set[socket.socket] = set()
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Connection)
        except (OSError, TypeError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                raise InputError(f"port {port} is in use: choose another with --port") from error
            cause = getattr(error, "strerror", error)
            raise InputError(f"cannot listen on {host} port {port}: {cause}") from error
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}"

    def answer(self, request: Request) -> Response:
        try:
            if early := self._gate.check(request):
                return early
            media_type = request.headers.get("content-type", "").partition(";")[0].strip()
            # Another site's form can post any other type without asking first.
            if request.method == "POST" and media_type.lower() != JSON_TYPE:
                message = f"a POST needs Content-Type: {JSON_TYPE}"
                raise HttpError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, message)
            return self.routes.answer(request)
        except ArcadeError as error:
            return Response.error(error)
        except Exception as error:
            traceback.print_exc()
            return Response.error(ArcadeError(f"{type(error).__name__}: see the server's output"))

    def verify_request(self, request: Any, client_address: Any) -> bool:
        if len(self.admitted) < self.limits.connections:
            self.admitted.add(request)
        elif len(self._refused) < _REFUSALS_AT_ONCE:
            self._refused.add(request)
        else:
            return False
        return True

    def shutdown_request(self, request: Any) -> None:
        self.admitted.discard(request)
        self._refused.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that leaves early is no fault."""
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)

    def server_close(self) -> None:
        """Also ends kept-alive connections, which would otherwise go on being answered."""
        super().server_close()
        for connection in self.admitted.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    @contextmanager
    def in_background(self) -> Iterator[str]:
        """Serves from a thread until the block ends, and yields the URL."""
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        with self:
            try:
                yield self.url
            finally:
                self.shutdown()
