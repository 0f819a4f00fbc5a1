"""A run's figures, and the document that holds them."""

from collections.abc import Sequence

import numpy as np

from decision_arcade.episode import Episode
from decision_arcade.errors import NotFoundError
from decision_arcade.game import Json
from decision_arcade.measure import intervals
from decision_arcade.measure.intervals import Estimate, Floats
from decision_arcade.measure.ranks import places
from decision_arcade.runner.fields import (
    estimate_fields,
    place_fields,
)
from decision_arcade.runner.plan import Plan
from decision_arcade.runner.standings import Standings
from decision_arcade.store import episodes as saved_episodes
from decision_arcade.store import runs
from decision_arcade.store.database import Store
from decision_arcade.store.runs import Run


def figures(store: Store, run: Run, episodes: Sequence[Episode]) -> Json:
    """A benchmark's tables, from its episodes and its saved references and grades."""
    plan = Plan.from_json(run.params)
    tables = [
        Standings(store, run, plan, at, (e for e in episodes if e.conditions == at.conditions))
        for at in plan.contests
    ]
    results = [row for table in tables for row in table.results()]
    has_overall = not plan.suite or plan.suite["measure"] == "points"
    counting = [table for table in tables if has_overall and table.cards]
    counting = [table for table in counting if not table.scale.no_points]
    complete = bool(results) and not plan.skipped and all(row["complete"] for row in results)
    return {
        "games": [table.about() for table in tables],
        "results": results,
        "references": [line for table in tables for line in table.reference_lines()],
        "overall": _overall(counting, results),
        "overall_games": [table.game.id for table in counting],
        "skipped": [skip._asdict() for skip in plan.skipped],
        "suite": plan.suite and {**plan.suite, "complete": complete},
    }


def _why_no_overall(games: Sequence[str], rows: dict[str, Json]) -> str | None:
    for game in games:
        if game not in rows:
            return f"it did not play {game}"
        if reason := rows[game]["unranked"] or rows[game]["no_points"]:
            return f"{game}: {reason}"
    return None


def _overall(tables: Sequence[Standings], results: Sequence[Json]) -> list[Json]:
    games = [table.game.id for table in tables]
    played: dict[str, dict[str, Json]] = {}
    for row in results if tables else ():
        played.setdefault(row["player"], {})[row["game"]] = row
    totals, unranked = {}, {}
    for label, rows in played.items():
        totals[label], unranked[label] = Estimate(), _why_no_overall(games, rows)
        if not unranked[label]:
            each = [Estimate(rows[game]["points"], rows[game]["points_ci"]) for game in games]
            totals[label] = intervals.average(each)
            if unfinished := [game for game in games if not rows[game]["complete"]]:
                unranked[label] = f"it did not finish {', '.join(unfinished)}"

    def differences(upper: str, lower: str) -> Floats:
        parts = [at.scale.differences(at.scores[upper], at.scores[lower]) for at in tables]
        return np.concatenate(parts)

    def standing(label: str) -> tuple[bool, bool, float]:
        value = totals[label].value
        return bool(unranked[label]), value is None, -(value or 0)

    order = sorted(played, key=standing)
    bounds = {label: total.interval for label, total in totals.items()}
    placed = places([at for at in order if not unranked[at]], differences, bounds, len(tables))
    return [
        {
            "player": label,
            **estimate_fields("points", totals[label]),
            **place_fields(placed.get(label), unranked[label]),
            "badges": [*{badge: 0 for row in played[label].values() for badge in row["badges"]}],
        }
        for label in order
    ]


def document(store: Store, run: Run) -> Json:
    """Any run as it is exported. A benchmark that never saved its figures gets them afresh."""
    episodes = saved_episodes.of_run(store, run.id)
    found = runs.report(store, run)
    if found is None and run.kind == "benchmark":
        try:
            found = figures(store, run, episodes)
        except NotFoundError as error:
            # A plug-in game is gone, which must not lock the episodes in.
            found = {"results": [], "overall": [], "no_figures": str(error)}
    return {**run.header(), **(found or {}), "episodes": [each.to_json() for each in episodes]}
