"""`arcade models`: each player, ready or why not and what to do."""

from argparse import ArgumentParser, Namespace

from decision_arcade.commands import Exit, arguments, output
from decision_arcade.game import Json
from decision_arcade.players import specs
from decision_arcade.players.facts import facts_of

_YOUR_OWN = (
    "Your own: FAMILY:FOLDER or FAMILY:owner/name (laya, jev, gliner, bev, dm, nli, lm), "
    "http://HOST:PORT, chat:URL#model, py:FILE.py:NAME"
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("players", nargs="*", metavar="PLAYER", help="default: the whole roster")
    arguments.add_json(parser)
    arguments.add_plain(parser)


def run(args: Namespace) -> int:
    listed = facts_of(specs.players(args.players, output.note) or specs.everyone())
    console = output.report_console(args.json, plain=args.plain)
    headings = ["player", "size", "licence", "text goes", "status"]
    console.print(output.table(None, headings, map(_row, listed), left=len(headings)))
    # Below the table and unwrapped, so that a command can be copied whole.
    fixes = [f"{each['label']}: {each['reason']}" for each in listed if each["reason"]]
    for line in [*fixes, *([] if args.players else [_YOUR_OWN])]:
        console.print(f"\n{output.printable(line)}", soft_wrap=True)
    output.write_json(args.json, {"models": listed})
    return Exit.DONE


def _row(facts: Json) -> list[str]:
    if not facts["available"]:
        status = "not ready: see below"
    else:
        status = "ready; downloads on first use" if facts["needs_download"] else "ready"
    return [
        facts["label"],
        facts["size"] or ("baseline" if facts["baseline"] else output.MISSING),
        facts["licence"] or output.MISSING,
        "off this machine" if facts["text_leaves_machine"] else "nowhere",
        ", ".join([status, *facts["badges"]]),
    ]
