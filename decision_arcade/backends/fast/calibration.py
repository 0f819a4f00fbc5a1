"""Measures each fast path against the package's own call, once for a checkpoint and machine."""

import hashlib
import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean, median
from time import perf_counter
from typing import NamedTuple

from decision_arcade import settings
from decision_arcade.backends.base import Reply
from decision_arcade.backends.fast import runtime
from decision_arcade.backends.fast.paths import EXACT, ComputePath
from decision_arcade.backends.local import LocalBackend
from decision_arcade.game import Question

QUESTIONS = 16
MARGIN_OVER_ERROR = 4
"""Errors have a long tail: ModernBERT's largest in 200 is 50 times its median."""
MAX_MEAN_ERROR = 0.005
"""Half of what is promised on questions that calibration has not seen."""
MARGINS = 0.0001, 0.5
"""The least that is used, and the most: errors beyond it are no longer those of rounding."""
_CONTENDER = 0.1
"""An option counts if it has this share of the best one's probability."""
_WORTHWHILE_GAIN = 1.1
_QUESTIONS_TO_GIVE_UP = 3


class _Trial(NamedTuple):
    exact: Reply
    fast: Reply
    time_share: float
    """The fast path's time over the package's."""


def odds_error(exact: Reply, fast: Reply) -> float:
    """The most by which the log odds between two options with a chance of winning have moved."""
    own, other = runtime.shares(exact), runtime.shares(fast)
    if own.keys() != other.keys() or not math.isfinite(sum(own.values()) + sum(other.values())):
        return math.inf
    moves = [
        math.log(max(other[key], 1e-12) / max(own[key], 1e-12))
        for key in own
        if any(each[key] >= _CONTENDER * max(each.values()) for each in (own, other))
    ]
    # A lone contender is compared with the rest as one.
    return max(moves) - min(moves) if len(moves) > 1 else _against_the_rest(own, other)


def _against_the_rest(own: dict[str, float], other: dict[str, float]) -> float:
    best = max(own, key=own.__getitem__)
    # The floor keeps a package's rounding of tiny probabilities from passing for an error.
    rests = [max(sum(each.values()) - each[best], 0.01) / each[best] for each in (own, other)]
    return abs(math.log(rests[0] / rests[1]))


def probability_error(exact: Reply, fast: Reply) -> float:
    own, other = runtime.shares(exact), runtime.shares(fast)
    return max(abs(own[key] - other[key]) for key in own)


def _judge(name: str, trials: Sequence[_Trial]) -> ComputePath:
    """The path with its margin, or `EXACT` if it cannot be trusted."""
    margin = MARGIN_OVER_ERROR * max(odds_error(each.exact, each.fast) for each in trials)
    if margin > MARGINS[1]:
        return EXACT
    margin = max(margin, MARGINS[0])
    mean_error = fmean(probability_error(each.exact, each.fast) for each in trials)
    if mean_error > MAX_MEAN_ERROR:
        return EXACT
    # So few questions hold few near-ties, so their share is also read from a wider band.
    leads = [runtime.lead(each.fast) for each in trials]
    rechecks = max(fmean(each <= band * margin for each in leads) / band for band in (1, 4))
    speedup = 1 / (median(each.time_share for each in trials) + rechecks)
    return ComputePath(name, float(f"{margin:.3g}"), float(f"{mean_error:.2g}"), round(speedup, 2))


def calibrate(
    backend: LocalBackend, questions: Sequence[Question], step: Callable[[bool], None]
) -> ComputePath:
    """The quickest path that can be trusted.

    Before each exact call, `step` is told whether the question is a new one. It may raise.
    """
    with backend.session():
        questions = [each for each in map(_fitted(backend), questions) if each]
    if 2 * len(questions) < QUESTIONS:
        return EXACT

    asked: set[Question] = set()

    def exact(question: Question) -> tuple[Reply, float]:
        step(question not in asked)
        asked.add(question)
        with backend.session():
            started = perf_counter()
            return backend.reply(question), perf_counter() - started

    def trials(path: ComputePath) -> Iterator[_Trial]:
        """The package is timed anew beside each path, so a busy machine slows both alike."""
        groups = [questions] if path.batched else [[question] for question in questions]
        with backend.session():  # The first call packs weights, and is not timed.
            runtime.unchecked_replies(backend, path, groups[-1])
        for group in groups:
            known = [exact(question) for question in group]
            with backend.session():
                started = perf_counter()
                replies = runtime.unchecked_replies(backend, path, group)
                share = (perf_counter() - started) / sum(seconds for _, seconds in known)
            for (own, _), fast in zip(known, replies, strict=True):
                yield _Trial(own, fast, share)

    def measure(name: str, speedup_to_beat: float) -> ComputePath:
        seen = []
        for trial in trials(ComputePath(name)):
            seen.append(trial)
            too_slow = median(each.time_share for each in seen) * speedup_to_beat > 1
            if too_slow and len(seen) >= _QUESTIONS_TO_GIVE_UP:
                return EXACT
        return _judge(name, seen)

    best = EXACT
    for name in runtime.candidates(backend.device):
        # A path may not suit an architecture, or a version of its package.
        with suppress(Exception):
            found = measure(name, best.speedup * _WORTHWHILE_GAIN)
            if found.speedup >= best.speedup * _WORTHWHILE_GAIN:
                best = found
    with backend.session():
        if best.name not in backend.prepared:
            backend.prepared.clear()
    return best


def _fitted(backend: LocalBackend) -> Callable[[Question], Question | None]:
    def fit(question: Question) -> Question | None:
        forms = question, question._replace(options=question.options[:2])
        return next((form for form in forms if not backend.misfit(form)), None)

    return fit


def _hardware(device: str) -> list[str]:
    import torch

    if device != "cpu":
        return [torch.cuda.get_device_name(device) if device.startswith("cuda") else device]
    from decision_arcade.backends.fast.tile import PROCESSOR

    return [*PROCESSOR, torch.backends.cpu.get_cpu_capability()]


def _file(backend: LocalBackend) -> Path:
    facts = json.dumps([backend.signature(), _hardware(backend.device)])
    return settings.home() / "calibrations" / f"{hashlib.sha256(facts.encode()).hexdigest()}.json"


def recall(backend: LocalBackend) -> ComputePath | None:
    """What an earlier calibration of these weights on this machine chose."""
    file = _file(backend)
    try:
        return ComputePath(**json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def remember(backend: LocalBackend, path: ComputePath) -> None:
    file = _file(backend)
    with suppress(OSError):  # A read-only home costs time, nothing else.
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(path._asdict()))
