"""How long the rest of a plan will take."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from statistics import fmean

from decision_arcade.episode import Conditions, Episode
from decision_arcade.match import Move
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.plan import Fixture
from decision_arcade.runner.play import open_match

_Table = tuple[Conditions, tuple[str, ...]]


@cache
def decisions_by_chance(conditions: Conditions) -> float:
    """Untuned models last about as long as chance does."""
    decisions = []
    for seed in range(3):
        match = open_match(Fixture(conditions, seed, ()))
        match.run([baseline("random")] * 2, lambda _, move: decisions.append(move.turn.keys))
    return sum(len(keys) > 1 for keys in decisions) / 3


class Forecast:
    """Goes by each seating's finished games; before there are any, by its models' pace."""

    def __init__(self, fixtures: Iterable[Fixture]) -> None:
        self._left = Counter((fixture.conditions, fixture.players) for fixture in fixtures)
        self._games: Counter[_Table] = Counter()
        self._seconds: dict[_Table, float] = defaultdict(float)
        self._model_seconds: dict[str, float] = defaultdict(float)
        self.model_calls: Counter[str] = Counter()

    def moved(self, move: Move) -> None:
        self._timed(move.player, move.answer.ms if move.answer else None)

    def _timed(self, label: str, ms: float | None) -> None:
        if ms is not None:
            self._model_seconds[label] += ms / 1000
            self.model_calls[label] += 1

    def finished(self, episode: Episode) -> None:
        table = (episode.conditions, episode.players)
        self._left[table] -= 1
        self._games[table] += 1
        self._seconds[table] += episode.seconds
        # All that is heard of a worker's game. Counting another's calls twice keeps their mean.
        for call in episode.calls:
            self._timed(episode.players[call.seat], call.ms)

    def _seconds_each(self, table: _Table) -> float:
        if self._games[table]:
            return self._seconds[table] / self._games[table]
        conditions, labels = table
        pace = fmean(self._model_seconds[name] / (self.model_calls[name] or 1) for name in labels)
        return pace and pace * decisions_by_chance(conditions)

    def seconds_left(self) -> float:
        """Of play, one game at a time."""
        return sum(left * self._seconds_each(table) for table, left in self._left.items() if left)
