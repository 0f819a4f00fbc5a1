"""When a failed request is sent again, and after how long."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import TypeVar

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    wait_exponential,
    wait_random,
)

from decision_arcade.errors import BackendError

ATTEMPTS = 4
ATTEMPTS_WHEN_BUSY = 8
"""For a server that is rate limiting or has said when to come back."""
BUDGET_SECONDS = 150
_backoff = wait_exponential(0.5, max=8) + wait_random(0, 0.25)

Result = TypeVar("Result")


class TransientError(BackendError):
    """A failure that may pass: 408, 429, 5xx, a timeout or a dropped connection."""

    def __init__(self, message: str, wait: float | None = None, busy: bool = False) -> None:
        super().__init__(message)
        self.wait = wait
        self.attempts = ATTEMPTS_WHEN_BUSY if busy or wait is not None else ATTEMPTS


def is_transient(status: int) -> bool:
    return status in (408, 429) or status >= 500


def asked_wait(headers: Mapping[str, str]) -> float | None:
    """The seconds of `retry-after-ms`, else of `Retry-After` as a number or an HTTP date."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if 0 <= (seconds := float(headers.get(name, "")) * scale) < math.inf:
                return seconds
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time(), 0)
    return None


def _failure(state: RetryCallState) -> TransientError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, TransientError)
    return error


def _wait(state: RetryCallState) -> float:
    asked = _failure(state).wait
    return _backoff(state) if asked is None else asked


def _stop(state: RetryCallState) -> bool:
    ends = (state.seconds_since_start or 0) + state.upcoming_sleep
    return state.attempt_number >= _failure(state).attempts or ends > BUDGET_SECONDS


def _give_up(state: RetryCallState) -> None:
    error = _failure(state)
    asked = f"; it asks for a wait of {error.wait:,.0f} s" if error.wait else ""
    raise BackendError(f"{error} (gave up after attempt {state.attempt_number}{asked})")


def pause(seconds: float) -> None:
    time.sleep(seconds)


def retrying(send: Callable[[], Result]) -> Result:
    """Calls `send` until it raises no `TransientError`, within the attempts and the budget."""
    policy = retry_if_exception_type(TransientError)
    return Retrying(pause, _stop, _wait, policy, retry_error_callback=_give_up)(send)
