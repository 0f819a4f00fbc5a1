"""`arcade train`: tunes a model on games or on a file, and says whether it got better."""

import os
import shlex
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from importlib.util import find_spec

from decision_arcade.backends.laya import Laya
from decision_arcade.commands import Exit, arguments, output, progress
from decision_arcade.commands.dataset import TRACKS_HELP
from decision_arcade.errors import ArcadeError, InputError
from decision_arcade.game import Json
from decision_arcade.runner.watcher import Stop
from decision_arcade.store.database import opened
from decision_arcade.training.folder import Folder
from decision_arcade.training.from_file import FromFile
from decision_arcade.training.from_games import FromGames
from decision_arcade.training.recipe import SCRATCH, Recipe, Record
from decision_arcade.training.verdict import Verdict

_USUAL = Recipe()
_VERDICT_MINUTES = 3
_NEEDS = {"control": "game", "rounds": "game", "epochs": "data", "held_out": "data"}


def _share(text: str) -> float:
    if (share := arguments.positive_number(text)) > 0.9:
        raise ArgumentTypeError(f"expected a share above 0 and up to 0.9, not {text!r}")
    return share


def add_arguments(parser: ArgumentParser) -> None:
    add, count = parser.add_argument, arguments.whole_number
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--game", action=arguments.Repeatable, help=TRACKS_HELP)
    source.add_argument("--data", metavar="FILE", help="your own labelled decisions, as JSONL")
    source.add_argument("--resume", metavar="DIR", help="go on with an interrupted run")
    add("--out", metavar="DIR", help="a new folder for the model")
    add("--overwrite", action="store_true", help="replace an earlier run of `arcade train` in DIR")
    add(
        "--base",
        metavar="X",
        help=f"a Laya checkpoint or an encoder (folder, hub id, laya or house), or {SCRATCH} for "
        "a new tiny model (the default)",
    )
    arguments.add_control(parser)
    add(
        "--minutes",
        type=arguments.positive_number,
        metavar="N",
        help=f"of training, before the verdict (default: {_USUAL.minutes:g})",
    )
    add("--rows", type=count(1, 10**12), metavar="N", help="end sooner, after N rows with repeats")
    for flag, low, meaning in (
        ("rounds", 0, "with --game: how often the model plays and the oracle labels"),
        ("epochs", 1, "with --data: end sooner, after N passes"),
    ):
        default = getattr(_USUAL, flag)
        add(f"--{flag}", type=count(low, 1000), metavar="N", help=f"{meaning} (default: {default})")
    add(
        "--held-out",
        type=_share,
        metavar="SHARE",
        help=f"with --data: the share of groups kept for the verdict (default: {_USUAL.held_out})",
    )
    add("--lora", action=BooleanOptionalAction, help="default: above 100M parameters")
    add("--learning-rate", type=arguments.positive_number, metavar="R", help="default: by size")
    arguments.add_seed(parser, "of the weights, the games and the split")
    add(
        "--verdict-minutes",
        type=arguments.positive_number,
        default=_VERDICT_MINUTES,
        metavar="N",
        help=f"the most that the verdict may take (default: {_VERDICT_MINUTES})",
    )
    add("--no-verdict", action="store_true", help="skip the comparison of before and after")
    arguments.add_json(parser)
    arguments.add_plain(parser)
    parser.set_defaults(control=None, seed=None)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _given(args: Namespace) -> Json:
    return {name: value for name in Recipe.model_fields if (value := vars(args)[name]) is not None}


def _new_run(args: Namespace) -> tuple[Folder, Record]:
    given = _given(args)
    if not args.out:
        raise InputError("name a folder for the model with --out DIR")
    for name, needed in _NEEDS.items():
        if name in given and needed not in given:
            raise InputError(f"{_flag(name)} goes with {_flag(needed)}")
    if args.data is not None:
        given["data"] = os.path.abspath(os.path.expanduser(args.data))
        arguments.protect_labelled_file(args.data, args.json)
    folder = Folder(args.out)
    folder.check_free(args.overwrite)
    return folder, Record(recipe=Recipe(**given))


def _earlier_run(args: Namespace) -> tuple[Folder, Record]:
    if extra := [*_given(args), *(name for name in ("out", "overwrite") if vars(args)[name])]:
        raise InputError(f"--resume goes on as the run began: leave out {_flag(extra[0])}")
    folder = Folder(args.resume)
    if not (record := folder.record()):
        raise InputError(f"{args.resume} holds no run of `arcade train`")
    if record.progress.finished:
        raise InputError(f"that run is finished: train further with --base {args.resume}")
    return folder, record


def _show(args: Namespace, folder: Folder, record: Record, reports: list[Json]) -> None:
    console, done = output.report_console(args.json, plain=args.plain), record.progress
    rows = [
        [
            f"{report['game']}, {control}" if (control := report["params"]["control"]) else "rows",
            report["by"],
            report["verdict"],
            *(output.number(side[report["by"]]) for side in reversed(report["sides"])),
            output.with_interval(report["difference"], report["difference_ci"]),
            f"{report['pairs']:,} {'positions' if report['by'] == 'skill' else 'seeds'}",
        ]
        for report in reports
    ]
    if rows:
        headings = ["held out", "by", "verdict", "before", "after", "difference [95%]", "on"]
        console.print(output.table("Before and after (0 is chance)", headings, rows, 3))
    name = shlex.quote(folder.name)
    lines = [f"Learnt from {done.rows:,} rows in {output.duration(done.seconds)}."]
    lines += dict.fromkeys(f"Note: {note}." for report in reports for note in report["notes"])
    if any(report["verdict"] == "unclear" for report in reports):
        lines.append(
            "Unclear: the held-out data, or --verdict-minutes, ran out before it could tell."
        )
    lines.append(
        f"Play it with --players laya:{name}"
        if done.finished
        else f"Interrupted, and saved. Go on with: arcade train --resume {name}"
    )
    console.print(output.printable("\n".join(lines)), soft_wrap=True)


def run(args: Namespace) -> int:
    resume = args.resume is not None
    folder, record = _earlier_run(args) if resume else _new_run(args)
    material = FromGames(record.recipe) if record.recipe.data is None else FromFile(record.recipe)
    if missing := [name for name in ("laya", "peft", "torch") if not find_spec(name)]:
        raise ArcadeError(f"training needs the package {missing[0]}: {Laya.install}")
    stop = Stop()
    reports: list[Json] = []
    with folder.held(), progress.display(args.plain) as watcher:
        watcher.stage("preparing")
        # Only now, so that bad input is refused without waiting for torch.
        from decision_arcade.training.run import Run

        training = Run(folder, record, material, resume)
        left = output.duration(max(0, 60 * record.recipe.minutes - record.progress.seconds))
        how = " with LoRA" if training.method.lora else ""
        for line in (*material.notes, f"training on {training.device}{how}, for at most {left}"):
            output.note(line)
        training.train(watcher, stop)
        if record.progress.finished and not args.no_verdict:
            with stop.on_interrupt(), opened() as store:
                judge = Verdict(store, folder.path, training.before, watcher, output.note)
                reports.extend(judge.comparisons(material, args.verdict_minutes))
    _show(args, folder, record, reports)
    status = "interrupted" if stop.requested else "complete"
    document = {"status": status, "out": str(folder.path), **record.model_dump()}
    output.write_json(args.json, {**document, "comparisons": reports})
    return Exit.of(status)
