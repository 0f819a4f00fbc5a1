"""How long the rest of a plan will take."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from statistics import fmean

from decision_arcade.episode import Conditions, Episode
from decision_arcade.match import Match, Move
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.plan import Fixture
from decision_arcade.runner.play import open_match
from decision_arcade.turn import Turn

_Table = tuple[Conditions, tuple[str, ...]]
_CHANCE_GAMES = 3
_WORDED_ONE_IN = 10


def choices_met_by(spec: str, conditions: Conditions, games: int) -> list[Turn]:
    """The turns that offered a choice, where a baseline takes every seat on the first seeds."""
    turns: list[Turn] = []
    for seed in range(games):
        match = open_match(Fixture(conditions, seed, ()))
        match.run([baseline(spec)] * 2, lambda _, move: turns.append(move.turn))
    return [turn for turn in turns if len(turn.keys) > 1]


@lru_cache(16)
def _choices_by_chance(conditions: Conditions) -> list[Turn]:
    return choices_met_by("random", conditions, _CHANCE_GAMES)


@cache
def decisions_by_chance(conditions: Conditions) -> float:
    """Untuned models last about as long as chance does."""
    return len(_choices_by_chance(conditions)) / _CHANCE_GAMES


@cache
def _question_length(conditions: Conditions) -> float:
    turns = _choices_by_chance(conditions)[::_WORDED_ONE_IN]
    return fmean([len(str(turn.question())) for turn in turns] or [1])


@dataclass
class _Total:
    seconds: float = 0
    count: int = 0

    def add(self, seconds: float) -> None:
        self.seconds += seconds
        self.count += 1


class Forecast:
    """Goes by each seating's finished games; before there are any, by its models' pace."""

    def __init__(self, fixtures: Iterable[Fixture]) -> None:
        self._left = Counter((fixture.conditions, fixture.players) for fixture in fixtures)
        self._games: dict[_Table, _Total] = defaultdict(_Total)
        self._calls: dict[str, dict[Conditions, _Total]] = defaultdict(lambda: defaultdict(_Total))
        self._under_way: dict[_Table, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self.model_calls: Counter[str] = Counter()

    def moved(self, fixture: Fixture, match: Match, move: Move) -> None:
        if move.answer and move.answer.ms is not None:
            self._timed(move.player, fixture.conditions, move.answer.ms)
            self._under_way[fixture.conditions, fixture.players][match.id] += move.answer.ms / 1000

    def _timed(self, label: str, conditions: Conditions, ms: float) -> None:
        self._calls[label][conditions].add(ms / 1000)
        self.model_calls[label] += 1

    def finished(self, episode: Episode) -> None:
        table = (episode.conditions, episode.players)
        self._left[table] -= 1
        self._games[table].add(episode.seconds)
        if self._under_way[table].pop(episode.id, None) is None:  # It was played by a worker.
            for call in episode.calls:
                if call.ms is not None:
                    self._timed(episode.players[call.seat], episode.conditions, call.ms)

    def _pace(self, label: str, conditions: Conditions) -> float:
        """At a game that a model has yet to play, its time is taken to grow with the question."""
        timed = self._calls[label]
        if conditions in timed:
            return timed[conditions].seconds / timed[conditions].count
        read = sum(calls.count * _question_length(at) for at, calls in timed.items())
        seconds = sum(calls.seconds for calls in timed.values())
        return seconds and seconds / read * _question_length(conditions)

    def _seconds_left_at(self, table: _Table) -> float:
        conditions, labels = table
        games, under_way = self._games[table], self._under_way[table].values()
        if games.count:
            each = games.seconds / games.count
        else:
            pace = fmean(self._pace(label, conditions) for label in labels)
            each = pace and pace * decisions_by_chance(conditions)
            if (longest := max(under_way, default=0)) > each:
                each = 2 * longest  # A game that has outlasted chance is, at a guess, half over.
        return self._left[table] * each - sum(min(seconds, each) for seconds in under_way)

    def seconds_left(self) -> float:
        """Of play, one game at a time."""
        return sum(self._seconds_left_at(table) for table, left in self._left.items() if left)

    def seconds_played(self) -> float:
        """Over the time that has passed, this is how many games run at once."""
        under_way = sum(sum(games.values()) for games in self._under_way.values())
        return under_way + sum(games.seconds for games in self._games.values())
