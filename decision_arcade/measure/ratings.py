"""Ratings on the Elo scale: a Bradley-Terry fit, in which neither order nor names matter."""

import math

import numpy as np
from numpy.typing import NDArray

from decision_arcade.measure.intervals import TAIL, Estimate, Floats
from decision_arcade.measure.meetings import Meetings

ANCHOR_RATING = 1500.0
_ELO_PER_LOGIT = 400 / math.log(10)
_RESAMPLES = 1000
_SEEDS_AT_ONCE = 2048
_LEAST_WEIGHT = 1e-3
"""Of an imagined seed. It keeps every resample's fit finite."""


def ratings(met: Meetings, anchor: int) -> list[Estimate]:
    """Each player's rating, with `anchor` pinned. None where no chain of games leads to it.

    A draw is half a win. Each pair that has met also gets one imagined seed, half won and half
    lost, so a perfect record stays finite. Intervals reweight whole seeds (a Bayesian bootstrap).
    """
    games = met.games
    linked = np.flatnonzero(_linked(games.sum(axis=0) > 0, anchor))
    found = [Estimate()] * games.shape[1]
    if len(linked) < 2:
        return found
    pairs = np.ix_(np.arange(len(games)), linked, linked)
    half_wins, games = (2 * met.wins + met.draws)[pairs], games[pairs]
    pinned = linked == anchor
    seed_size = games.sum(axis=0) / np.maximum(np.count_nonzero(games, axis=0), 1)
    observed = half_wins.sum(axis=0) / 2
    strength = _fit((observed + seed_size / 2)[None], pinned, np.zeros(len(linked)))[0]

    # The imagined halves vary like seeds: one goes by the fitted order and one against it, which
    # gives width to a record with no upset. The anchor loses ties, so endless draws get some too.
    standing = strength.round(6) - 1e-7 * pinned
    in_order = seed_size * (1 + np.sign(standing[:, None] - standing)) / 2
    random = np.random.default_rng(0)
    weights = np.maximum(random.gamma(0.5, size=(2, _RESAMPLES, 1, 1)), _LEAST_WEIGHT)
    wins = weights[0] * in_order + weights[1] * in_order.T
    for start in range(0, len(half_wins), _SEEDS_AT_ONCE):
        some = half_wins[start : start + _SEEDS_AT_ONCE].astype(float)
        wins += np.tensordot(random.exponential(0.5, (_RESAMPLES, len(some))), some, axes=1)
    low, high = np.quantile(_fit(wins, pinned, strength), [TAIL, 1 - TAIL], axis=0)

    logits = np.transpose([strength, np.minimum(low, strength), np.maximum(high, strength)])
    elos = (ANCHOR_RATING + _ELO_PER_LOGIT * logits).round(2).tolist()
    for player, (elo, least, most) in zip(linked, elos, strict=True):
        found[player] = Estimate(elo, (least, most))
    return found


def _linked(have_met: NDArray[np.bool], anchor: int) -> NDArray[np.bool]:
    reached: NDArray[np.bool] = np.arange(len(have_met)) == anchor
    for _ in have_met:
        reached |= have_met[reached].any(axis=0)
    return reached


def _fit(wins: Floats, pinned: NDArray[np.bool], start: Floats) -> Floats:
    """Newton's method on a stack of win matrices. Strengths are logits, 0 where `pinned`."""
    games, won = wins + wins.transpose(0, 2, 1), wins.sum(axis=2)
    strength = np.tile(start, (len(wins), 1))
    free, diagonal = ~pinned, np.arange(len(start))
    unsettled = np.arange(len(wins))
    while len(unsettled):
        odds = np.exp(strength[unsettled])
        chance = odds[:, :, None] / (odds[:, :, None] + odds[:, None, :])
        expected = games[unsettled] * chance
        curvature = -expected * chance.transpose(0, 2, 1)
        curvature[:, diagonal, diagonal] = -curvature.sum(axis=2)
        slope = won[unsettled] - expected.sum(axis=2)
        step = np.linalg.solve(curvature[:, free][:, :, free], slope[:, free, None])[:, :, 0]
        # This damping makes every step an improvement on a logistic likelihood.
        size = 2 * np.abs(step).max(axis=1) + 1e-12
        strength[np.ix_(unsettled, free)] += step * (np.log1p(size) / size)[:, None]
        unsettled = unsettled[size > 1e-4]
    return strength
