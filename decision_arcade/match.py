"""The match loop. Pages, benchmarks, exams, replays and training all move a game through here."""

import json
import math
import secrets
from collections.abc import Callable, Sequence
from hashlib import sha256
from numbers import Real
from time import perf_counter
from typing import Any, NamedTuple

from decision_arcade.episode import WAITING_CLOCK, Call, Conditions, Episode, Fate
from decision_arcade.errors import BackendError, IllegalActionError, breach
from decision_arcade.game import AnyGame, Json, Outcome, Question, Tapes
from decision_arcade.players.base import AnyPlayer, Baseline
from decision_arcade.turn import Answer, Turn


class Move(NamedTuple):
    """What one call of `Match.step` did. `question` is set exactly when a model was asked."""

    turn: Turn
    player: str
    action: str | None
    """The key sent to the game: a random one after an invalid reply, None after an error."""
    question: Question | None = None
    answer: Answer | None = None
    error: str | None = None
    lag: int = 0
    fate: Fate = "applied"


class Match:
    """One game in progress, for one thread at a time."""

    def __init__(
        self,
        game: AnyGame,
        conditions: Conditions,
        seed: int,
        tapes: Tapes | None = None,
        position: str | None = None,
    ) -> None:
        self.id = secrets.token_hex(8)
        self.game = game
        self.conditions = conditions
        self.seed = seed
        self.tapes = tapes
        self.actions: list[str] = []
        self.calls: list[Call] = []
        self.error: str | None = None
        self.failed_seat: int | None = None
        self._seconds = 0.0
        opening = json.dumps([conditions.key, seed, tapes], sort_keys=True)
        self._hash = sha256(opening.encode())
        if position is not None:
            self._enter(game.from_position(position, seed))
        else:
            self._enter(game.reset(seed) if tapes is None else game.from_tapes(seed, tapes))

    def _enter(self, state: Any) -> None:
        self.state = state
        self.outcome: Outcome = self.game.outcome(state)
        if not self.outcome.over and len(self.actions) >= self.conditions.max_steps:
            self.outcome = self.game.at_cap(state)
        self.keys = () if self.outcome.over else self.game.offered(state, self.conditions.control)

    @property
    def over(self) -> bool:
        return self.outcome.over or self.error is not None

    @property
    def seat(self) -> int:
        return self.game.to_move(self.state)

    @property
    def scores(self) -> tuple[float, ...]:
        """The game's scores, checked, and as Python's own numbers."""
        given = self.outcome.scores
        fits = isinstance(given, Sequence) and len(given) == self.game.seats
        if not (fits and all(isinstance(each, Real) and math.isfinite(each) for each in given)):
            raise breach(self.game.id, f"scores {given!r}, not a finite number for each seat")
        return tuple(each if type(each) is int else float(each) for each in given)

    def _stats(self) -> Json:
        stats = dict(self.game.stats(self.state))
        try:
            json.dumps(stats, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise breach(self.game.id, f"gives stats that are not JSON: {error}") from None
        return stats

    @property
    def checksum(self) -> str:
        final = self._hash.copy()
        final.update(json.dumps([float(score) for score in self.outcome.scores]).encode())
        return final.hexdigest()

    def turn(self) -> Turn:
        control, step = self.conditions.control, len(self.actions)
        return Turn(self.game, self.state, control, self.seed, step, self.keys)

    def play(self, action: str) -> None:
        """Plays one key. This is the one place where legality is checked."""
        if self.over:
            raise IllegalActionError(f"cannot play {action!r}: the game is over")
        idles = self.conditions.clock != WAITING_CLOCK and action == self.game.idle_action
        if action not in self.keys and not idles:
            raise IllegalActionError(f"{action!r} is not on offer: {', '.join(self.keys)}")
        state = self.game.step(self.state, action)
        self.actions.append(action)
        self._hash.update(f"\n{action}\n{self.game.identity(state)}".encode())
        self._enter(state)

    def step(self, player: AnyPlayer) -> Move:
        """Lets `player` take the seat to move. A backend's failure ends the match unscored."""
        if self.over:
            raise IllegalActionError("the game is over")
        started = perf_counter()
        turn = self.turn()
        if len(turn.keys) == 1:
            move = Move(turn, player.label, turn.keys[0])
            self.play(turn.keys[0])
        elif not turn.keys:
            raise breach(self.game.id, f"offers nothing at step {turn.step}, yet is not over")
        else:
            timed = self.conditions.clock == "realtime"
            move = self._carry_out(decide(player.uncached() if timed else player, turn))
        self._seconds += perf_counter() - started
        return move

    def fail(self, seat: int, error: str) -> None:
        """Ends the match unscored."""
        self.error, self.failed_seat = error, seat

    def _carry_out(self, move: Move) -> Move:
        turn, answer = move.turn, move.answer
        if move.action is None:
            self.fail(turn.seat, f"{move.player}: {move.error}")
            return move
        if self.conditions.clock == WAITING_CLOCK:
            self.play(move.action)
            if answer is None:
                return move
        else:
            lag = self._lag(answer)
            move = move._replace(lag=lag, fate=self._deliver(move.action, lag))
        timed = (
            (answer.ms, answer.cached, answer.choice is None) if answer else (None, False, False)
        )
        self.calls.append(Call(turn.step, turn.seat, *timed, bool(answer), move.lag, move.fate))
        return move

    def _lag(self, answer: Answer | None) -> int:
        """Whole ticks that pass while a player thinks. Baselines think in no time."""
        if self.conditions.clock != "realtime":
            return int(self.conditions.clock.partition(":")[2])
        assert self.game.tick_seconds
        return int(answer.ms / 1000 / self.game.tick_seconds) if answer and answer.ms else 0

    def _deliver(self, action: str, lag: int) -> Fate:
        """Lets the world move on, then checks the action against the state that it arrives in."""
        for _ in range(lag):
            self.play(self.game.idle_action)
            if self.over:
                return "expired"
        fits = action in self.keys
        self.play(action if fits else self.game.idle_action)
        return "applied" if fits else "rejected"

    def run(
        self, players: Sequence[AnyPlayer], on_move: Callable[["Match", Move], None] | None = None
    ) -> None:
        """Plays to the end, `players` by seat. `on_move` may raise to abandon the game."""
        while not self.over:
            move = self.step(players[self.seat])
            if on_move:
                on_move(self, move)

    def episode(self, labels: Sequence[str], fingerprints: Sequence[str]) -> Episode:
        """The record of a match that is over."""
        scored = self.error is None
        return Episode(
            id=self.id,
            conditions=self.conditions,
            seed=self.seed,
            players=tuple(labels),
            fingerprints=tuple(fingerprints),
            scores=self.scores if scored else None,
            actions=tuple(self.actions),
            calls=tuple(self.calls),
            censored=self.outcome.censored,
            reason=self.outcome.reason,
            error=self.error,
            failed_seat=self.failed_seat,
            seconds=round(self._seconds, 6),
            checksum=self.checksum if scored else None,
            stats=self._stats() if scored else {},
            tapes=self.tapes,
        )


def decide(player: AnyPlayer, turn: Turn) -> Move:
    """Asks a player, and settles what is played if its reply is invalid."""
    question = None
    try:
        if isinstance(player, Baseline):
            return Move(turn, player.label, player.choose(turn))
        question = turn.question()
        answer = player.ask(question)
    except BackendError as error:
        return Move(turn, player.label, None, question, error=str(error))
    action = stand_in(turn) if answer.choice is None else answer.choice
    return Move(turn, player.label, action, question, answer)


def stand_in(turn: Turn) -> str:
    """The random option that is played after an invalid reply."""
    return turn.keys[turn.luck.below(len(turn.keys), "invalid", turn.step)]
