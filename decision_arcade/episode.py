"""What a played game leaves behind, and the conditions that it was played under."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from decision_arcade.errors import InputError
from decision_arcade.game import CONTROLS, DEFAULT_CONTROL, AnyGame, Control, Json, Tapes

MAX_SEED = 10**9 - 1
"""Users' seeds end here. Exams and training draw theirs from above, so they never meet."""
TRAINING_SEEDS = range(2 * 10**9, 2**53)

MAX_PLIES = 100_000

HUMAN = "human"
"""The label and fingerprint of a person at a play page."""

WAITING_CLOCK = "wait"
Fate = Literal["applied", "expired", "rejected"]


def parse_clock(text: str) -> str:
    """A clock's one spelling: `wait`, `realtime` or `delay:N`."""
    clock = text.strip().lower()
    if clock in (WAITING_CLOCK, "realtime"):
        return clock
    if delay := re.fullmatch(r"delay:([0-9]{1,3})", clock):
        return f"delay:{int(delay[1])}"
    raise InputError(f"the clock is wait, realtime or delay:N with N from 0 to 999, not {text!r}")


class Conditions(NamedTuple):
    """Results are comparable only where these are equal."""

    game: str
    version: int
    control: Control
    max_steps: int
    clock: str = WAITING_CLOCK

    @classmethod
    def of(
        cls,
        game: AnyGame,
        control: Control = DEFAULT_CONTROL,
        max_plies: int | None = None,
        clock: str = WAITING_CLOCK,
    ) -> "Conditions":
        """`max_plies` reaches only two-seat games, and `clock` only games that tick."""
        if control not in CONTROLS:
            raise InputError(f"the control is raw, hinted or assisted, not {control!r}")
        if max_plies is not None and not 1 <= max_plies <= MAX_PLIES:
            raise InputError(f"max_plies is from 1 to {MAX_PLIES:,}, not {max_plies}")
        cap = max_plies if max_plies and game.seats == 2 else game.max_steps
        clock = parse_clock(clock)
        return cls(
            game.id, game.version, control, cap, clock if game.tick_seconds else WAITING_CLOCK
        )

    @property
    def key(self) -> str:
        return "|".join(map(str, self))


class Call(NamedTuple):
    """A model's decision, or anyone's under a running clock. It outlives its trace."""

    step: int
    seat: int
    ms: float | None
    cached: bool
    invalid: bool
    by_model: bool
    lag: int = 0
    """Ticks that passed before the action arrived."""
    fate: Fate = "applied"


@dataclass(frozen=True, slots=True)
class Episode:
    """One game. It has `scores` and a `checksum`, or an `error`."""

    id: str
    conditions: Conditions
    seed: int
    players: tuple[str, ...]
    fingerprints: tuple[str, ...]
    scores: tuple[float, ...] | None
    actions: tuple[str, ...]
    calls: tuple[Call, ...] = ()
    censored: bool = False
    reason: str | None = None
    error: str | None = None
    failed_seat: int | None = None
    seconds: float = 0.0
    checksum: str | None = None
    stats: Mapping[str, Any] = field(default_factory=dict)
    tapes: Tapes | None = None

    def to_json(self) -> Json:
        model_calls = [call for call in self.calls if call.by_model]
        return {
            "id": self.id,
            **self.conditions._asdict(),
            "seed": self.seed,
            "players": list(self.players),
            "fingerprints": list(self.fingerprints),
            "scores": None if self.scores is None else list(self.scores),
            "actions": list(self.actions),
            "steps": len(self.actions),
            "model_calls": len(model_calls),
            "cache_hits": sum(call.cached for call in model_calls),
            "invalid": sum(call.invalid for call in model_calls),
            "calls": [list(call) for call in self.calls],
            "censored": self.censored,
            "reason": self.reason,
            "error": self.error,
            "failed_seat": self.failed_seat,
            "seconds": self.seconds,
            "checksum": self.checksum,
            "stats": dict(self.stats),
            "tapes": self.tapes,
        }

    @classmethod
    def from_json(cls, data: Json) -> "Episode":
        return cls(
            id=data["id"],
            conditions=Conditions(*(data[name] for name in Conditions._fields)),
            seed=data["seed"],
            players=tuple(data["players"]),
            fingerprints=tuple(data["fingerprints"]),
            scores=None if data["scores"] is None else tuple(data["scores"]),
            actions=tuple(data["actions"]),
            calls=tuple(Call(*call) for call in data["calls"]),
            censored=data["censored"],
            reason=data["reason"],
            error=data["error"],
            failed_seat=data["failed_seat"],
            seconds=data["seconds"],
            checksum=data["checksum"],
            stats=data["stats"],
            tapes=data["tapes"],
        )
