"""The Flask application."""

import secrets
import shlex
import sqlite3
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, Response, abort, render_template, request, send_from_directory
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError

from . import explorer, formats, suggest, tables
from .library import Library
from .settings import WEBSITE, InputError, Settings
from .suggestions import Queue

_ARCADE_STATIC = WEBSITE.parent / "static"
SHARED_FILES = ("style.css", "icon.svg", "vendor/font/space-grotesk.woff2", "vendor/font/LICENSE")
"""The arcade's own look, served from its `static/`."""

_PROXY_MAX_BYTES = 2**20
"""`client_max_body_size` in nginx.conf."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(settings: Settings) -> Flask:
    if not settings.benchmark_dir.is_dir():
        raise InputError(f"BENCHMARK_DIR names {settings.benchmark_dir}, which is not a folder")
    queue = Queue(settings.data_dir)
    try:
        settings.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        queue.prepare()
        key = _secret_key(settings.data_dir / "secret.key")
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"cannot use DATA_DIR ({settings.data_dir}): {error}") from None
    library = Library(settings.benchmark_dir)
    library.shelf()  # So that no visitor waits for the first reading.

    app = Flask(__name__)
    public_host = urlsplit(settings.public_url).hostname
    app.config.update(
        SECRET_KEY=key,
        MAX_CONTENT_LENGTH=suggest.MAX_REQUEST_BYTES,
        TRUSTED_HOSTS=["localhost", "127.0.0.1", *filter(None, [public_host])],
        SESSION_COOKIE_NAME="__Host-arcade-site" if settings.is_https else "arcade-site",
        SESSION_COOKIE_SECURE=settings.is_https,
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_TIME_LIMIT=None,
    )
    _set_up_templates(app, settings)
    app.register_blueprint(explorer.blueprint(library))
    app.register_blueprint(suggest.blueprint(queue, key, settings.trusted_proxies))
    for name in ("method", "contribute"):
        app.add_url_rule(f"/{name}", name, partial(render_template, f"{name}.html"))
    app.add_url_rule("/arcade/<path:name>", view_func=_shared_file)
    app.register_error_handler(HTTPException, _error_page)
    app.after_request(_add_headers)

    @app.get("/healthz")
    def health() -> tuple[dict[str, str], int]:
        try:
            queue.find("")
        except sqlite3.Error:
            return {"status": "the queue cannot be read"}, 503
        return {"status": "ok"}, 200

    return app


def _secret_key(file: Path) -> bytes:
    """Kept, so that open forms and the hourly limit outlive a restart."""
    file.touch(0o600)
    if not file.stat().st_size:
        file.write_bytes(secrets.token_bytes(32))
    return file.read_bytes()


def _set_up_templates(app: Flask, settings: Settings) -> None:
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters["shell_path"] = lambda name: shlex.quote(f"./{name}")
    app.jinja_env.globals.update(
        settings=settings,
        formats=formats,
        shows=tables.shows,
        value_of=tables.value_of,
        here=_here,
        run_url=lambda run: f"/benchmarks/{quote(run.name, safe='')}",
    )
    for name in app.jinja_env.list_templates():
        app.jinja_env.get_template(name)  # Compiled before the first visitor comes.


def _here(**changes: str) -> str:
    """This page, with some of its query changed. Empty values are left out."""
    query = {name: value for name, value in (request.args.to_dict() | changes).items() if value}
    return f"{quote(request.path)}?{urlencode(query)}".removesuffix("?")


def _shared_file(name: str) -> Response:
    return send_from_directory(_ARCADE_STATIC, name) if name in SHARED_FILES else abort(404)


def _error_page(error: HTTPException) -> Response:
    if isinstance(error, SecurityError):
        text = "This site does not answer under that name. PUBLIC_URL sets its domain.\n"
        return Response(text, 400, mimetype="text/plain")
    length = request.content_length or 0
    if isinstance(error, RequestEntityTooLarge) and length <= _PROXY_MAX_BYTES:
        # Closing on a proxy that is still sending would turn this page into its 502.
        request.input_stream.read(length)
    return Response(render_template("error.html", error=error), error.code, error.get_headers())


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    is_private = request.path.startswith("/suggest")
    response.headers.setdefault("Cache-Control", "private, no-cache" if is_private else "no-cache")
    return response
