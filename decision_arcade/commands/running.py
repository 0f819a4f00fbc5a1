"""What `benchmark` and `runs` share: the flags for how to play, and handing over a report."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress

from decision_arcade.commands import Exit, arguments, leaderboards, output
from decision_arcade.commands.progress import display
from decision_arcade.errors import ArcadeError, InputError
from decision_arcade.game import Json
from decision_arcade.players.base import AnyPlayer
from decision_arcade.runner import benchmark, exports, report
from decision_arcade.runner.watcher import Stop
from decision_arcade.runner.workers import Mapper, in_this_process, processes
from decision_arcade.store.database import Store
from decision_arcade.store.runs import Run

MAX_JOBS = 256


def add_exports(parser: ArgumentParser) -> None:
    arguments.add_json(parser)
    parser.add_argument("--csv", type=arguments.output_path, metavar="FILE", help="write CSV")


def add_arguments(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    jobs = arguments.whole_number(1, MAX_JOBS)
    where.add_argument("--jobs", type=jobs, default=1, metavar="N", help="play in N processes")
    where.add_argument("--ray", metavar="ADDRESS", help="play on a Ray cluster")
    parser.add_argument("--fail-fast", action="store_true", help="stop at a player's first error")
    arguments.add_shortcuts(parser)
    arguments.add_minutes(parser)
    arguments.add_plain(parser)
    add_exports(parser)


def check(args: Namespace) -> None:
    if args.json and args.csv and os.path.abspath(args.json) == os.path.abspath(args.csv):
        raise InputError(f"--json and --csv cannot both write to {args.json}")


def workers(args: Namespace) -> AbstractContextManager[Mapper]:
    if args.ray:
        from decision_arcade.runner.cluster import cluster

        return cluster(args.ray)
    return processes(args.jobs) if args.jobs > 1 else nullcontext(in_this_process)


def execute(
    args: Namespace, store: Store, run: Run, players: Sequence[AnyPlayer], mapper: Mapper
) -> Json:
    with display(args.plain, args.jobs) as watcher:
        stop = Stop(args.minutes)
        how = {"watcher": watcher, "stop": stop, "fail_fast": args.fail_fast, "mapper": mapper}
        try:
            return benchmark.execute(store, run, players, **how)
        except Exception:
            # Under --no-save the exports are all that will be left of the finished episodes.
            if args.json or args.csv:
                with suppress(ArcadeError):
                    export(args, report.document(store, run))
            raise


def export(args: Namespace, document: Json) -> None:
    output.write_json(args.json, document)
    if args.csv:
        output.write_text(args.csv, exports.csv_text(document))


def deliver(args: Namespace, document: Json, saved: bool) -> Exit:
    """Prints and exports a benchmark that has just ended."""
    console = output.report_console(args.json, args.csv, plain=args.plain)
    try:
        export(args, document)
    finally:
        leaderboards.show(console, document)
    if saved:
        verb = "show" if document["status"] in ("complete", "empty") else "resume"
        output.note(f"saved: arcade runs {verb} {document['run_id']}")
    return Exit.of(document["status"])
