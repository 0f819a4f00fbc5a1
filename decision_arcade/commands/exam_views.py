"""Prints the report of an exam or a comparison, fresh or saved."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import Console

from decision_arcade.commands.output import MISSING, number, printable, table, with_interval
from decision_arcade.game import Json

_PHASES_SHOWN = 8
_EXAMPLES_SHOWN = 3
_EXCERPT = 100
_MEASURES = {
    "skill": "skill on the same positions (0 is chance, 100 the best choice every time)",
    "points": "points in whole games on the same seeds (0 is chance, 100 the top)",
}
_VERDICTS = {
    "better": "{a} is better than {b}",
    "worse": "{a} is worse than {b}",
    "same": "{a} and {b} are the same, to within {margin:g}",
    "unclear": "the data cannot yet separate {a} from {b}, nor show them within {margin:g}",
}
_ENDINGS = {
    "budget": "raise --max-decisions to go on",
    "exhausted": "there are no more positions or seeds to compare them on",
    "errors": "a player kept failing",
    "stopped": "it was stopped early",
}


def show(console: Console, report: Json) -> None:
    """`report` is a run's header with its figures."""
    (_show_exam if report["kind"] == "exam" else _show_comparison)(console, report)
    for note in report["notes"]:
        _say(console, f"Note: {note}.")


def _say(console: Console, text: str = "", style: str | None = None) -> None:
    # A wrapped command could not be pasted.
    console.print(printable(text), style=style, soft_wrap=True)


def _percent(share: float | None) -> str:
    return MISSING if share is None else f"{share:.0%}"


def _where(position: Json) -> str:
    excerpt = " ".join(position["state"].split())[:_EXCERPT]
    return str(position["command"] or f"line {position['line']}: {excerpt}")


def _choice(key: str | None) -> str:
    return "an invalid reply" if key is None else repr(key)


def _show_exam(console: Console, report: Json) -> None:
    params = report["params"]
    for game, rows in groupby(report["results"], lambda result: result["game"]):
        results = sorted(rows, key=lambda row: (row["skill"] is None, -(row["skill"] or 0)))
        title = ", ".join(filter(None, [game, params["control"]]))
        _show_table(console, printable(f"Exam: {title}"), results)
        for result in (result for result in results if result["findings"]):
            _say(console)
            _say(console, result["player"], "bold")
            for line in _details(result):
                _say(console, f"  {line}")
        _say(console)
    for skip in params["skipped"]:
        _say(console, f"Skipped {skip['player']} at {skip['game']}: {skip['reason']}")


def _show_table(console: Console, title: str, results: Sequence[Json]) -> None:
    """Columns that are empty for every player are left out."""
    rows = [
        {
            "player": " ".join([result["player"], *(f"[{each}]" for each in result["badges"])]),
            "n": number(result["n"], 0),
            "skill [95%]": with_interval(result["skill"], result["skill_ci"]),
            "best": _percent(result["best_rate"]),
            "blunders": _percent(result["blunder_rate"]),
            "ECE": number(result["ece"], 2),
            "Brier": number(result["brier"], 2),
            "first slot": _percent(result["first_slot_rate"]),
            "invalid": number(result["invalid"] or None, 0),
            "errors": number(result["errors"] or None, 0),
            "ms p50": number(result["ms_p50"]),
            "ms p95": number(result["ms_p95"]),
        }
        for result in results
    ]
    headings = [name for name in rows[0] if any(row[name] != MISSING for row in rows)]
    console.print(table(title, headings, ([row[name] for name in headings] for row in rows)))


def _details(result: Json) -> Iterator[str]:
    yield from result["findings"]
    if result["agreement"] is not None:
        yield (
            f"across orders: agreement {_percent(result['agreement'])}, "
            f"variance {number(result['variance'], 3)}, "
            f"stability {number(result['stability'], 2)}, "
            f"skill of the vote {number(result['vote_skill'])}"
        )
    if len(phases := result["phases"]) > 1:
        parts = (
            f"{each['phase']} {with_interval(each['skill'], each['skill_ci'], 0)}"
            for each in phases[:_PHASES_SHOWN]
        )
        yield f"skill, weakest first: {', '.join(parts)}"
    for mistake in result["mistakes"][:_EXAMPLES_SHOWN]:
        choice, best = _choice(mistake["choice"]), mistake["best"]
        yield f"mistake: {choice} where {best!r} was best, losing {mistake['loss']:.2f}"
        yield f"  {_where(mistake)}"


def _show_comparison(console: Console, report: Json) -> None:
    by, verdict, sides = report["by"], report["verdict"], report["sides"]
    a, b = (side["player"] for side in sides)
    rows = (
        [side["player"], number(side[by])]
        + [number(side[name], 0) for name in ("decisions", "invalid", "errors")]
        for side in sides
    )
    title = ", ".join(filter(None, [report["game"], report["params"]["control"]]))
    headings = ["player", by, "decisions", "invalid", "errors"]
    console.print(table(printable(f"Compare: {title}"), headings, rows))
    _say(console)
    for line in _differences(report["differences"], by, a, b):
        _say(console, line)
    sentence = _VERDICTS[verdict].format(a=a, b=b, margin=report["margin"])
    ending = f"; {_ENDINGS[report['ended']]}" if verdict == "unclear" else ""
    _say(console, f"Verdict: {verdict}. By {by}, {sentence}{ending}.", "bold")
    _say(console, f"Measure: {_MEASURES[by]}.")
    _say(
        console,
        f"Difference: {with_interval(report['difference'], report['difference_ci'])}, from "
        f"{report['decisions']:,} decisions on {report['pairs']:,} "
        f"{'positions' if by == 'skill' else 'seeds'}. The 95% interval allows for stopping early.",
    )
    for side in sides:
        if side["error"] is not None:
            _say(console, f"Unscored: {side['player']} failed (first error: {side['error']}).")
    if gate := report["gate"]:
        outcome = "met" if gate["met"] else f"not met: {gate['reason']}"
        _say(console, f"Required {gate['require']}: {outcome}.", "bold")


def _differences(differences: Sequence[Json], by: str, a: str, b: str) -> Iterator[str]:
    for leader, sign in ((a, 1), (b, -1)):
        ahead = [each for each in differences if each["difference"] * sign > 0][:_EXAMPLES_SHOWN]
        if not ahead:
            continue
        yield f"Where {leader} does best against the other:"
        for each in ahead:
            if by == "skill":
                choices = " against ".join(map(_choice, each["choices"][::sign]))
                yield f"  {choices}, worth {abs(each['difference']):.2f} more"
                yield f"    {_where(each)}"
            else:
                scores = " against ".join(f"{score:,.10g}" for score in each["scores"][::sign])
                replays = " and ".join(
                    f"arcade replay {ids[0]}" for ids in each["episodes"][::sign]
                )
                yield f"  seed {each['seed']}: {scores} ({replays})"
        yield ""
