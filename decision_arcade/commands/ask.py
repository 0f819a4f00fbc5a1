"""`arcade ask`: one position, as a model gets it."""

from argparse import ArgumentParser, Namespace

from decision_arcade import catalog
from decision_arcade.commands import Exit, arguments, output
from decision_arcade.episode import Conditions
from decision_arcade.errors import BackendError, IllegalActionError
from decision_arcade.game import Json
from decision_arcade.match import Match, decide
from decision_arcade.players import specs
from decision_arcade.players.base import AnyPlayer, Baseline
from decision_arcade.players.pipeline import BackedModel
from decision_arcade.players.shortcuts import Shortcuts
from decision_arcade.store import traces
from decision_arcade.store.database import opened
from decision_arcade.turn import Answer


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--game", default="2048", metavar="ID", help="default: 2048")
    # Exams draw their seeds from above those of benchmarks, and point here for their mistakes.
    add("--seed", type=arguments.whole_number(0, 2**62), default=0, help="default: 0")
    add("--position", metavar="TEXT", help="start here, in the game's own notation (a FEN, say)")
    add(
        "--moves",
        nargs="*",
        action=arguments.Repeatable,
        default=[],
        metavar="KEY",
        help="play these keys first",
    )
    arguments.add_control(parser)
    add("--player", metavar="P", help="also show this player's answer")
    arguments.add_json(parser)
    arguments.add_plain(parser)


def _reach(args: Namespace) -> Match:
    game = catalog.game(args.game)
    match = Match(game, Conditions.of(game, args.control), args.seed, position=args.position)
    for number, typed in enumerate(args.moves, 1):
        any_case = {key.lower(): key for key in match.keys}
        try:
            match.play(typed if typed in match.keys else any_case.get(typed.lower(), typed))
        except IllegalActionError as error:
            raise IllegalActionError(f"move {number}: {error}") from None
    return match


def _answer(match: Match, player: AnyPlayer) -> Answer:
    if reason := player.unavailable(match.game):
        raise BackendError(f"{player.label} is unavailable: {reason}")
    if len(match.keys) == 1:
        return Answer(match.keys[0], {match.keys[0]: 1.0})
    if isinstance(player, Baseline):
        return player.answer(match.turn())
    move = decide(player, match.turn())
    with opened() as store:
        traces.add(store, [traces.Trace.of(match.id, move)])
    if move.answer is None:
        raise BackendError(f"{player.label}: {move.error}")
    return move.answer


def _document(match: Match, player: AnyPlayer | None) -> Json:
    game, outcome = match.game, match.outcome
    document = {
        "position": game.position(match.state),
        "score": match.scores[0] if game.seats == 1 or outcome.over else None,
        "scores": list(match.scores),
        "over": outcome.over,
        "reason": outcome.reason,
        "question": None,
        "answer": None,
    }
    if match.over:
        return document
    question = match.turn().question().to_json()
    values = {} if game.oracle_unavailable() else match.turn().values()
    for option in question["options"]:
        option["value"] = values.get(option["key"])
    return document | {
        "position": document["position"] or question["state"],
        "question": question,
        "answer": _answer(match, player).to_json() if player else None,
    }


def _show(args: Namespace, document: Json) -> None:
    console = output.report_console(args.json, plain=args.plain)
    question, reply = document["question"], document["answer"]
    if question is None:
        scores = output.scores(document["scores"])
        console.print(f"The game is over: {document['reason']}. Score {scores}.")
        return
    for part in ("state", "instructions"):
        console.print(part.title(), style="bold")
        console.print(output.printable(question[part]) + "\n")
    odds = (reply and reply["probabilities"]) or {}
    rows = [
        [
            option["key"],
            option["text"],
            output.number(option["value"], 3),
            *([output.number(odds.get(option["key"]), 3)] if reply else []),
        ]
        for option in question["options"]
    ]
    headings = ["key", "text", "oracle", *(["probability"] if reply else [])]
    console.print(output.table("Options", headings, rows, left=2))
    if reply:
        verdict = (
            f"Invalid: {reply['invalid']}" if reply["invalid"] else f"Choice: {reply['choice']}"
        )
        console.print("\n" + output.printable(verdict), style="bold")


def run(args: Namespace) -> int:
    player = specs.player(args.player) if args.player else None
    if isinstance(player, BackedModel):
        player.restrict(Shortcuts(fast=False, cache=False))
    document = _document(_reach(args), player)
    output.write_json(args.json, document)
    _show(args, document)
    return Exit.DONE
