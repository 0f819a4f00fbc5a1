"""The pages and their files."""

from http import HTTPStatus
from pathlib import Path, PurePosixPath
from urllib.parse import urlencode

from decision_arcade import catalog, toplevel
from decision_arcade.errors import NotFoundError
from decision_arcade.game import AnyGame
from decision_arcade.web.messages import Request, Response, Routes

_FIRST_GAME = "2048"
_STATIC = toplevel.ROOT / "static"
_RENDERERS = "games"
# Not `mimetypes`: it asks the system, and some call JavaScript plain text, which browsers refuse.
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".woff2": "font/woff2",
}


def add_routes(routes: Routes) -> None:
    """These come last, as `/<game>` fits any path of one part."""
    routes.get("/", lambda _: Response.redirect(f"/{_FIRST_GAME}"))
    routes.get("/favicon.ico", lambda _: Response(status=HTTPStatus.NO_CONTENT))
    routes.get("/static/<name...>", _static_file)
    for path in ("/benchmarks", "/ladder", "/traces", "/replay/<episode>"):
        routes.get(path, _shell)
    for path in ("/<game>", "/<game>/play"):
        routes.get(path, _game_page)


def renderer_url(game: AnyGame) -> str | None:
    name = f"{_RENDERERS}/{game.id}.js"
    return f"/static/{name}" if _find(name) else None


def _shell(request: Request, *_: str) -> Response:
    return _static_file(request, "index.html")


def _game_page(request: Request, game_id: str) -> Response:
    spelling = catalog.game(game_id).id
    if spelling != game_id:
        path = "/".join(["", spelling, *request.path.split("/")[2:]])
        return Response.redirect(f"{path}?{urlencode(request.query)}".removesuffix("?"))
    return _shell(request)


def _static_file(request: Request, name: str) -> Response:
    file = _find(name)
    if file is None:
        raise NotFoundError(f"no file {name!r}")
    stat = file.stat()
    headers = {"ETag": f'"{stat.st_mtime_ns:x}-{stat.st_size:x}"', "Cache-Control": "no-cache"}
    content = Response(file.read_bytes(), _TYPES[file.suffix], headers=headers)
    unchanged = request.headers.get("if-none-match") == headers["ETag"]
    return content._replace(status=HTTPStatus.NOT_MODIFIED) if unchanged else content


def _find(name: str) -> Path | None:
    """A file under `static/`, or under `games/` in a plug-in folder."""
    path = PurePosixPath(name)
    escapes = path.is_absolute() or any(part.startswith(".") for part in path.parts)
    if escapes or path.suffix not in _TYPES or "\\" in name or ":" in name:
        return None
    roots = (_STATIC, *(catalog.plugin_folders() if path.parts[0] == _RENDERERS else ()))
    try:
        return next((root / path for root in roots if (root / path).is_file()), None)
    except OSError:
        return None
