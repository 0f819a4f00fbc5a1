"""Leaderboards over every saved game, whichever run or page it came from."""

import heapq
from collections import defaultdict
from statistics import fmean

from decision_arcade.episode import Conditions
from decision_arcade.game import Json
from decision_arcade.measure import intervals
from decision_arcade.measure.meetings import record_of
from decision_arcade.measure.ranks import places
from decision_arcade.runner.fields import (
    estimate_fields,
    place_fields,
    record_fields,
)
from decision_arcade.runner.pool import Pool, identity, names
from decision_arcade.runner.scale import score_limits
from decision_arcade.store import episodes
from decision_arcade.store.database import Store
from decision_arcade.store.episodes import Result

TOP = 10


def leaderboard(store: Store, conditions: Conditions) -> Json:
    """Players by mean score, and a solo game's best episodes. A seed counts once.

    Two-seat players may have met different opponents, so only their own meetings part them.
    """
    pool = Pool(store, conditions)
    named = names([pool])
    name = {each: named[identity(pool.game, each)] for each in pool.of_player}
    rows = {name[each]: _row(pool, each, name[each]) for each in pool.of_player}
    order = sorted(rows, key=lambda label: (bool(rows[label]["unranked"]), -rows[label]["mean"]))
    solo = pool.game.seats == 1
    leads = pool.score_leads if solo else pool.win_leads
    placed = places(
        [label for label in order if not rows[label]["unranked"]],
        lambda upper, lower: leads(rows[upper]["fingerprint"], rows[lower]["fingerprint"]),
        {label: row["mean_ci"] for label, row in rows.items() if solo},
    )
    best = heapq.nlargest(TOP if solo else 0, pool.results, lambda it: (it.scores[0], -it.rowid))
    return {
        **conditions._asdict(),
        "no_points": pool.game.no_points.get(conditions.control),
        "results": [rows[at] | place_fields(placed.get(at), rows[at]["unranked"]) for at in order],
        "top": [
            {
                "episode": episode,
                "player": name[result.fingerprints[0]],
                "seed": result.seed,
                "score": result.scores[0],
            }
            for result, episode in zip(best, episodes.ids(store, best), strict=True)
        ],
    }


def _row(pool: Pool, fingerprint: str, name: str) -> Json:
    own = pool.of_player[fingerprint]
    by_seed = defaultdict(list)
    for result, seat in own:
        by_seed[result.seed].append(result.scores[seat])
    record = None
    if pool.game.seats == 2:
        leads = [result.scores[seat] - result.scores[1 - seat] for result, seat in own]
        record = record_of(leads)
    mean = intervals.mean(list(map(fmean, by_seed.values())), score_limits(pool.game))
    return {
        "player": name,
        "fingerprint": fingerprint,
        "n": len(own),
        "seeds": len(by_seed),
        **estimate_fields("mean", mean),
        "best": max(map(max, by_seed.values())),
        **record_fields(record),
        "badges": pool.badges(fingerprint),
        "unranked": pool.unranked[fingerprint],
    }


def meetings(store: Store, conditions: Conditions, first: str, second: str) -> list[Json]:
    """Where two fingerprints met, by seed: their scores, and the episodes behind them."""
    pool = Pool(store, conditions)
    own, other = (pool.of_player.get(each, []) for each in (first, second))
    met: list[tuple[list[Result], list[float]]]
    if pool.game.seats == 2:
        met = [
            ([result], [result.scores[seat], result.scores[1 - seat]])
            for result, seat in own
            if result.fingerprints[1 - seat] == second
        ]
    else:
        theirs = {result.seed: result for result, _ in other}
        pairs = ([result, theirs[result.seed]] for result, _ in own if result.seed in theirs)
        met = [(pair, [each.scores[0] for each in pair]) for pair in pairs]
    return [
        {"seed": results[0].seed, "scores": scores, "episodes": episodes.ids(store, results)}
        for results, scores in sorted(met)
    ]
