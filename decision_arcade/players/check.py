"""The one check of a reply, for every backend."""

import math
import reprlib
from collections.abc import Mapping, Sequence

from decision_arcade.backends.base import Reply
from decision_arcade.turn import Answer

# Servers may round to two decimals, which moves each number by up to this much.
_ROUNDING = 0.005 + 1e-9
_SUM_TOLERANCE = 0.05 + 1e-9


class _InvalidError(Exception):
    pass


def checked(reply: Reply, keys: Sequence[str], needs_probabilities: bool = True) -> Answer:
    """The reply as an answer: its probabilities in the order of `keys` and summing to 1."""
    try:
        if reply.invalid:
            raise _InvalidError(reply.invalid)
        if reply.probabilities is None and not needs_probabilities:
            return Answer(_offered(reply.choice, keys), detail=reply.detail)
        numbers = _numbers(reply.probabilities, keys)
        total = _total(list(numbers.values()))
        choice = best = max(keys, key=numbers.__getitem__)
        if reply.choice is not None:
            choice = _offered(reply.choice, keys)
        if numbers[choice] < numbers[best] - _ROUNDING:
            raise _InvalidError(
                f"it chose {choice!r} at {numbers[choice]:.3g} over {best!r} at {numbers[best]:.3g}"
            )
    except _InvalidError as error:
        return Answer(None, invalid=str(error), detail=reply.detail)
    return Answer(choice, {key: numbers[key] / total for key in keys}, detail=reply.detail)


def _offered(key: object, keys: Sequence[str] | Mapping[str, float]) -> str:
    if not isinstance(key, str) or key not in keys:
        raise _InvalidError(f"{reprlib.repr(key)} was not offered")
    return str(key)


def _numbers(given: object, keys: Sequence[str]) -> dict[str, float]:
    """An option that the reply leaves out has 0, which the sum must bear out."""
    if not isinstance(given, Mapping):
        raise _InvalidError(f"expected a probability for each key, not {reprlib.repr(given)}")
    numbers = dict.fromkeys(keys, 0.0)
    for key, value in given.items():
        offered = _offered(key, numbers)
        try:
            number = math.nan if isinstance(value, str | bytes | bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not 0 <= number <= 1 + _ROUNDING:
            raise _InvalidError(f"{reprlib.repr(value)} for {key!r} is not a probability")
        numbers[offered] = number
    return numbers


def _total(numbers: Sequence[float]) -> float:
    total = math.fsum(numbers)
    if abs(total - 1) <= _SUM_TOLERANCE:
        return total
    # Over many options rounding adds up, though a zero cannot have been rounded upward.
    rounded = all(abs(number - round(number, 2)) < 1e-7 for number in numbers)
    movable = len(numbers) if total < 1 else sum(number > 0 for number in numbers)
    if rounded and total > 0 and abs(total - 1) <= _ROUNDING * movable:
        return total
    raise _InvalidError(f"the probabilities sum to {total:.3g}")
