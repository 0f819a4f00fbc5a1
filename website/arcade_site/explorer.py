"""The benchmark explorer. Every filter, tab and order is in the URL."""

import io
from collections.abc import Callable, Iterable
from typing import Any

from flask import Blueprint, Response, abort, render_template, request, send_file

from .boards import boards, rows_of
from .library import OVERALL, Library, Run
from .spreadsheet import results_csv
from .tables import Line, Table, by_field, matrix, ordered

_FILTERS: dict[str, Callable[[Run], Iterable[str]]] = {
    "player": lambda run: run.players,
    "suite": lambda run: filter(None, [run.suite]),
    "control": lambda run: run.controls,
    "kind": lambda run: [run.kind],
    "status": lambda run: [run.status],
}
_RUN_ORDERS = ("name", "kind", "suite", "status", "created")
# Until `all=1` asks for everything.
_SHOWN = {"runs": 500, "boards": 3, "lines": 25}


def blueprint(library: Library) -> Blueprint:
    pages = Blueprint("explorer", __name__)

    def find(name: str) -> Run:
        return library.shelf().runs.get(name) or abort(404, "No published run has this name.")

    @pages.get("/")
    def home() -> str:
        found = boards(library.shelf().runs.values(), OVERALL)
        return render_template("home.html", board=found[0] if found else None)

    @pages.get("/benchmarks")
    def listing() -> str:
        shelf = library.shelf()
        everything = list(shelf.runs.values())
        game = request.args.get("game", OVERALL)
        runs = [run for run in everything if game in run.conditions and _passes_filters(run)]
        return render_template(
            "benchmarks.html",
            problems=shelf.problems,
            published=len(everything),
            choices={
                name: sorted({value for run in everything for value in values(run)})
                for name, values in _FILTERS.items()
            },
            tabs=_tabs(everything),
            game=game,
            boards=boards(runs, game, request.args.get("player", "")),
            runs=ordered(runs, request.args.get("order", ""), _by_run_field),
            shown=dict.fromkeys(_SHOWN) if request.args.get("all") else _SHOWN,
        )

    @pages.get("/benchmarks/<name>")
    def one_run(name: str) -> str:
        run = find(name)
        export, game = run.export, request.args.get("game", OVERALL)
        if game not in run.conditions:
            abort(404, "This run did not play that game.")
        if not export.overall and len(run.games) == 1 and run.rows:
            (game,) = run.games
        about = run.games.get(game)
        rows = list(export.sides) or rows_of(run, game)
        lines = ordered([Line(row) for row in rows], request.args.get("sort", ""), by_field)
        meetings = [*(about.matrix if about else ())]
        meetings += (each for each in export.matches if each.game == game)
        return render_template(
            "run.html",
            run=run,
            export=export,
            game=game,
            about=about,
            tabs=_tabs([run]),
            rows=rows,
            table=Table(lines, [row for row in export.references if row.game == game], about),
            matrix=matrix(rows, meetings),
            has_records=bool(meetings),
            played={(row.player, row.game): row for row in run.rows},
            skipped={(skip.player, skip.game): skip.reason for skip in run.skipped},
        )

    @pages.get("/benchmarks/<name>/run.json")
    def as_json(name: str) -> Response:
        return send_file(find(name).file, "application/json", as_attachment=True)

    @pages.get("/benchmarks/<name>/results.csv")
    def as_csv(name: str) -> Response:
        file = io.BytesIO(results_csv(find(name)).encode())
        return send_file(file, "text/csv", as_attachment=True, download_name=f"{name}.csv")

    return pages


def _passes_filters(run: Run) -> bool:
    wanted = {name: value for name in _FILTERS if (value := request.args.get(name))}
    return all(value in _FILTERS[name](run) for name, value in wanted.items()) and all(
        word in run.words for word in request.args.get("q", "").casefold().split()
    )


def _by_run_field(run: Run, key: str) -> Any:
    return getattr(run, key) if key in _RUN_ORDERS else None


def _tabs(runs: Iterable[Run]) -> dict[str, str]:
    """Each game's title. Exams and ladders record only its id."""
    widest_first = sorted(runs, key=lambda run: -len(run.games))
    games = [game for run in widest_first for game in run.games.values()]
    ids = {game.game: game.game for game in games}
    return {OVERALL: "Overall"} | ids | {game.game: game.title for game in games if game.title}
