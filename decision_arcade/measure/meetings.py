"""Players against each other, seed by seed: what the paired formats and the ladder count."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decision_arcade.measure.intervals import Floats

Counts = NDArray[np.uint8]


class Meetings(NamedTuple):
    """By seed, player and opponent. Two players meet once on a seed, or once in each seat."""

    wins: Counts
    draws: Counts

    @property
    def games(self) -> Counts:
        return self.wins + self.draws + self.wins.transpose(0, 2, 1)

    def records(self) -> NDArray[np.int64]:
        """By player and opponent: wins, draws and losses."""
        wins = self.wins.sum(axis=0, dtype=np.int64)
        return np.stack([wins, self.draws.sum(axis=0, dtype=np.int64), wins.T], axis=2)

    def match_points(self) -> Floats:
        """By player and seed: 1 for a win and a half for a draw."""
        return np.transpose(self.wins.sum(axis=2) + self.draws.sum(axis=2) / 2)


def by_score(scores: Floats) -> Meetings:
    """A solo game's meetings, from scores by player and seed. NaN is a game not played."""
    own, other = scores.T[:, :, None], scores.T[:, None, :]
    draws = (own == other) & ~np.eye(len(scores), dtype=bool)
    return Meetings((own > other).view(np.uint8), draws.view(np.uint8))


def at_the_board(
    games: Iterable[tuple[int, int, int, float]], seeds: int, players: int
) -> Meetings:
    """A two-seat game's, from the indices of seed and both seats, and the first seat's lead."""
    rows = np.array(list(games), dtype=float).reshape(-1, 4)
    (seed, first, second), lead = rows[:, :3].astype(np.intp).T, rows[:, 3]
    wins, draws = np.zeros((2, seeds, players, players), dtype=np.uint8)
    for own, other, margin in ((first, second, lead), (second, first, -lead)):
        np.add.at(wins, (seed, own, other), margin > 0)
        np.add.at(draws, (seed, own, other), margin == 0)
    return Meetings(wins, draws)


def versus_points(scores: Floats) -> Floats:
    """By player and seed: each seed's one point goes to its top scorer, split on ties."""
    top = scores == scores.max(axis=0, initial=-np.inf)
    return np.asarray(top / top.sum(axis=0))


def record_of(leads: Iterable[float]) -> list[int]:
    """Wins, draws and losses, from a player's lead in each game."""
    signs = np.sign(list(leads))
    return [int(np.sum(signs == sign)) for sign in (1, 0, -1)]
