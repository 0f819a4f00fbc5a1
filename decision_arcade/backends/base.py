"""The adapter contract: how one model is reached. Heats, checks and timing happen above it."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar, cast

from decision_arcade.game import Json, Question


class Reply(NamedTuple):
    """What a model said, unchecked. Without a `choice`, the most probable option is taken."""

    probabilities: object
    choice: object = None
    detail: Mapping[str, Any] = {}
    """JSON for the trace. `model` is the name that a server reported."""
    invalid: str | None = None
    """Why nothing could be read from the reply."""
    waited: float = 0.0
    """Seconds lost before a retry, which are no part of the model's latency."""


class Backend(ABC):
    """One model, shared by every game and label that uses it. Making one is cheap."""

    remote = False
    """Whether the questions leave this machine."""
    paid = False
    served = False
    """Whether a server answers, whose concurrency limit must then hold across processes."""
    gives_probabilities = True
    reported_model: str | None = None
    """The name that a server last answered under."""

    def __init__(self, spec: str, concurrency: int = 1) -> None:
        self.spec = spec
        self.concurrency = concurrency
        self._slots = threading.Semaphore(concurrency)

    @abstractmethod
    def reply(self, question: Question) -> Reply:
        """The model's own call, on a question that fits. It runs within `session`."""

    @abstractmethod
    def fingerprint(self) -> str:
        """Changes whenever the model does, and is the same wherever the model is kept."""

    def misfit(self, question: Question) -> str | None:
        """The limit that would cut this question, or None if the model reads all of it."""
        return None

    def identity(self) -> Hashable:
        """Backends with one identity are one backend: see `shared`."""
        return type(self), self.spec

    def unavailable(self) -> str | None:
        """Why the model cannot answer, and the fix. Quick; it loads nothing and costs nothing."""
        return None

    def load(self) -> None:  # noqa: B027 - not every model has something to load
        """Returns once the model can answer without delay."""

    @property
    def loading(self) -> bool:
        return False

    @property
    def needs_download(self) -> bool:
        return False

    def size(self) -> str | None:
        return None

    def describe(self) -> Json:
        """What a reader needs to repeat a run. No secret."""
        return {}

    @contextmanager
    def session(self) -> Iterator[None]:
        """The right to ask, for one whole decision. Queueing and loading are over on entry."""
        with self._slots:
            self.load()
            yield


AnyBackend = TypeVar("AnyBackend", bound=Backend)
_shared: dict[Hashable, Backend] = {}


def shared(backend: AnyBackend) -> AnyBackend:
    """The process's one backend of this identity, so one copy of the weights and one semaphore."""
    return cast(AnyBackend, _shared.setdefault(backend.identity(), backend))


def too_long(what: str, tokens: int, limit: int) -> str | None:
    """A line for `misfit`, if `tokens` is over `limit`."""
    return f"{what}: {tokens:,} tokens, and the limit is {limit:,}" if tokens > limit else None


def longest_option(question: Question, tokens: list[int], limit: int) -> str | None:
    """A line for `misfit`, if an option is over `limit`. `tokens` has each option's count."""
    return too_long(f"option {question.keys[tokens.index(max(tokens))]!r}", max(tokens), limit)


def longest_pair(tokenizer: Any, first: str, seconds: list[str], limit: int) -> str | None:
    """A line for `misfit`, for a model that reads `first` beside each of `seconds` in turn."""
    encoded = tokenizer([first, *seconds], add_special_tokens=False, verbose=False)["input_ids"]
    shared, *own = map(len, encoded)
    tokens = shared + max(own) + tokenizer.num_special_tokens_to_add(pair=True)
    return too_long("state, instructions and one option", tokens, limit)


def option_lines(question: Question) -> list[str]:
    """Each option as the model packages write it."""
    return [f"{key}: {text}" if text else key for key, text in question.options]


def as_prompt(question: Question) -> str:
    """The question for a model that replies in words."""
    options = "\n".join(f"- {line}" for line in option_lines(question))
    return (
        f"{question.state}\n\n{question.instructions}\n\nOptions:\n{options}\n\n"
        f"Reply with one of these keys and nothing else: {', '.join(question.keys)}"
    )


def choice_question(question: Question) -> Json:
    """The instructions and options as `/v1/systemone` and the model packages take them."""
    criteria = {key: text or None for key, text in question.options}
    return {"type": "choice", "instructions": question.instructions, "criteria": criteria}
