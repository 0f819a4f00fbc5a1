"""Small games whose figures can be worked out by hand."""

from collections import Counter
from types import MappingProxyType
from typing import NamedTuple

from decision_arcade.game import Game, Option, Outcome, Question

GAINS = {"a": 1, "b": 0, "c": 5}


class State(NamedTuple):
    seed: int
    picks: str = ""


class Blind(Game):
    """Four picks worth 1, 0 or 5, on top of the seed's number. It has no oracle."""

    id = "blind"
    columns = MappingProxyType({"fives": "fives taken", "last": "last pick"})

    def reset(self, seed):
        return State(seed)

    def observe(self, state, control):
        options = tuple(Option(key, f"pick {key}") for key in GAINS)
        return Question(f"seed {state.seed} after {state.picks or 'nothing'}", "Pick.", options)

    def step(self, state, action):
        return State(state.seed, state.picks + action)

    def outcome(self, state):
        score = state.seed + sum(map(GAINS.get, state.picks))
        return Outcome((score,), len(state.picks) == 4, "done")

    def stats(self, state):
        return {"fives": state.picks.count("c"), "last": state.picks[-1]}

    def greedy(self, state, keys):
        return "c"


class Pick(Blind):
    id = "pick"
    no_points = MappingProxyType({"assisted": "the guard picks"})
    blunder = 1.0
    valued = Counter()  # noqa: RUF012 - tests count the oracle's work

    def values(self, state, keys):
        self.valued[state] += 1
        return {key: GAINS[key] / 5 for key in keys}


class Backward(Blind):
    """Its oracle prefers the worst pick."""

    id = "backward"

    def values(self, state, keys):
        return {key: 1 - GAINS[key] / 5 for key in keys}


class Duel(Pick):
    """Each seat picks twice, and the larger sum wins."""

    id = "duel"
    seats = 2

    def to_move(self, state):
        return len(state.picks) % 2

    def outcome(self, state):
        first, second = (sum(map(GAINS.get, state.picks[seat::2])) for seat in (0, 1))
        share = 0.5 if first == second else float(first > second)
        return Outcome((share, 1 - share), len(state.picks) == 4, "done")

    def stats(self, state):
        return {"fives": [state.picks[seat::2].count("c") for seat in (0, 1)]}
