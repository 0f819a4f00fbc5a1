"""Short ways to play a two-seat game in a test."""

from statistics import fmean

from decision_arcade.episode import Conditions
from decision_arcade.match import Match
from decision_arcade.players.baselines import baseline


def duel(game, player, opponent, seeds):
    """The score rate of one baseline against another, from both seats."""
    scores = []
    for seed in range(seeds):
        for seat, specs in enumerate([(player, opponent), (opponent, player)]):
            match = Match(game, Conditions.of(game), seed)
            match.run([baseline(spec) for spec in specs])
            scores.append(match.outcome.scores[seat])
    return fmean(scores)
