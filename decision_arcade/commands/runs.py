"""`arcade runs`: list, show, export, resume and delete saved runs."""

import time
from argparse import ArgumentParser, Namespace

from decision_arcade.commands import Exit, arguments, output, running
from decision_arcade.commands.arguments import STANDARD_OUTPUT
from decision_arcade.commands.documents import show
from decision_arcade.runner import benchmark, report
from decision_arcade.store import runs
from decision_arcade.store.database import Store, opened


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(act=_list, json=None, plain=False)
    verbs = parser.add_subparsers(metavar="list|show|export|resume|delete")
    for act in (_list, _show, _export, _resume, _delete):
        verb = verbs.add_parser(act.__name__.lstrip("_"), help=act.__doc__)
        verb.set_defaults(act=act)
        if act is not _list:
            verb.add_argument("run", metavar="RUN", help="an id, the start of one, or `last`")
        if act is _resume:
            running.add_arguments(verb)
        elif act is _list:
            arguments.add_json(verb)
        elif act is not _delete:
            running.add_exports(verb)
        if act in (_list, _show):
            arguments.add_plain(verb)


def run(args: Namespace) -> int:
    if hasattr(args, "csv"):
        running.check(args)
    with opened() as store:
        return args.act(args, store) or Exit.DONE


def _names(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value or "")


def _list(args: Namespace, store: Store) -> None:
    """saved runs, newest first"""
    saved = runs.recent(store)
    output.write_json(args.json, [each.header() for each in saved])
    rows = [
        [
            each.id,
            time.strftime("%Y-%m-%d %H:%M", time.localtime(each.created)),
            each.kind,
            each.status,
            _names(each.params.get("games")),
            _names(each.params.get("players")),
        ]
        for each in saved
    ]
    headings = ["run", "started", "kind", "status", "games", "players"]
    table = output.table(None, headings, rows, left=len(headings))
    empty = "No saved runs yet. Try: arcade benchmark --quick"
    output.report_console(args.json, plain=args.plain).print(table if rows else empty)


def _show(args: Namespace, store: Store) -> None:
    """a run's tables"""
    document = report.document(store, runs.find(store, args.run))
    running.export(args, document)
    show(output.report_console(args.json, args.csv, plain=args.plain), document)


def _export(args: Namespace, store: Store) -> None:
    """a run as JSON (on standard output by default) or CSV"""
    if not args.json and not args.csv:
        args.json = STANDARD_OUTPUT
    running.export(args, report.document(store, runs.find(store, args.run)))


def _resume(args: Namespace, store: Store) -> Exit:
    """play what a benchmark still lacks, failed episodes included"""
    saved = runs.find(store, args.run)
    if saved.kind == "benchmark" and saved.status == "complete":
        output.note(f"run {saved.id} is already complete")
        return running.deliver(args, report.document(store, saved), saved=True)
    with running.workers(args) as mapper:
        players = benchmark.reopen(store, saved, arguments.shortcuts(args))
        document = running.execute(args, store, saved, players, mapper)
    return running.deliver(args, document, saved=True)


def _delete(args: Namespace, store: Store) -> None:
    """remove a run with its episodes and traces"""
    saved = runs.find(store, args.run)
    runs.delete(store, saved)
    print(f"deleted run {saved.id}")
