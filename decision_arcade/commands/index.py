"""`arcade benchmark --list`: what there is to play, and who can play it."""

from argparse import Namespace

from decision_arcade import catalog
from decision_arcade.commands import output
from decision_arcade.players import specs
from decision_arcade.runner import suites


def show_index(args: Namespace) -> None:
    games = [
        {"id": game.id, "title": game.title, "version": game.version, "seats": game.seats}
        for game in catalog.games()
    ]
    players = [player.label for player in specs.everyone()]
    frozen = [suites.built_in(name).summary() for name in suites.names()]
    output.write_json(args.json, {"games": games, "players": players, "suites": frozen})

    console = output.report_console(args.json, plain=args.plain)
    rows = [[str(value) for value in game.values()] for game in games]
    console.print(output.table("Games", ["id", "title", "version", "seats"], rows, left=2), "")
    rows = [
        [
            suite["name"],
            ", ".join(suite["games"]),
            suite["measure"],
            ", ".join(suite["opponents"]) or output.MISSING,
            suite["checksum"][:12],
            str(suite["size"]),
        ]
        for suite in frozen
    ]
    headings = ["name", "games", "measure", "opponents", "checksum", "episodes"]
    console.print(output.table("Suites", headings, rows, left=5), "")
    console.print(f"Players: {', '.join(players)}")
    console.print("`arcade models` says which are ready, and how to name your own.")
