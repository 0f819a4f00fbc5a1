"""`arcade replay`: plays saved episodes again from their actions, with no model."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from decision_arcade import catalog
from decision_arcade.commands import Exit, arguments, output
from decision_arcade.episode import Episode
from decision_arcade.errors import InputError, NotFoundError
from decision_arcade.replay import mismatch, replay
from decision_arcade.runner import exports
from decision_arcade.store import episodes, runs
from decision_arcade.store.database import opened


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="ID_OR_FILE", help="an episode, a run (or `last`), or an exported run"
    )
    parser.add_argument("--verify", action="store_true", help="only check scores and checksums")
    parser.add_argument(
        "--record",
        type=arguments.output_path,
        metavar="FILE",
        help="write the games in their own notation, such as chess's PGN",
    )


def _episodes(source: str) -> list[Episode]:
    path = Path(os.path.expanduser(source))
    if path.suffix or len(path.parts) > 1 or os.path.isfile(path):
        return exports.read_episodes(path)
    with opened() as store:
        try:
            return [episodes.find(store, source)]
        except NotFoundError:
            try:
                return episodes.of_run(store, runs.find(store, source).id)
            except NotFoundError:
                raise NotFoundError(
                    f"no saved episode or run, and no file, is {source!r}"
                ) from None


def _headline(episode: Episode) -> str:
    result = (
        f"unscored ({episode.error})" if episode.scores is None else output.scores(episode.scores)
    )
    who = " v ".join(episode.players)
    return f"{episode.id}  {episode.conditions.game}  seed {episode.seed}  {who}  {result}"


def _print_moves(episode: Episode) -> None:
    game = catalog.game(episode.conditions.game)
    for step, match in enumerate(replay(game, episode)):
        if step:
            print(f"{step:>6}  {match.actions[-1]:<16}  {output.scores(match.outcome.scores)}")
    print(output.printable(f"{game.position(match.state) or ''}\n{episode.reason or ''}".strip()))


def _record(episode: Episode) -> str:
    game = catalog.game(episode.conditions.game)
    *_, match = replay(game, episode)
    return game.record(match.state, match.outcome, episode.players).strip() + "\n\n"


def _fault(episode: Episode) -> str | None:
    try:
        return mismatch(catalog.game(episode.conditions.game), episode)
    except InputError as error:
        return str(error)


def run(args: Namespace) -> int:
    found = _episodes(args.source)
    if not found:
        raise InputError(f"{args.source} holds no episodes")
    if args.record:
        notated = [each for each in found if catalog.game(each.conditions.game).record_format]
        if not notated:
            raise InputError(f"no game in {args.source} has a notation of its own")
        output.write_text(args.record, "".join(map(_record, notated)))
        return Exit.DONE
    faults = 0
    for episode in found:
        fault = _fault(episode)
        faults += fault is not None
        if fault or not args.verify:
            print(output.printable(_headline(episode) + (f"  MISMATCH: {fault}" if fault else "")))
        if len(found) == 1 and not (fault or args.verify):
            _print_moves(episode)
    print(f"{len(found) - faults} of {len(found)} episodes verified")
    return Exit.FAILED if faults else Exit.DONE
