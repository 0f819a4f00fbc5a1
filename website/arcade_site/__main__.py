"""The site's command: it serves the site, or manages the suggestions."""

import json
import sqlite3
from pathlib import Path

import click

from .formats import csv_text
from .settings import InputError, Settings
from .suggestions import COLUMNS, STATUSES, Queue

_STATUS = click.Choice(STATUSES, case_sensitive=False)


@click.group(invoke_without_command=True)
@click.pass_context
def main(context: click.Context) -> None:
    """Serves the site. With a command, manages the suggestions in DATA_DIR."""
    if context.invoked_subcommand is None:
        from .server import serve

        serve(Settings.read())


def _queue() -> Queue:
    queue = Queue(Settings.read().data_dir)
    try:
        queue.find("")
    except sqlite3.Error as error:
        raise InputError(f"no queue at {queue.file} ({error}): check DATA_DIR") from None
    return queue


def _find(reference: str) -> dict[str, str]:
    if found := _queue().find(reference):
        return found
    raise InputError(f"no suggestion {reference!r}: `list` shows them")


def _say(text: str) -> None:
    """A stranger's text cannot steer the terminal or hide part of itself."""
    click.echo("".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text))


@main.command("list")
@click.option("--status", type=_STATUS)
def list_(status: str | None) -> None:
    """One line for each suggestion, oldest first."""
    lines = [
        "{reference}  {received}  {status:<9}  {kind:<5}  {name}".format_map(row)
        for row in _queue().listed(status)
    ]
    _say("\n".join(lines) or "No suggestions.")


@main.command()
@click.argument("reference")
def show(reference: str) -> None:
    """Everything about one suggestion."""
    for name, value in _find(reference).items():
        _say(f"{name:<12} {value}".replace("\n", "\n" + " " * 13))


@main.command()
@click.argument("reference")
@click.argument("status", type=_STATUS)
@click.option("--note", help="Why. Without it, the old note stays.")
def status(reference: str, status: str, note: str | None) -> None:
    """Sets a suggestion's status."""
    reference = _find(reference)["reference"]
    _queue().set_status(reference, status, note)
    _say(f"{reference} is now {status}.")


@main.command()
@click.argument("reference")
def delete(reference: str) -> None:
    """Removes a suggestion for good."""
    reference = _find(reference)["reference"]
    _queue().delete(reference)
    _say(f"Deleted {reference}.")


@main.command()
@click.option("--status", type=_STATUS)
@click.option("--csv", "as_csv", is_flag=True, help="CSV in place of JSON.")
def export(status: str | None, as_csv: bool) -> None:
    """Writes the suggestions to standard output."""
    rows = _queue().listed(status)
    click.echo(csv_text(COLUMNS, rows) if as_csv else json.dumps(rows, indent=2), nl=not as_csv)


@main.command()
@click.argument("file", type=click.Path(path_type=Path))
def backup(file: Path) -> None:
    """Copies the queue to a new file. The site can keep running."""
    try:
        _queue().back_up(file)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"cannot back up to {file}: {error}") from None
    _say(f"Backed up to {file}.")


if __name__ == "__main__":
    main()
