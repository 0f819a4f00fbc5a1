"""`arcade check-game`: plays games at random and reports where they break the contract."""

from argparse import ArgumentParser, Namespace

from decision_arcade import conformance
from decision_arcade.commands import Exit
from decision_arcade.commands.output import printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "games", nargs="*", metavar="GAME", help="a game's id or an engine FILE.py (default: all)"
    )
    parser.add_argument(
        "--game", action="append", default=[], metavar="ID,ID", help="the same, as a flag"
    )


def run(args: Namespace) -> int:
    names = [*args.games, *args.game] or ["all"]
    games = {type(game): game for name in names for game in conformance.named(name)}
    code = Exit.DONE
    for game in games.values():
        failures = conformance.check(game)
        for failure in failures:
            print(printable(f"FAIL  {game.id}  {failure}"), flush=True)
            code = Exit.FAILED
        if not failures:
            no_oracle = game.oracle_unavailable()
            remark = f" (oracle not checked: {no_oracle})" if no_oracle else ""
            print(printable(f"ok    {game.id}{remark}"), flush=True)
    return code
