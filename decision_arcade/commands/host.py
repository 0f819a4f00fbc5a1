"""`arcade host`: serves one player as `/v1/systemone`."""

import os
import signal
from argparse import ArgumentParser, Namespace

from decision_arcade import settings
from decision_arcade.commands import Exit, arguments
from decision_arcade.commands.progress import display
from decision_arcade.errors import BackendError
from decision_arcade.players import specs
from decision_arcade.players.wrap import as_model
from decision_arcade.runner import speed
from decision_arcade.settings import TOKEN_SETTING
from decision_arcade.web import systemone
from decision_arcade.web.http import Limits, Server

DEFAULT_PORT = 8010
_EXPECTED_DECISIONS = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("player", metavar="[LABEL=]SPEC", help="the player to serve")
    arguments.add_address(parser, DEFAULT_PORT)
    arguments.add_shortcuts(parser)


def run(args: Namespace) -> int:
    # dm's own environment may read the same .env, and must load the model, not call itself.
    os.environ.pop("DECISION_MASTER_URL", None)
    player = as_model(specs.player(args.player))
    speed.restrict([player], arguments.shortcuts(args))
    if reason := player.unavailable():
        raise BackendError(f"{player.label} is not ready: {reason}")
    routes, token = systemone.routes(player), settings.text(TOKEN_SETTING)
    with Server(routes, args.host, args.port, token, Limits(systemone.BODY_BYTES)) as server:
        player.load()
        with display() as watcher:
            speed.prepare([player], _EXPECTED_DECISIONS, watcher)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        print(f"{player.label} is at {server.url}/v1/systemone (Ctrl+C stops it)", flush=True)
        server.serve_forever()
    return Exit.DONE
