"""Shows a run's progress on standard error: live in a terminal, else a line now and then."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from decision_arcade.commands import output
from decision_arcade.episode import Episode
from decision_arcade.match import Match, Move
from decision_arcade.runner.forecast import Forecast
from decision_arcade.runner.plan import Fixture
from decision_arcade.runner.watcher import Watcher

_PLAIN_LINE_SECONDS = 10
_CALLS_FOR_AN_ESTIMATE = 3


class Display(Watcher):
    """Elapsed time, time left, and the game, players, seed, step and score of the latest move."""

    def __init__(self, jobs: int = 1) -> None:
        self._jobs = jobs
        self._began = monotonic()
        self._forecast: Forecast | None = None
        self._told: set[object] = set()
        self._lock = threading.Lock()
        self.stage("starting")

    def stage(self, name: str, total: int = 0) -> None:
        self._stage, self._total, self._done, self._stage_began = name, total, 0, monotonic()
        self.playing = ""
        self._latest: tuple[Fixture, Match] | None = None

    def advanced(self, pieces: int = 1) -> None:
        with self._lock:
            self._done += pieces

    def planned(self, fixtures: Sequence[Fixture]) -> None:
        self._forecast = Forecast(fixtures)

    def skipped(self, player: str, game: str, reason: str) -> None:
        self._tell_once((player, reason), f"skipping {player}: {reason}")

    def started(self, fixture: Fixture, match: Match) -> None:
        self._latest = fixture, match

    def moved(self, fixture: Fixture, match: Match, move: Move) -> None:
        if move.answer is None or self._forecast is None:
            return
        self._latest = fixture, match
        with self._lock:
            self._forecast.moved(fixture, match, move)
        self._tell_pace(self._forecast, move.player)

    def _tell_pace(self, forecast: Forecast, label: str) -> None:
        if label not in self._told and forecast.model_calls[label] >= _CALLS_FOR_AN_ESTIMATE:
            left = output.duration(self._seconds_left() or 0)
            self._tell_once(label, f"expected time, at {label}'s pace: about {left}")

    def finished(self, episode: Episode) -> None:
        if self._forecast:
            with self._lock:
                self._forecast.finished(episode)
            for label in episode.players:
                self._tell_pace(self._forecast, label)
        if episode.error:
            where = f"{episode.conditions.game} seed {episode.seed}"
            self._tell_once(episode.error, f"error in {where}: {episode.error}")

    def _tell_once(self, topic: object, text: str) -> None:
        if topic not in self._told:
            self._told.add(topic)
            output.note(text)

    def _seconds_left(self) -> float | None:
        """By the forecast if models play, as their games differ too much for a plain rate."""
        with self._lock:
            forecast, spent = self._forecast, monotonic() - self._stage_began
            early = self._done < self._total / 4
            if forecast and self._stage == "playing" and (early or forecast.model_calls):
                at_once = max(self._jobs, forecast.seconds_played() / (spent or 1))
                return forecast.seconds_left() / at_once or None
            return spent * (self._total - self._done) / self._done if self._done else None

    def status(self) -> str:
        parts = [f"{self._stage} {self._done}/{self._total}" if self._total else self._stage]
        parts.append(f"elapsed {output.duration(monotonic() - self._began)}")
        if self._total and (left := self._seconds_left()) is not None:
            parts.append(f"left {output.duration(max(left, 0))}")
        if latest := self._latest:
            fixture, match = latest
            place = (match.game.id, fixture.players, match.seed)
            self.playing = describe_game(*place, len(match.actions), match.outcome.scores)
        return output.printable("  ".join([*parts, self.playing]).strip())

    def render(self) -> RenderableType:
        bar = ProgressBar(self._total or None, self._done, 40, complete_style="dark_orange")
        return Group(Text(self.status()), bar)


def describe_game(
    game: str, players: Sequence[str], seed: int, step: int, scores: Sequence[float]
) -> str:
    score = output.scores(scores)
    return f"{game}  {' v '.join(players)}  seed {seed}  step {step}  score {score}"


@contextmanager
def display(plain: bool = False, jobs: int = 1) -> Iterator[Display]:
    """A `Watcher` that is on show until the block ends."""
    shown = Display(jobs)
    console = output.console(stderr=True, plain=plain)
    if console.is_terminal:
        with Live(
            console=console, get_renderable=shown.render, transient=True, redirect_stdout=False
        ):
            yield shown
        return
    over = threading.Event()

    def print_lines() -> None:
        while not over.wait(_PLAIN_LINE_SECONDS):
            output.note(shown.status())

    threading.Thread(target=print_lines, daemon=True).start()
    try:
        yield shown
    finally:
        over.set()
