"""A local model on a fast path. Whatever that path cannot settle, the package's own call does."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from decision_arcade.backends.base import Reply
from decision_arcade.backends.fast.paths import BATCH_QUESTIONS, ComputePath
from decision_arcade.backends.local import LocalBackend
from decision_arcade.errors import BackendError
from decision_arcade.game import Option, Question

_WARM_UP = Question("Ready.", "Choose.", (Option("a", ""), Option("b", "")))
_GATHERING_SECONDS = 0.002
# Laya rounds its probabilities so, which may overstate a lead.
_DECIMALS = 4


def candidates(device: str) -> list[str]:
    """The names of the fast paths on this device, the likeliest to win first."""
    if device == "cpu":
        from decision_arcade.backends.fast import cpu

        return cpu.paths()
    return ["batched-float16", "batched"] if device.startswith("cuda") else ["batched"]


def unchecked_replies(
    backend: LocalBackend, path: ComputePath, questions: Sequence[Question]
) -> list[Reply]:
    """What the path itself says. It runs within the backend's session."""
    if path.batched:
        from decision_arcade.backends.fast.batches import together

        calls = [partial(backend.reply, question) for question in questions]
        return together(backend.encoder, calls, half=path.name.endswith("float16"))
    if path.name not in backend.prepared:
        from decision_arcade.backends.fast.cpu import Kernels

        backend.prepared.clear()  # A second copy of the weights would break the bound on memory.
        backend.prepared[path.name] = Kernels(backend.network, path.name)
    with backend.prepared[path.name].applied():
        return [backend.reply(question) for question in questions]


def shares(reply: Reply) -> dict[str, float]:
    probabilities: Any = reply.probabilities
    return {key: float(share) for key, share in probabilities.items()}


def lead(reply: Reply) -> float:
    """The best option's lead over the next, in log odds. It is 0 if the numbers are unsound."""
    *_, second, first = ordered = sorted(shares(reply).values())
    if all(share == round(share, _DECIMALS) for share in ordered):
        first -= 10**-_DECIMALS
    if not math.isfinite(sum(ordered)) or first <= second:
        return 0.0
    return math.log(first / second) if second > 0 else math.inf


def _rechecked(exact: Reply) -> Reply:
    return exact._replace(detail={**exact.detail, "rechecked": True})


class OneAtATime:
    """Stands in for a backend in `session`, `misfit` and `reply`."""

    def __init__(self, backend: LocalBackend, path: ComputePath) -> None:
        self._backend, self._path = backend, path

    def _load(self) -> None:
        self._backend.load()
        name, device = self._path.name, self._backend.device
        if name not in candidates(device):
            raise BackendError(
                f"the run's path, {name}, does not run on this machine's {device}: "
                "start the run again with --exact"
            )

    @contextmanager
    def session(self) -> Iterator[None]:
        self._load()
        with self._backend.session():
            if self._path.name not in self._backend.prepared:
                # Packing the weights and compiling are no part of a decision's latency.
                unchecked_replies(self._backend, self._path, [_WARM_UP])
            yield

    def misfit(self, question: Question) -> str | None:
        return self._backend.misfit(question)

    def reply(self, question: Question) -> Reply:
        with suppress(Exception):
            (reply,) = unchecked_replies(self._backend, self._path, [question])
            if lead(reply) > self._path.margin:
                return reply
        return _rechecked(self._backend.reply(question))


class InBatches(OneAtATime):
    """Questions that wait while the model is busy go through it together."""

    def __init__(self, backend: LocalBackend, path: ComputePath) -> None:
        super().__init__(backend, path)
        self._waiting: list[tuple[Question, Future[Reply]]] = []
        self._leading = threading.Lock()

    @contextmanager
    def session(self) -> Iterator[None]:
        """Decisions overlap, so each of their steps queues for the model by itself."""
        self._load()
        yield

    def misfit(self, question: Question) -> str | None:
        with self._backend.session():
            return super().misfit(question)

    def reply(self, question: Question) -> Reply:
        own: Future[Reply] = Future()
        self._waiting.append((question, own))
        with self._leading:
            while not own.done():
                time.sleep(_GATHERING_SECONDS)
                with self._backend.session():
                    count = min(len(self._waiting), BATCH_QUESTIONS)
                    self._answer([self._waiting.pop(0) for _ in range(count)])
        return own.result()

    def _answer(self, batch: Sequence[tuple[Question, Future[Reply]]]) -> None:
        # After a failure, such as a lack of memory, each question gets its own call and own error.
        with suppress(Exception):
            replies = unchecked_replies(self._backend, self._path, [each for each, _ in batch])
            for reply, (_, answer) in zip(replies, batch, strict=True):
                if lead(reply) > self._path.margin:
                    answer.set_result(reply)
        for question, answer in batch:
            if not answer.done():
                try:
                    answer.set_result(_rechecked(self._backend.reply(question)))
                except Exception as error:
                    answer.set_exception(error)


def on_path(backend: LocalBackend, path: ComputePath) -> OneAtATime:
    return (InBatches if path.batched else OneAtATime)(backend, path)
