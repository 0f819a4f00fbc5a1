"""The site's settings, from the environment. An empty value counts as unset."""

import ipaddress
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from click import ClickException

WEBSITE = Path(__file__).resolve().parents[1]
# Outside the checkout, where neither a clean-up nor a source archive can take the queue.
_DATA_DIR = "~/.local/share/decision-arcade-site"
Network = ipaddress.IPv4Network | ipaddress.IPv6Network


class InputError(ClickException):
    """A bad setting or argument: one line, and exit code 2."""

    exit_code = 2


class Settings(NamedTuple):
    host: str
    port: int
    benchmark_dir: Path
    data_dir: Path
    public_url: str
    repository_url: str
    trusted_proxies: tuple[Network, ...]

    @classmethod
    def read(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        def given(name: str, default: object = "") -> str:
            return environment.get(name, "").strip() or str(default)

        public_url = _url("PUBLIC_URL", given("PUBLIC_URL")).lower()
        if urlsplit(public_url).path:
            raise InputError(f"PUBLIC_URL is a domain with no path, not {public_url!r}")
        return cls(
            # Not HOST, which some shells set to the machine's name.
            host=given("LISTEN_HOST", "127.0.0.1"),
            port=_port(given("PORT", 28481)),
            benchmark_dir=Path(given("BENCHMARK_DIR", WEBSITE / "runs")).expanduser().absolute(),
            data_dir=Path(given("DATA_DIR", _DATA_DIR)).expanduser().absolute(),
            public_url=public_url,
            repository_url=_url("REPOSITORY_URL", given("REPOSITORY_URL")).removesuffix(".git"),
            trusted_proxies=_networks(given("TRUSTED_PROXY")),
        )

    @property
    def is_https(self) -> bool:
        return self.public_url.startswith("https:")


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise InputError(f"PORT is a number up to 65535, not {text!r}")
    return int(text)


def _url(name: str, text: str) -> str:
    try:
        parts = urlsplit(text)
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname)
    except ValueError:
        is_web = False
    if text and (not is_web or any(mark in text for mark in "@?# ")):
        raise InputError(f"{name} is a plain address such as https://example.org")
    return text.rstrip("/")


def _networks(text: str) -> tuple[Network, ...]:
    try:
        return tuple(ipaddress.ip_network(each, False) for each in text.replace(",", " ").split())
    except ValueError as error:
        raise InputError(f"TRUSTED_PROXY: {error}") from None
