"""The ladder as it stands: ratings from every saved result, with nothing played."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

import numpy as np

from decision_arcade.episode import Conditions
from decision_arcade.game import Json
from decision_arcade.measure import intervals
from decision_arcade.measure.intervals import Estimate, Floats
from decision_arcade.measure.ranks import places
from decision_arcade.measure.ratings import ratings
from decision_arcade.runner.fields import (
    RECORD,
    estimate_fields,
    pair_records,
    place_fields,
    record_fields,
)
from decision_arcade.runner.pool import Pool, identity, names
from decision_arcade.store import grades
from decision_arcade.store.database import Store

ANCHOR = "random"
"""The spec and the fingerprint of the player whose rating is pinned."""
SETTLED_SEEDS = 20
"""A rating from fewer is provisional."""


def standing(
    store: Store, conditions: Sequence[Conditions], labels: Mapping[str, str] | None = None
) -> Json:
    """`labels` names players by `identity`; the others keep their latest saved label."""
    pools = [Pool(store, each) for each in conditions]
    named = names(pools, labels)
    rungs = [_Rung(store, pool, named) for pool in pools]
    counted = [rung for rung in rungs if not rung.no_overall]
    return {
        "games": [{**at.pool.conditions._asdict(), "no_overall": at.no_overall} for at in rungs],
        "ratings": [row for rung in rungs for row in rung.rows.values()],
        "overall": _overall(counted),
        "overall_games": [rung.pool.game.id for rung in counted],
        "matches": [row for rung in rungs for row in rung.matches()],
    }


def _ranked(
    rows: Mapping[str, Json], leads: Callable[[str, str], Floats], games: int = 1
) -> dict[str, Json]:
    """The rows, best first, with their places."""
    order = sorted(rows, key=lambda name: (rows[name]["elo"] is None, -(rows[name]["elo"] or 0)))
    rated = [name for name in order if not rows[name]["unranked"]]
    placed = places(rated, leads, {name: rows[name]["elo_ci"] for name in rated}, games)
    return {at: rows[at] | place_fields(placed.get(at), rows[at]["unranked"]) for at in order}


class _Rung:
    """One game's ratings."""

    def __init__(self, store: Store, pool: Pool, named: Mapping[str, str]) -> None:
        self.pool = pool
        self._names = {each: named[identity(pool.game, each)] for each in pool.of_player}
        self._fingerprints = {name: each for each, name in self._names.items()}
        anchor = pool.ranked.get(ANCHOR)
        elos = [Estimate()] * len(pool.ranked) if anchor is None else ratings(pool.met, anchor)
        records = pool.met.records().sum(axis=1)
        seeds = pool.met.games.any(axis=2).sum(axis=0).tolist()
        stabilities = grades.stabilities(store, pool.conditions)
        rows = {}
        for fingerprint, name in self._names.items():
            at = pool.ranked.get(fingerprint)
            elo, met_on = (Estimate(), 0) if at is None else (elos[at], seeds[at])
            rival = "another player" if fingerprint == ANCHOR else f"{ANCHOR} or a rated player"
            unmet = f"it has not yet met {rival}" if elo.value is None else None
            rows[name] = {
                "game": pool.game.id,
                "player": name,
                **estimate_fields("elo", elo),
                **record_fields((0, 0, 0) if at is None else records[at]),
                "seeds": met_on,
                "provisional": met_on < SETTLED_SEEDS,
                "stability": stabilities.get(fingerprint),
                "fingerprint": fingerprint,
                "badges": pool.badges(fingerprint),
                "unranked": pool.unranked[fingerprint] or unmet,
            }
        self.rows = _ranked(rows, self.leads)
        empty = None if any(elo.interval for elo in elos) else "nobody is rated in it yet"
        self.no_overall = pool.game.no_points.get(pool.conditions.control) or empty
        """Why this game is left out of the overall rating."""

    def leads(self, first: str, second: str) -> Floats:
        return self.pool.win_leads(self._fingerprints[first], self._fingerprints[second])

    def matches(self) -> list[Json]:
        labels = [self._names[fingerprint] for fingerprint in self.pool.ranked]
        return [{"game": self.pool.game.id, **row} for row in pair_records(labels, self.pool.met)]


def _overall(rungs: Sequence[_Rung]) -> list[Json]:
    """Games weigh the same, and a rating needs them all."""
    rows = {}
    for name in {name: 0 for rung in rungs for name in rung.rows}:
        own = [rung.rows[name] for rung in rungs if name in rung.rows]
        rated = [row for row in own if row["elo"] is not None]
        lacking = [
            rung.pool.game.id for rung in rungs if rung.rows.get(name, {}).get("elo") is None
        ]
        elo = intervals.average([Estimate(row["elo"], row["elo_ci"]) for row in rated])
        stabilities = [row["stability"] for row in own if row["stability"] is not None]
        rows[name] = {
            "player": name,
            **estimate_fields("elo", Estimate() if lacking else elo),
            **{key: sum(row[key] for row in own) for key in RECORD},
            "games": len(rated),
            "coverage": len(rated) / len(rungs),
            "provisional": any(row["provisional"] for row in own),
            "stability": fmean(stabilities) if stabilities else None,
            "badges": [*{badge: 0 for row in own for badge in row["badges"]}],
            "unranked": f"it has no rating in {', '.join(lacking)}" if lacking else None,
        }

    def leads(first: str, second: str) -> Floats:
        by_game = [rung.leads(first, second) for rung in rungs]
        return np.concatenate([each / max(len(each), 1) for each in by_game])

    return list(_ranked(rows, leads, len(rungs)).values())
