"""`arcade ladder`: ratings on the Elo scale, playing only what is missing."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from rich.console import Console

from decision_arcade import catalog
from decision_arcade.commands import Exit, arguments, output, running
from decision_arcade.commands.progress import display
from decision_arcade.commands.ranked_tables import (
    Column,
    estimate_text,
    print_notes,
    print_table,
    ranking_notes,
    record,
)
from decision_arcade.game import Json
from decision_arcade.players import specs
from decision_arcade.runner import speed
from decision_arcade.runner.climb import climb
from decision_arcade.runner.ladder import SETTLED_SEEDS
from decision_arcade.runner.plan import DEFAULT_GAMES, MAX_GAMES
from decision_arcade.runner.watcher import Stop
from decision_arcade.store.database import opened


def _rating(row: Json) -> str:
    pinned = row["elo_ci"] and row["elo_ci"][0] == row["elo_ci"][1]
    text = estimate_text(row["elo"], row["elo_ci"], 0)
    return text + (" ?" if row["provisional"] and row["elo"] is not None and not pinned else "  ")


_COLUMNS: list[Column] = [
    ("rating", _rating),
    ("W-D-L", record),
    ("seeds", lambda row: output.number(row.get("seeds"), 0)),
    ("games rated", lambda row: output.number(row.get("games"), 0)),
    ("stability", lambda row: output.number(row["stability"], 3)),
]
_LEGEND = (
    "Brackets are 95% intervals, and random is pinned at 1,500. Players marked = share a rank. "
    f"A rating marked ? is provisional: it rests on fewer than {SETTLED_SEEDS} seeds."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--game",
        action=arguments.Repeatable,
        default="2048",
        metavar="ID,ID|all",
        help="default: 2048",
    )
    arguments.add_players(
        parser,
        ["baselines"],
        "who plays its missing games; all saved players are rated (default: baselines)",
    )
    parser.add_argument(
        "--games",
        type=arguments.whole_number(1, MAX_GAMES),
        default=DEFAULT_GAMES,
        metavar="N",
        help=f"seeds of each game, from 0 (default: {DEFAULT_GAMES})",
    )
    arguments.add_control(parser)
    arguments.add_max_plies(parser, "the cap on two-seat games; each cap has a ladder of its own")
    arguments.add_shortcuts(parser)
    arguments.add_minutes(parser)
    running.add_exports(parser)
    arguments.add_plain(parser)


def show(console: Console, document: Json) -> None:
    for about in document.get("games", ()):
        game = about["game"]
        rows, skipped, errors = (
            [row for row in document[part] if row["game"] == game]
            for part in ("ratings", "skipped", "errors")
        )
        print_table(console, f"{game}: {about['control']}", rows, _COLUMNS)
        notes = list(ranking_notes(rows))
        if about["no_overall"]:
            notes.append(f"Left out of the overall rating: {about['no_overall']}")
        notes += [f"{skip['player']} was skipped: {skip['reason']}" for skip in skipped]
        causes = Counter(each["error"] for each in errors)
        notes += [f"Unscored ({count:,}): {cause}" for cause, count in causes.most_common(5)]
        print_notes(console, notes)
    if len(games := document.get("overall_games", ())) > 1:
        overall = document["overall"]
        print_table(console, f"Overall: mean rating over {', '.join(games)}", overall, _COLUMNS)
        print_notes(console, ranking_notes(overall, " of each game"))
    if "ratings" in document:
        console.print(f"\n{_LEGEND}", style="dim")
        console.print(f"Games played: {document['played']:,}. Reused: {document['reused']:,}.")


def run(args: Namespace) -> int:
    running.check(args)
    games, players = catalog.select(args.game), specs.players(args.players, output.note)
    speed.restrict(players, arguments.shortcuts(args))
    with opened() as store, display(args.plain) as watcher:
        document = climb(
            store,
            games,
            players,
            count=args.games,
            control=args.control,
            max_plies=args.max_plies,
            watcher=watcher,
            stop=Stop(args.minutes),
        )
    try:
        running.export(args, document)
    finally:
        show(output.report_console(args.json, args.csv, plain=args.plain), document)
    output.note(f"saved: arcade runs show {document['run_id']}")
    return Exit.of(document["status"])
