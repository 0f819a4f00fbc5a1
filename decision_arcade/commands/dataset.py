"""`arcade dataset`: writes oracle-labelled decisions as JSONL."""

import json
import os
from argparse import ArgumentParser, Namespace
from itertools import islice

from decision_arcade.commands import Exit, arguments, output, progress
from decision_arcade.errors import InputError
from decision_arcade.players import specs
from decision_arcade.runner.exams.compare import require_available
from decision_arcade.runner.watcher import Stop
from decision_arcade.training import dataset, tracks

DEFAULT_ROWS = 10_000
TRACKS_HELP = "ID, ID,ID or all; each may be ID:CONTROL, and end in =SHARE for more or less of it"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--game", action=arguments.Repeatable, default="2048", help=f"{TRACKS_HELP} (default: 2048)"
    )
    arguments.add_control(parser)
    parser.add_argument(
        "--rows",
        type=arguments.whole_number(1, 10**9),
        default=DEFAULT_ROWS,
        metavar="N",
        help=f"default: {DEFAULT_ROWS:,}",
    )
    parser.add_argument(
        "--players",
        nargs="+",
        action=arguments.Repeatable,
        default=[],
        metavar="P",
        help="whose games give the positions (default: a mix of weak, middling and strong play)",
    )
    parser.add_argument(
        "--out",
        dest="json",  # By that name, standard output is kept clear of what a user's code prints.
        type=arguments.output_path,
        default=arguments.STANDARD_OUTPUT,
        metavar="FILE",
        help="default: standard output",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    arguments.add_seed(parser, "which games are played")
    arguments.add_minutes(parser)
    arguments.add_plain(parser)


def run(args: Namespace) -> int:
    out, stop, written = args.json, Stop(args.minutes), 0
    to_file = out != arguments.STANDARD_OUTPUT
    if to_file and os.path.isfile(out) and os.path.getsize(out) and not args.overwrite:
        raise InputError(f"{out} exists: name another file, or add --overwrite")
    chosen = tracks.parse(args.game, args.control)
    players = specs.players(args.players, output.note)
    for track in chosen:
        require_available(players, [player.unavailable(track.game) for player in players])
    for player in players:
        player.load()
    # A live display would be torn by rows on the same terminal.
    with output.writing(out) as file, progress.display(args.plain or file.isatty()) as watcher:
        watcher.stage("rows", args.rows)
        with stop.on_interrupt():
            for row in islice(dataset.rows(chosen, players, args.seed, stop), args.rows):
                file.write(json.dumps(row) + "\n")
                written += 1
                watcher.advanced()
    short = "" if written == args.rows else f" of {args.rows:,}"
    output.note(f"wrote {written:,}{short} rows" + (f" to {out}" if to_file else ""))
    if stop.requested:
        return Exit.INTERRUPTED
    return Exit.FAILED if short else Exit.DONE
