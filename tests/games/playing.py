"""Short ways to play a game in a test."""

from functools import reduce
from statistics import fmean

from decision_arcade.episode import Conditions
from decision_arcade.match import Match
from decision_arcade.players.baselines import Fixed, baseline


class Always(Fixed):
    def choose(self, turn):
        return self.spec


def after(game, state, keys):
    return reduce(game.step, keys.split(), state)


def played(game, player, seed, control="hinted"):
    match = Match(game, Conditions.of(game, control), seed)
    match.run([baseline(player) if isinstance(player, str) else player] * game.seats)
    return match


def mean_score(game, player, seeds=200, control="hinted"):
    return fmean(played(game, player, seed, control).outcome.scores[0] for seed in range(seeds))


def points_of_a_fixed_key(game, key, oracle_mean):
    chance = mean_score(game, "random")
    return 100 * (mean_score(game, Always(key, key)) - chance) / (oracle_mean - chance)
