"""How much an answer depends on the order in which the options were shown."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from decision_arcade.turn import Answer


class Consensus(NamedTuple):
    """One position's answers under several shuffles, aligned by key."""

    choice: str | None
    """Most votes, then the highest mean probability. None if every reply was invalid."""
    agreement: float
    """The largest vote share. An invalid reply is a vote for nothing."""
    variance: float | None
    """The sample variance of an option's probability, averaged over the options."""
    stability: float | None
    """1 minus the mean Jensen-Shannon distance, in base 2, over the pairs of answers."""


def consensus(answers: Sequence[Answer], keys: Sequence[str]) -> Consensus:
    """Needs two answers or more. Variance and stability need a distribution from each."""
    votes = Counter(answer.choice for answer in answers if answer.choice is not None)
    given = [answer.probabilities for answer in answers if answer.probabilities is not None]
    choice = max(
        votes, key=lambda key: (votes[key], sum(each[key] for each in given)), default=None
    )
    agreement = max(votes.values(), default=0) / len(answers)
    if len(given) < len(answers):
        return Consensus(choice, agreement, None, None)

    from scipy.special import rel_entr

    shares = np.array([[each[key] for key in keys] for each in given])
    # Every ordered pair, so each divergence is one half plus its mirror image.
    halves = rel_entr(shares[:, None], (shares[:, None] + shares) / 2).sum(axis=2)
    distances = np.sqrt(np.clip((halves + halves.T) / (2 * np.log(2)), 0, 1))
    distance = distances.sum() / (len(shares) * (len(shares) - 1))
    variance = shares.var(axis=0, ddof=1).mean()
    return Consensus(choice, agreement, float(variance), float(1 - distance))
