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
    else:
        _VIEWS[document["kind"]](console, document)
