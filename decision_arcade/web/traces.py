"""The routes of the traces page."""

from typing import Annotated

from pydantic import Field

from decision_arcade.game import Json
from decision_arcade.store import trace_search, traces
from decision_arcade.store.database import Store
from decision_arcade.web.forms import Index, Name
from decision_arcade.web.messages import Form, Request, Routes

MAX_PAGE = 1000


class _Query(Form):
    game: Name = ""
    model: Name = ""
    run_id: Name = ""
    game_id: Name = ""
    q: Name = ""
    errors: bool = False
    blunders: bool = False
    before: Index | None = None
    after: Index | None = None
    limit: Annotated[int, Field(ge=1, le=MAX_PAGE)] = 50


def add_routes(routes: Routes, store: Store) -> None:
    def page(request: Request) -> list[Json]:
        query = request.filters(_Query)
        wanted = trace_search.Filter(**query.model_dump(exclude={"limit"}, exclude_none=True))
        found = trace_search.find(store, wanted, query.limit)
        for trace in found:
            link = f"/replay/{trace['game_id']}?step={trace['step']}"
            trace["replay"] = link if trace.pop("replayable") else None
        return found

    def summary(request: Request) -> Json:
        return {**trace_search.summary(store), "retention": traces.retention()}

    routes.get("/api/traces", page)
    routes.get("/api/traces/summary", summary)
