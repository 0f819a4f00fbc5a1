"""What every kind of comparison shares: its terms, its two sides, and its report."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

from decision_arcade.errors import InputError
from decision_arcade.game import Json
from decision_arcade.measure.ranks import too_many_invalid
from decision_arcade.measure.sequential import REQUIREMENTS, Bounds, PairedTest, Requirement
from decision_arcade.runner.recording import Recording

MAX_DECISIONS = 100_000_000
_DECISIONS_TO_PASS = 200
"""A gate is not passed early on fewer: they could hide a player's invalid replies."""
Ending = Literal["verdict", "budget", "exhausted", "errors", "stopped"]


@dataclass(frozen=True)
class Terms:
    margin: float = 3.0
    """Differences within this many points of skill, or points, do not matter."""
    max_decisions: int = 10_000
    """Both players' decisions are counted."""
    require: Requirement | None = None

    def __post_init__(self) -> None:
        if not 0 < self.margin < math.inf:
            raise InputError(f"the margin is a number above 0, not {self.margin}")
        if not 2 <= self.max_decisions <= MAX_DECISIONS:
            raise InputError(f"allow 2 to {MAX_DECISIONS:,} decisions, not {self.max_decisions}")
        if self.require not in (None, *REQUIREMENTS):
            raise InputError(f"require better or not-worse, not {self.require!r}")

    def params(self, by: str, name: str, labels: Sequence[str]) -> Json:
        return {"games": [name], "players": list(labels), "by": by, **asdict(self)}


@dataclass
class Side:
    """One of the two players."""

    player: str
    decisions: int = 0
    invalid: int = 0
    errors: int = 0
    error: str | None = None
    gain: float = 0.0
    """Over chance, summed over all that was counted."""

    def failed(self, error: str) -> None:
        self.errors += 1
        self.error = self.error or error


@dataclass
class Trial:
    """A comparison in progress."""

    by: Literal["skill", "points"]
    name: str
    terms: Terms
    sides: tuple[Side, Side]
    ending: Ending = "stopped"
    pairs: int = 0
    """Positions, or seeds, that both played and that were counted."""
    notes: list[str] = field(default_factory=list)
    _stake: float = 0.0
    _test: PairedTest | None = None

    @property
    def decisions(self) -> int:
        return sum(side.decisions for side in self.sides)

    @property
    def settled(self) -> bool:
        if not (self._test and self._test.settled):
            return False
        passing = self.terms.require and self._test.requirement_met
        return not passing or min(side.decisions for side in self.sides) >= _DECISIONS_TO_PASS

    def begin(self, bounds: Bounds) -> None:
        self._test = PairedTest(bounds, self.terms.margin, self.terms.require)

    def add(self, gains: Sequence[float], lead: float, stake: float, pairs: int) -> None:
        """One independent cluster: each side's gain over chance, and A's lead."""
        assert self._test
        self._test.add(lead, stake)
        self._stake += stake
        self.pairs += pairs
        for side, gain in zip(self.sides, gains, strict=True):
            side.gain += gain

    def _unmet(self, test: PairedTest) -> str | None:
        """Why the requirement is not met."""
        for side in self.sides:
            if reason := too_many_invalid(side.invalid, side.decisions):
                return f"{side.player}: {reason}"
        if test.requirement_met:
            return None
        floor = "0" if self.terms.require == "better" else f"-{self.terms.margin:g}"
        return f"the interval's lower bound is not above {floor}"

    def finish(self, recording: Recording, differences: Sequence[Json]) -> Json:
        terms = self.terms
        test = self._test or PairedTest(Bounds(1, 0, 1), terms.margin, terms.require)
        unmet = self._unmet(test) if terms.require else None
        report = {
            "verdict": test.verdict,
            "by": self.by,
            "difference": test.difference,
            "difference_ci": test.interval and list(test.interval),
            "decisions": self.decisions,
            "game": self.name,
            "margin": terms.margin,
            "pairs": self.pairs,
            "clusters": test.clusters,
            "ended": self.ending,
            "gate": terms.require and {"require": terms.require, "met": not unmet, "reason": unmet},
            "sides": [
                {
                    "player": side.player,
                    self.by: 100 * side.gain / self._stake if self._stake else None,
                    "decisions": side.decisions,
                    "invalid": side.invalid,
                    "errors": side.errors,
                    "error": side.error,
                }
                for side in self.sides
            ],
            "differences": list(differences),
            "notes": self.notes,
        }
        return recording.finish(
            report,
            scored=self.pairs > 0 or self.ending == "budget",
            errors=any(side.error is not None for side in self.sides),
            cut_short=self.ending == "stopped",
        )
