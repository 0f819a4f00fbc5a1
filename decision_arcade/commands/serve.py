"""`arcade serve`: the web app."""

import signal
import time
from argparse import ArgumentParser, Namespace

from decision_arcade import catalog, settings
from decision_arcade.commands import arguments
from decision_arcade.players import specs
from decision_arcade.runner import speed
from decision_arcade.settings import TOKEN_SETTING
from decision_arcade.store import database, traces
from decision_arcade.web import app

DEFAULT_PORT = 8048


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_address(parser, DEFAULT_PORT)
    arguments.add_players(
        parser, None, "all that a request may name (default: the baselines and the roster)"
    )
    arguments.add_shortcuts(parser)


def run(args: Namespace) -> int:
    players = specs.players(args.players) if args.players else specs.everyone()
    speed.restrict(players, arguments.shortcuts(args))
    token = settings.text(TOKEN_SETTING)
    # A faulty plug-in or setting is refused now, not in the middle of a game.
    catalog.games()
    traces.retention()
    with (
        database.opened() as store,
        app.running(store, players, args.host, args.port, token) as url,
    ):
        # `kill` and `docker stop` end arenas as cleanly as Ctrl+C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        address = f"{url}/?token=<{TOKEN_SETTING}>" if token else url
        print(f"Decision Arcade is at {address} (Ctrl+C stops it)", flush=True)
        while True:
            time.sleep(3600)
