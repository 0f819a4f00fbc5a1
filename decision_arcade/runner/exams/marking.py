"""Turns one player's replies to one suite into its row of an exam's report."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from decision_arcade.game import Json
from decision_arcade.measure import findings
from decision_arcade.measure.calibration import calibration, forecast
from decision_arcade.measure.findings import Pick
from decision_arcade.measure.intervals import Estimate
from decision_arcade.measure.ranks import too_many_invalid
from decision_arcade.measure.skill import Grade, grade, skill
from decision_arcade.measure.stability import Consensus, consensus
from decision_arcade.runner.exams.positions import Position, Suite, checksum
from decision_arcade.runner.exams.sitting import Reply
from decision_arcade.runner.fields import (
    estimate_fields,
    latency_fields,
)
from decision_arcade.runner.grading import is_blunder
from decision_arcade.turn import Answer

EXAMPLES = 5
_SLOTS = 10
_EXCERPT = 600
_UNSTEADY = 0.2


class Entry(NamedTuple):
    """A position with its answer under each order. The first is the one that is graded."""

    cluster: int
    position: Position
    answers: Sequence[Answer]
    loss: float

    def graded(self) -> tuple[int, Grade]:
        return self.cluster, self.position.graded(self.answers[0].choice)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _skill(graded: Iterable[tuple[int, Grade]]) -> Estimate:
    clusters = defaultdict(list)
    for cluster, each in graded:
        clusters[cluster].append(each)
    return skill(clusters.values(), alike=True)


def described(suite: Suite, position: Position) -> Json:
    """What a report says of a position that it singles out."""
    return {
        **suite.locate(position),
        "phase": position.phase,
        "state": suite.game.observe(position.state, suite.control).state[:_EXCERPT],
        "best": max(position.values, key=position.values.__getitem__),
    }


class Sheet:
    """Gathers replies, a position at a time."""

    def __init__(self, suite: Suite, *, by_model: bool) -> None:
        self.suite = suite
        self.by_model = by_model
        self.entries: list[Entry] = []
        self.asked: list[Position] = []
        self.unscored: list[int] = []
        """The places in `asked` of positions lost to an error."""
        self.error: str | None = None

    def add(self, cluster: int, position: Position, replies: Sequence[Reply]) -> None:
        answers = [reply.answer for reply in replies if reply.answer]
        if len(answers) == len(replies):
            loss = grade(position.values, answers[0].choice).loss
            self.entries.append(Entry(cluster, position, answers, loss))
        elif errors := [reply.error for reply in replies if reply.error is not None]:
            self.unscored.append(len(self.asked))
            self.error = self.error or errors[0]
        else:
            return
        self.asked.append(position)

    def result(self) -> Json:
        entries = self.entries
        losses = np.array([entry.loss for entry in entries])
        answers = [answer for entry in entries for answer in entry.answers]
        picks = list(self._picks())
        votes = [
            consensus(entry.answers, tuple(entry.position.values))
            for entry in entries
            if len(entry.answers) > 1
        ]
        measured = _skill(map(Entry.graded, entries))
        calibrated = calibration(
            [
                forecast(answer.probabilities, answer.choice, entry.position.values)
                for entry in entries
                if (answer := entry.answers[0]).probabilities and answer.choice is not None
            ]
        )
        times = [answer.ms for answer in answers if answer.ms is not None]
        result: Json = {
            "n": len(entries),
            **estimate_fields("skill", measured),
            "best_rate": _mean(entry.loss == 0 for entry in entries),
            "blunder_rate": _mean(is_blunder(self.suite.game, losses).tolist()),
            "ece": calibrated.ece,
            "brier": calibrated.brier,
            "first_slot_rate": _mean(pick.slot == 0 for pick in picks),
            "heats_rate": _mean(bool(answer.detail.get("heats")) for answer in answers),
            **self._stability(votes),
            "invalid": len(answers) - len(picks),
            "invalid_rate": _mean(answer.choice is None for answer in answers),
            "errors": len(self.unscored),
            "error": self.error,
            "cache_hits": sum(answer.cached for answer in answers),
            **latency_fields(times),
            "calibration": [each._asdict() for each in calibrated.bins],
            "slots": _slots(picks),
            "phases": self._phases(),
            "mistakes": self._mistakes(),
        }
        found = [*findings.against_chance(measured), *findings.slot_habits(picks)]
        found += findings.key_habits(picks)
        if self.by_model:
            found += [*findings.overconfidence(calibrated), *_order_findings(votes)]
        result["findings"] = [*found, *_fault_findings(result, answers)]
        result["choices"] = [entry.answers[0].choice for entry in entries]
        return result | {"unscored": self.unscored, "checksum": checksum(self.asked)}

    def _picks(self) -> Iterator[Pick]:
        for entry in self.entries:
            for order, answer in enumerate(entry.answers):
                if answer.choice is not None:
                    shown = self.suite.turn(entry.position, order).shuffled_keys()
                    yield Pick(shown, answer.choice, entry.position.values)

    def _stability(self, votes: Sequence[Consensus]) -> Json:
        voted = (
            (entry.cluster, entry.position.graded(vote.choice))
            for entry, vote in zip(self.entries, votes, strict=False)
        )
        return {
            "agreement": _mean(vote.agreement for vote in votes),
            "variance": _mean(vote.variance for vote in votes),
            "stability": _mean(vote.stability for vote in votes),
            "vote_skill": _skill(voted).value,
        }

    def _phases(self) -> list[Json]:
        """The weakest first."""
        by_phase = defaultdict(list)
        for entry in self.entries:
            by_phase[entry.position.phase].append(entry.graded())
        rows = [
            {"phase": phase, "n": len(graded), **estimate_fields("skill", _skill(graded))}
            for phase, graded in by_phase.items()
        ]
        return sorted(rows, key=lambda row: row["skill"])

    def _mistakes(self) -> list[Json]:
        """The largest losses; among equal ones, those that the player was surest of."""

        def sureness(entry: Entry) -> float | None:
            answer = entry.answers[0]
            return (answer.probabilities or {}).get(answer.choice or "")

        wrong = (entry for entry in self.entries if entry.loss > 0)
        worst = heapq.nlargest(EXAMPLES, wrong, lambda each: (each.loss, sureness(each) or 0))
        return [
            {
                **described(self.suite, entry.position),
                "choice": entry.answers[0].choice,
                "probability": sureness(entry),
                "loss": entry.loss,
            }
            for entry in worst
        ]


def _slots(picks: Sequence[Pick]) -> list[Json]:
    """How often each of the first places was picked, beside what chance would give."""
    if not picks:
        return []
    slots, sizes = np.array([(pick.slot, len(pick.shown)) for pick in picks]).T
    return [
        {
            "slot": slot + 1,
            "share": float(np.mean(slots == slot)),
            "chance": float(np.mean((sizes > slot) / sizes)),
        }
        for slot in range(min(sizes.max(), _SLOTS))
    ]


def _order_findings(votes: Sequence[Consensus]) -> Iterator[str]:
    changed = _mean(vote.agreement < 1 for vote in votes if vote.choice is not None)
    if changed and changed >= _UNSTEADY:
        yield f"changes its answer when the options are reshuffled, in {changed:.0%} of positions"


def _fault_findings(result: Json, answers: Sequence[Answer]) -> Iterator[str]:
    if result["invalid"]:
        reason = next(answer.invalid for answer in answers if answer.choice is None)
        over = ", so it fails any gate" if too_many_invalid(result["invalid"], len(answers)) else ""
        yield f"{result['invalid_rate']:.1%} of its replies are invalid{over} (first: {reason})"
    if result["errors"]:
        yield f"{result['errors']:,} positions are unscored (first error: {result['error']})"
    if result["heats_rate"]:
        yield f"needed heats in {result['heats_rate']:.0%} of decisions"
