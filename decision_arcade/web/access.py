"""Who may use a server: this machine's programs and its own pages, or whoever has the token."""

import ipaddress
import re
from hashlib import sha256
from hmac import compare_digest
from http import HTTPStatus
from urllib.parse import quote, urlencode

from decision_arcade.errors import InputError
from decision_arcade.settings import TOKEN_SETTING
from decision_arcade.web.messages import HttpError, Request, Response

_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::[0-9]{1,5})?", re.ASCII)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()


class Gate:
    """Checks each request before it is routed."""

    def __init__(self, host: str, token: str | None) -> None:
        if not token and not is_loopback(host):
            raise InputError(
                f"other machines can reach {host or 'every address'}, so it needs a token: "
                f"set {TOKEN_SETTING} to a long random text"
            )
        if token and not re.fullmatch(r"[!-~]+", token):
            raise InputError("a token holds only ASCII letters, digits and punctuation")
        self._token = token and _digest(token)
        # Browsers send one host's cookies to all its ports, so each token has its own name.
        self._cookie = f"arcade_{_digest(self._token or '')[:8]}"

    def check(self, request: Request) -> Response | None:
        """Raises `HttpError` to refuse. A reply, if any, is sent in place of the route's."""
        self._check_site(request)
        if not self._token:
            return None
        if request.method == "GET" and self._fits(_digest(request.query.get("token", ""))):
            return self._remember(request)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self._fits(_digest(bearer.strip())):
            return None
        cookie = re.search(rf"\b{self._cookie}=([0-9a-f]+)", request.headers.get("cookie", ""))
        if cookie and self._fits(cookie[1]):
            return None
        raise HttpError(
            HTTPStatus.UNAUTHORIZED,
            "this server needs its token: send Authorization: Bearer TOKEN, or open /?token=TOKEN",
            {"WWW-Authenticate": "Bearer"},
        )

    def _fits(self, digest: str) -> bool:
        return compare_digest(digest, self._token or "")

    def _check_site(self, request: Request) -> None:
        headers = request.headers
        host = headers.get("host", "").lower()
        if not (parts := _HOST.fullmatch(host)):
            raise InputError("the Host header is missing or malformed")
        # A hostile name can be pointed at 127.0.0.1. With a token, such a page has no cookie.
        if not self._token and not is_loopback(parts["six"] or parts["name"]):
            message = f"this server answers to localhost, not {host}: set {TOKEN_SETTING} for that"
            raise HttpError(HTTPStatus.FORBIDDEN, message)
        origin = headers.get("origin")
        foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        # Images and scripts are fetched with no Origin; a followed link is welcome.
        embedded = (
            headers.get("sec-fetch-site") in ("cross-site", "same-site")
            and headers.get("sec-fetch-dest") != "document"
        )
        if foreign or embedded:
            raise HttpError(HTTPStatus.FORBIDDEN, "another site's page may not use this server")

    def _remember(self, request: Request) -> Response:
        """Trades the token in a URL for a cookie, which keeps it out of copied links."""
        rest = urlencode({name: text for name, text in request.query.items() if name != "token"})
        path = "/" + quote(request.path.lstrip("/"), safe="/%")
        headers = {
            "Location": f"{path}?{rest}" if rest else path,
            "Set-Cookie": f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Lax",
        }
        return Response(status=HTTPStatus.FOUND, headers=headers)
