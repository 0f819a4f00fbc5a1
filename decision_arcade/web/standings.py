"""The routes of figures over all runs: leaderboards and the ladder."""

from decision_arcade import catalog
from decision_arcade.game import Json
from decision_arcade.runner import all_time, ladder
from decision_arcade.store.database import Store
from decision_arcade.web.forms import ConditionsForm, Name
from decision_arcade.web.messages import Request, Routes


class _Ladder(ConditionsForm):
    game: Name = "all"


class _Meetings(ConditionsForm):
    a: Name
    b: Name


def add_routes(routes: Routes, store: Store) -> None:
    def results(request: Request, game_id: str) -> Json:
        conditions = request.filters(ConditionsForm).conditions(catalog.game(game_id))
        return all_time.leaderboard(store, conditions)

    def ratings(request: Request) -> Json:
        query = request.filters(_Ladder)
        return ladder.standing(store, [*map(query.conditions, catalog.select(query.game))])

    def meetings(request: Request, game_id: str) -> list[Json]:
        query = request.filters(_Meetings)
        return all_time.meetings(store, query.conditions(catalog.game(game_id)), query.a, query.b)

    routes.get("/api/ladder", ratings)
    routes.get("/api/<game>/results", results)
    routes.get("/api/<game>/meetings", meetings)
