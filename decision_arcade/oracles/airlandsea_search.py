"""The Air, Land & Sea oracle: it deals the unseen cards many ways and plays the battle out.

The deals and the playouts' draws come from a fixed stream, the same for every option and every
position. Nothing of the game's seed reaches them.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

from decision_arcade.rules import airlandsea as rules
from decision_arcade.rules.airlandsea import CARDS, DEPTH, DOWN, FULL_POINTS, WINNING_POINTS

DEALS = 64
TRIED = 3
"""A playout plays the best of this many drawn moves, by `rules.standing`."""
LATER_BATTLES = (2, 3, 4, 6, 6, 6)
"""The points at stake in a later battle, taken as equally likely."""
_WITHDRAW = rules.move_of(rules.WITHDRAW, 0, 0)

for _rule in (
    *(rules.move_of, rules.parts, rules.task_of, rules.task, rules.owe, rules.adjacent),
    *(rules.holder, rules.count, rules.top, rules.put, rules.strength, rules.totals),
    *(rules.leads, rules.holds, rules.ahead, rules.standing, rules.destroys, rules.plays),
    *(rules.moves, rules.drop_task, rules.set_off, rules.apply, rules.advance),
):
    register_jitable(_nrt=False)(_rule)


@register_jitable(_nrt=False)  # type: ignore[untyped-decorator]
def _draw(stream: Any, bound: int) -> int:
    """The next number below `bound`, by the minimal standard generator."""
    stream[0] = stream[0] * 48271 % 2147483647
    return int(stream[0] * bound >> 31)


@register_jitable(_nrt=False)  # type: ignore[untyped-decorator]
def _copy(source: Any, target: Any) -> None:
    for index in range(rules.TABLE_SIZE):
        target[index] = source[index]


@register_jitable(_nrt=False)  # type: ignore[untyped-decorator]
def _play_out(table: Any, trial: Any, found: Any, stream: Any) -> None:
    """Plays the battle to its last card. Nobody withdraws."""
    total = rules.advance(table, found)
    while total:
        total -= found[total - 1] == _WITHDRAW
        seat, best, chosen = rules.task(table)[1], -1000, found[0]
        for tried in range(min(total, TRIED)):
            pick = tried + _draw(stream, total - tried)
            move, found[pick] = found[pick], found[tried]
            _copy(table, trial)
            rules.apply(trial, move)
            standing = rules.standing(trial, seat)
            if standing > best:
                best, chosen = standing, move
        rules.apply(table, chosen)
        total = rules.advance(table, found)


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _wins(known: Any, unseen: Any, moves: Any, deals: int) -> Any:
    seat = rules.task(known)[1]
    dealt, table, trial = known.copy(), known.copy(), known.copy()
    found, wins = np.zeros(rules.MOST_MOVES, np.int64), np.zeros_like(moves)
    dealer, stream = np.full(1, CARDS), np.full(1, 0)
    for _ in range(deals):
        for last in range(len(unseen) - 1, 0, -1):
            one, other = unseen[last], unseen[_draw(dealer, last + 1)]
            for field in (0, DEPTH, DOWN):
                dealt[field + one], dealt[field + other] = dealt[field + other], dealt[field + one]
        start = 1 + _draw(dealer, 1 << 30)
        for index in range(len(moves)):
            stream[0] = start
            _copy(dealt, table)
            rules.apply(table, moves[index])
            _play_out(table, trial, found, stream)
            wins[index] += rules.ahead(table, seat)
    return wins


@cache
def war_chance(own: int, rival: int) -> float:
    """The chance of winning the game from these victory points, if later battles are even."""
    if max(own, rival) >= WINNING_POINTS:
        return float(own > rival)
    total = 0.0  # Not `sum`: its rounding differs between Python versions.
    for points in LATER_BATTLES:
        total += war_chance(own + points, rival) + war_chance(own, rival + points)
    return total / (2 * len(LATER_BATTLES))


def chances(
    table: rules.View, moves: Sequence[int], points: Sequence[int], deals: int = DEALS
) -> list[float]:
    """The mover's chance of winning the game after each move. `points` are by seat."""
    known, seat = rules.masked(table), rules.task(table)[1]
    own, rival = points[seat], points[1 - seat]
    won, lost = war_chance(own + FULL_POINTS, rival), war_chance(own, rival + FULL_POINTS)
    plays = [move for move in moves if move != _WITHDRAW]
    arrays = (np.array(each, np.int64) for each in (known, rules.unseen(known), plays))
    wins = dict(zip(plays, _wins(*arrays, deals).tolist(), strict=True))
    withdrawn = war_chance(own, rival + rules.withdrawal_points(known, seat))
    return [
        lost + (won - lost) * wins[move] / deals if move in wins else withdrawn for move in moves
    ]
