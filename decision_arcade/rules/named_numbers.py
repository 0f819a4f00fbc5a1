"""A position written as a few named numbers, such as `course 3, tick 40, row 5`."""

import re
from collections.abc import Mapping

from decision_arcade.errors import InputError

COURSES = range(2**63)
"""The seeds whose obstacles a position may name."""


def write(**numbers: int) -> str:
    return ", ".join(f"{name} {number}" for name, number in numbers.items())


def read(text: str, ranges: Mapping[str, range]) -> list[int]:
    """The numbers in the order of `ranges`. Raises `InputError` with the cause."""
    pattern = r"[\s,]*".join(rf"{name}\s*(-?[0-9]{{1,19}})" for name in ranges)
    if not (found := re.fullmatch(pattern, text.strip(), re.IGNORECASE)):
        raise InputError(f"the position should read '{', '.join(f'{name} N' for name in ranges)}'")
    numbers = [int(word) for word in found.groups()]
    for number, (name, allowed) in zip(numbers, ranges.items(), strict=True):
        if number not in allowed:
            raise InputError(f"{name} is from {allowed[0]} to {allowed[-1]:,}, not {number}")
    return numbers
