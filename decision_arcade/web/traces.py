"""The routes of the traces page."""

from typing import Annotated

from pydantic import Field

from decision_arcade.game import Json
from decision_arcade.store import trace_search, traces
from decision_arcade.store.database import Store
from decision_arcade.web.messages import Form, Request, Routes

MAX_PAGE = 1000


class _Query(trace_search.Filter, Form):
    limit: Annotated[int, Field(ge=1, le=MAX_PAGE)] = 50


def add_routes(routes: Routes, store: Store) -> None:
    def page(request: Request) -> list[Json]:
        query = request.filters(_Query)
        found = trace_search.find(store, query, query.limit)
        for trace in found:
            link = f"/replay/{trace['game_id']}?step={trace['step']}"
            trace["replay"] = link if trace.pop("replayable") else None
        return found

    def summary(request: Request) -> Json:
        return {**trace_search.summary(store), "retention": traces.retention()}

    routes.get("/api/traces", page)
    routes.get("/api/traces/summary", summary)
