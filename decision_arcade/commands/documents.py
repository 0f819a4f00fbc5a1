"""Prints a saved run of any kind."""

from rich.console import Console

from decision_arcade.commands import exam_views, ladder, leaderboards
from decision_arcade.game import Json

_VIEWS = {
    "benchmark": leaderboards.show,
    "exam": exam_views.show,
    "compare": exam_views.show,
    "ladder": ladder.show,
}


def show(console: Console, document: Json) -> None:
    if document["kind"] != "benchmark" and not document.keys() & {"results", "verdict", "ratings"}:
        console.print(f"Run {document['run_id']} is {document['status']}, and has no report.")
    elif cause := document.get("no_figures"):
        console.print(f"Run {document['run_id']} needs its plug-in in ARCADE_PLUGINS: {cause}")
    else:
        _VIEWS[document["kind"]](console, document)
