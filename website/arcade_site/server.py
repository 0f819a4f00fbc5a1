"""Gunicorn, as both the image and `website/run` start it."""

import socket

import click
from flask import Flask
from gunicorn.app.base import BaseApplication  # type: ignore[import-untyped]

from .app import create_app
from .settings import InputError, Settings


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, listener: socket.socket) -> None:
        self._app, self._descriptor = app, listener.detach()
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._descriptor}",
            "worker_class": "gthread",
            "threads": 8,
            "graceful_timeout": 5,
            "loglevel": "warning",
            # It would be made in the home folder, which the image cannot write to.
            "control_socket_disable": True,
            # Gunicorn trusts loopback by default. Here only TRUSTED_PROXY decides.
            "forwarded_allow_ips": "",
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def serve(settings: Settings) -> None:
    app = create_app(settings)
    try:
        listener = socket.create_server((settings.host, settings.port))
    except OSError as error:
        place = f"{settings.host}:{settings.port}"
        raise InputError(f"cannot listen on {place} ({error.strerror}): set PORT") from None
    click.echo(f"Serving on http://{settings.host}:{listener.getsockname()[1]}")
    if settings.public_url and not settings.trusted_proxies:
        warning = "TRUSTED_PROXY is not set, so visitors behind a proxy share one hourly limit"
        click.echo(f"Warning: {warning}", err=True)
    _Gunicorn(app, listener).run()
