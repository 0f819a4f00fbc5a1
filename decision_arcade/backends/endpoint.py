"""A model server's address and options: `http://HOST:PORT[?option=value&...][#model]`."""

import ipaddress
import os
import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from decision_arcade import settings
from decision_arcade.errors import InputError

_NUMBER_RANGES = {"max_options": (2, 10_000), "concurrency": (1, 256), "timeout": (1, 3600)}


class Endpoint(NamedTuple):
    """It names the variable that holds the key, never the key, so it is safe to print."""

    url: str
    model: str = ""
    key_env: str = ""
    max_options: int = 255
    concurrency: int = 1
    timeout: int = 60
    key_advice: str = "add ?key_env=VAR to its URL"

    @classmethod
    def parse(cls, text: str, what: str = "a server's URL") -> "Endpoint":
        """Raises `InputError`, which quotes nothing from `text` that could be a secret."""
        try:
            parts = urlsplit(text.strip())
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or re.search(r"[\s\x00-\x1f\x7f]", parts.netloc + parts.path):
            raise InputError(f"{what} should read http://HOST:PORT")
        if "@" in parts.netloc:
            raise InputError(f"{what} may hold no password, as runs record it: use ?key_env=VAR")
        if "?" in parts.fragment:
            raise InputError(f"{what} takes its options before the model: ?max_options=N#model")
        url = f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"
        endpoint = cls(url, unquote(parts.fragment))
        for name, value in parse_qsl(parts.query, keep_blank_values=True):
            endpoint = endpoint._with_option(name.lower(), value, what)
        return endpoint

    def _with_option(self, name: str, value: str, what: str) -> "Endpoint":
        if name == "key_env":
            # A key pasted here by mistake is rarely upper case, and never a variable that is set.
            if not (value in os.environ or re.fullmatch(r"[A-Z_][A-Z0-9_]*", value)):
                raise InputError("key_env takes the name of a variable that is set, not the key")
            return self._replace(key_env=value)
        if name not in _NUMBER_RANGES:
            raise InputError(f"{what} takes only the options key_env, {', '.join(_NUMBER_RANGES)}")
        low, high = _NUMBER_RANGES[name]
        if not (re.fullmatch(r"[0-9]{1,9}", value) and low <= int(value) <= high):
            raise InputError(f"{name} must be a whole number from {low} to {high:,}")
        return self._replace(**{name: int(value)})  # type: ignore[arg-type]

    @classmethod
    def from_settings(
        cls, prefix: str, url: str, model: str = "", concurrency: int = 1
    ) -> "Endpoint":
        """`PREFIX_URL`, `_MODEL`, `_CONCURRENCY` and `_API_KEY`, over these defaults."""
        given = cls.parse(settings.text(f"{prefix}_URL", url), f"{prefix}_URL")
        key_env = f"{prefix}_API_KEY"
        return given._replace(
            model=settings.text(f"{prefix}_MODEL", given.model or model),
            key_env=given.key_env or (key_env if settings.text(key_env) else ""),
            key_advice=f"set {key_env}",
            concurrency=settings.count(
                f"{prefix}_CONCURRENCY", given.concurrency if given.concurrency > 1 else concurrency
            ),
        )

    @property
    def is_loopback(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost"
        return address.is_loopback or address.is_unspecified
