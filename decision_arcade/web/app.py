"""The web app: every route, on one store and one set of players."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from decision_arcade.players.base import AnyPlayer
from decision_arcade.store.database import Store
from decision_arcade.web import pages, standings, traces
from decision_arcade.web.http import Server
from decision_arcade.web.lobby import Lobby
from decision_arcade.web.messages import Routes
from decision_arcade.web.play import Play
from decision_arcade.web.replays import Replays
from decision_arcade.web.runs import Runs


@contextmanager
def running(
    store: Store,
    players: Iterable[AnyPlayer],
    host: str = "127.0.0.1",
    port: int = 0,
    token: str | None = None,
) -> Iterator[str]:
    """Serves until the block ends, and yields the URL. Port 0 picks a free one."""
    lobby, routes = Lobby(players), Routes()
    play, runs = Play(store, lobby), Runs(store, lobby)
    play.add_routes(routes)
    traces.add_routes(routes, store)
    runs.add_routes(routes)
    Replays(store).add_routes(routes)
    standings.add_routes(routes, store)
    pages.add_routes(routes)
    with (
        closing(play.games),
        closing(runs),
        Server(routes, host, port, token).in_background() as url,
    ):
        yield url
