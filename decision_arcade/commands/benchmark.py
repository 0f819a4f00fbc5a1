"""`arcade benchmark`: whole games, and their leaderboards."""

import sys
from argparse import ArgumentParser, Namespace

from decision_arcade import catalog
from decision_arcade.commands import Exit, arguments, output, running
from decision_arcade.commands.arguments import Repeatable, whole_number
from decision_arcade.episode import WAITING_CLOCK, parse_clock
from decision_arcade.errors import InputError
from decision_arcade.game import DEFAULT_CONTROL, Json
from decision_arcade.players import specs
from decision_arcade.players.base import AnyPlayer
from decision_arcade.runner import benchmark, speed
from decision_arcade.runner.plan import DEFAULT_GAMES, FORMATS, MAX_GAMES, Plan, make_plan
from decision_arcade.store.database import opened

_QUICK = {"game": "dino,flappy", "games": 3}
_DEFAULTS = {
    "game": "all",
    "games": DEFAULT_GAMES,
    "seed": 0,
    "control": DEFAULT_CONTROL,
    "format": FORMATS[0],
    "rounds": None,
    "max_plies": None,
    "clock": WAITING_CLOCK,
}
"""The flags that say what is played. A suite fixes them all."""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    many = whole_number(1, MAX_GAMES)
    add("--game", action=Repeatable, metavar="ID,ID|all", help="what to play (default: all)")
    arguments.add_players(parser, ["baselines"])
    add("--games", type=many, metavar="N", help=f"seeds of each game (default: {DEFAULT_GAMES})")
    arguments.add_seed(parser)
    arguments.add_control(parser)
    add("--format", type=str.lower, choices=FORMATS, help="how to rank (default: average)")
    add("--rounds", type=many, metavar="N", help="seeds for each pairing (default: --games)")
    arguments.add_max_plies(parser, "stop two-seat games after N moves")
    add("--clock", metavar="realtime|delay:N", help="Dino and Flappy move on during a decision")
    add("--suite", metavar="NAME|FILE", help="a frozen suite, in place of the flags above")
    add("--quick", action="store_true", help="Dino and Flappy baselines on 3 seeds")
    add("--list", action="store_true", help="show games, players and suites")
    add("--no-save", action="store_true", help="keep nothing of this run")
    add("--server", metavar="URL", help="play on a running arcade, with its loaded models")
    running.add_arguments(parser)
    parser.set_defaults(**dict.fromkeys(_DEFAULTS))


def _settle(args: Namespace) -> None:
    """Fills in the defaults, once it is clear that no flag would be ignored."""
    given = [name for name in _DEFAULTS if getattr(args, name) is not None]
    if args.suite and (clash := [*given, *(["quick"] if args.quick else [])]):
        raise InputError(f"--suite fixes what is played: leave out --{clash[0].replace('_', '-')}")
    for name, value in (_DEFAULTS | (_QUICK if args.quick else {})).items():
        if name not in given:
            setattr(args, name, value)
    args.clock = parse_clock(args.clock)
    running.check(args)


def _choices(args: Namespace) -> Json:
    """The keywords of `make_plan`, which a server takes too."""
    names = ("seed", "control", "format", "rounds", "max_plies", "clock")
    return {"count": args.games, **{name: getattr(args, name) for name in names}}


def _plan(args: Namespace, players: list[AnyPlayer]) -> Plan:
    if args.suite:
        from decision_arcade.runner import suites

        return suites.find(args.suite).plan(players)
    games = catalog.select(args.game)
    plan = make_plan(games, players, **_choices(args))
    two_seats = any(game.seats == 2 for game in games)
    if args.clock != WAITING_CLOCK and not any(game.tick_seconds for game in games):
        output.note("--clock has no effect: these games wait for every decision")
    if args.max_plies and not two_seats:
        output.note("--max-plies has no effect: it caps two-seat games only")
    if args.rounds and not two_seats and args.format == "average":
        output.note("--rounds has no effect, as no players are paired: --games sets the seeds")
    return plan


def run(args: Namespace) -> int:
    if args.list:
        from decision_arcade.commands.index import show_index

        show_index(args)
        return Exit.DONE
    if not args.words:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise InputError("say what to play, as in --quick or --game 2048 --players greedy")
        from decision_arcade.commands.guide import guide

        return guide()
    _settle(args)
    if args.server:
        from decision_arcade.commands.on_server import play_on_server

        return running.deliver(args, play_on_server(args, _choices(args)), saved=False)
    players = specs.players(args.players, output.note)
    speed.restrict(players, arguments.shortcuts(args))
    plan = _plan(args, players)
    with opened(save=not args.no_save) as store, running.workers(args) as mapper:
        started = benchmark.start(store, plan)
        document = running.execute(args, store, started, players, mapper)
    return running.deliver(args, document, saved=not args.no_save)
