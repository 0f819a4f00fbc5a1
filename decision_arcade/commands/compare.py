"""`arcade compare A B`: is A better than B?"""

from argparse import ArgumentParser, Namespace

from decision_arcade import catalog
from decision_arcade.commands import Exit, arguments
from decision_arcade.commands.exam import DEFAULT_GAME, add_shared_arguments, deliver
from decision_arcade.commands.exam_progress import display
from decision_arcade.errors import InputError
from decision_arcade.game import Json
from decision_arcade.measure.sequential import REQUIREMENTS
from decision_arcade.players import specs
from decision_arcade.players.roster import roster
from decision_arcade.runner import speed
from decision_arcade.runner.exams import saved_runs
from decision_arcade.runner.exams.compare import compare
from decision_arcade.runner.exams.file_suite import FileSuite
from decision_arcade.runner.exams.suites import game_suite
from decision_arcade.runner.exams.verdict import MAX_DECISIONS, Terms
from decision_arcade.runner.exams.whole_games import compare_by_points
from decision_arcade.runner.watcher import Stop
from decision_arcade.store.database import opened


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a player, or a saved run as RUN or RUN:LABEL")
    parser.add_argument("b", metavar="B", help="what A is measured against")
    parser.add_argument(
        "--by",
        type=str.lower,
        choices=("skill", "points"),
        help="single decisions (the default), or whole games",
    )
    parser.add_argument(
        "--margin",
        type=arguments.positive_number,
        default=Terms.margin,
        help=f"a difference too small to matter (default: {Terms.margin:g})",
    )
    parser.add_argument(
        "--max-decisions",
        type=arguments.whole_number(2, MAX_DECISIONS),
        default=Terms.max_decisions,
        metavar="N",
        help=f"of both players together (default: {Terms.max_decisions:,})",
    )
    parser.add_argument(
        "--require",
        type=str.lower,
        choices=REQUIREMENTS,
        help="exit with 3 unless A is shown to be",
    )
    add_shared_arguments(parser, "ID")


def _of_runs(args: Namespace, terms: Terms) -> Json:
    if args.file is not None or args.no_save:
        raise InputError("a comparison of saved runs takes neither --file nor --no-save")
    game = None if args.game is None else catalog.game(args.game).id
    with opened() as store:
        a, b = (saved_runs.find(store, text) for text in (args.a, args.b))
        measure = saved_runs.MEASURES[a.run.kind]
        if args.by not in (None, measure):
            raise InputError(f"saved {a.run.kind}s are compared by {measure}, not by {args.by}")
        with display(args.plain) as watcher:
            stop = Stop(args.minutes)
            return saved_runs.compare_saved(
                store, a, b, terms, game=game, watcher=watcher, stop=stop
            )


def _of_players(args: Namespace, terms: Terms) -> Json:
    a, b = specs.player(args.a), specs.player(args.b)
    if a.label.casefold() == b.label.casefold():
        a, b = specs.player(args.a, "A"), specs.player(args.b, "B")
    speed.restrict((a, b), arguments.shortcuts(args))
    if args.file is not None and args.by == "points":
        raise InputError("--by points plays whole games, and a file has none: leave one out")
    game = catalog.game(DEFAULT_GAME if args.game is None else args.game)
    suite = None
    if args.by != "points":
        suite = game_suite(game, args.control) if args.file is None else FileSuite(args.file)
    with opened(not args.no_save) as store, display(args.plain, (a, b)) as watcher:
        shared = {"seed": args.seed, "watcher": watcher, "stop": Stop(args.minutes)}
        if suite:
            return compare(store, suite, a, b, terms, **shared)
        return compare_by_points(store, game, a, b, terms, control=args.control, **shared)


def run(args: Namespace) -> int:
    arguments.protect_labelled_file(args.file, args.json)
    terms = Terms(args.margin, args.max_decisions, args.require)
    saved = [
        saved_runs.names_a_run(text) and text.lower() not in roster().models
        for text in (args.a, args.b)
    ]
    if saved[0] != saved[1]:
        raise InputError("compare two players or two saved runs, not one of each")
    report = (_of_runs if saved[0] else _of_players)(args, terms)
    code = deliver(args, report)
    unmet = report["gate"] and not report["gate"]["met"]
    return Exit.GATE_NOT_MET if unmet and report["status"] in ("complete", "partial") else code
