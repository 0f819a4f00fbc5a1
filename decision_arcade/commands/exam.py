"""`arcade exam`: grades single decisions against the oracle, or against a file's labels."""

from argparse import ArgumentParser, Namespace

from decision_arcade import catalog
from decision_arcade.commands import Exit, arguments, exam_views, output
from decision_arcade.commands.exam_progress import display
from decision_arcade.game import Json
from decision_arcade.players import specs
from decision_arcade.runner import speed
from decision_arcade.runner.exams import suites
from decision_arcade.runner.exams.exam import DEFAULT_POSITIONS, MAX_POSITIONS, exam
from decision_arcade.runner.exams.file_suite import FileSuite
from decision_arcade.runner.exams.positions import Suite
from decision_arcade.runner.exams.sitting import MAX_ORDERS
from decision_arcade.runner.watcher import Stop
from decision_arcade.store.database import opened

DEFAULT_GAME = "2048"


def add_shared_arguments(parser: ArgumentParser, games: str) -> None:
    """The flags that `compare` takes too."""
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--game", action=arguments.Repeatable, metavar=games, help=f"default: {DEFAULT_GAME}"
    )
    source.add_argument("--file", help="your own labelled decisions: JSONL, as Laya trains on")
    arguments.add_control(parser)
    arguments.add_seed(parser, "which sample of positions")
    arguments.add_shortcuts(parser)
    arguments.add_minutes(parser)
    arguments.add_json(parser)
    arguments.add_plain(parser)
    parser.add_argument("--no-save", action="store_true", help="keep no run and no traces")


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_players(parser, ["baselines"])
    parser.add_argument(
        "--positions",
        type=arguments.whole_number(1, MAX_POSITIONS),
        metavar="N",
        help=f"default: {DEFAULT_POSITIONS} of each game, or all of a file",
    )
    parser.add_argument(
        "--orders",
        type=arguments.whole_number(1, MAX_ORDERS),
        default=1,
        metavar="K",
        help="ask each position in K shuffles, and report stability (default: 1)",
    )
    add_shared_arguments(parser, "ID,ID|all")


def _suites(args: Namespace) -> list[Suite]:
    if args.file is not None:
        return [FileSuite(args.file)]
    games = catalog.select(DEFAULT_GAME if args.game is None else args.game)
    if len(games) > 1 and not all(map(suites.unavailable, games)):
        for game in filter(suites.unavailable, games):
            output.note(f"skipping {game.id}: {suites.unavailable(game)}")
        games = [game for game in games if not suites.unavailable(game)]
    return [suites.game_suite(game, args.control) for game in games]


def deliver(args: Namespace, report: Json) -> Exit:
    """Prints and exports a report, and gives the exit code that its status calls for."""
    console = output.report_console(args.json, plain=args.plain)
    try:
        output.write_json(args.json, report)
    finally:
        exam_views.show(console, report)
    if not args.no_save:
        console.print(f"Saved as run {report['run_id']} ({report['status']}).")
    return Exit.of(report["status"])


def run(args: Namespace) -> int:
    arguments.protect_labelled_file(args.file, args.json)
    chosen, players = _suites(args), specs.players(args.players, output.note)
    speed.restrict(players, arguments.shortcuts(args))
    with opened(not args.no_save) as store, display(args.plain, players) as watcher:
        report = exam(
            store,
            chosen,
            players,
            positions=args.positions,
            orders=args.orders,
            seed=args.seed,
            watcher=watcher,
            stop=Stop(args.minutes),
        )
    return deliver(args, report)
