"""Reads labelled decisions: JSONL in Laya's training format, with an optional `group`."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from decision_arcade.errors import InputError
from decision_arcade.game import Json, Option, Question

_TRUTHS = {
    "true": "true",
    "yes": "true",
    "1": "true",
    "false": "false",
    "no": "false",
    "0": "false",
}
_TRUTH_TEXTS = {"false": "no, this is not so", "true": "yes, this is so"}


class Example(NamedTuple):
    """One labelled question. A `noul` or `score` question becomes a choice among its answers."""

    line: int
    name: str
    """The question's id in its row."""
    question: Question
    target: Mapping[str, float]
    """A probability for each key, summing to 1."""
    group: str
    """Shared by related examples: the row's `group`, or else its state."""


def read_examples(path: str | Path) -> list[Example]:
    """Every labelled question of a file. Raises `InputError` naming the first bad line."""
    examples: list[Example] = []
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(map(str.strip, lines), start=1):
                if line and not line.startswith("#"):
                    try:
                        examples += _examples_in(_parsed(line), number)
                    except InputError as error:
                        raise InputError(f"{path} line {number}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read {path}: it is not UTF-8 text; save it as that") from error
    if not examples:
        raise InputError(f"{path} has no rows")
    return examples


def _parsed(line: str) -> Any:
    try:
        row = json.loads(line)
        json.dumps(row, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise InputError(
            f"not JSON ({error.msg} at column {error.colno}); each line is one whole object"
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"unreadable JSON ({error})") from None
    return row


def _object(value: Any, what: str) -> Json:
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a JSON object, not {_text(value)[:40]!r}")
    return value


def _fields(value: Any, what: str) -> Json:
    fields = _object(value, what).items()
    return {name.strip().lower(): each for name, each in fields if each is not None}


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _required_text(fields: Json, name: str) -> str:
    if not (text := _text(fields.get(name, ""))).strip():
        raise InputError(f"{name!r} is missing or empty")
    return text


def _examples_in(parsed: Any, line: int) -> Iterator[Example]:
    row = _fields(parsed, "a row")
    state = _required_text(row, "state")
    if not row.get("questions"):
        raise InputError("'questions' is missing or empty")
    questions = _object(row["questions"], "'questions'")
    gold, expected = (
        {
            _key_named(name, questions, f"in {field!r}, question"): label
            for name, label in _object(row.get(field, {}), repr(field)).items()
            if label is not None
        }
        for field in ("gold", "expected")
    )
    if not gold and not expected:
        raise InputError("no question has a label in 'expected' or 'gold'")
    group = _text(row.get("group", "")).strip()
    for name in sorted({*gold, *expected}):
        try:
            fields = _fields(questions[name], "it")
            kind = _required_text(fields, "type").strip().lower()
            question = Question(
                state, _required_text(fields, "instructions"), _options(kind, fields)
            )
            if name in gold:
                target = _gold_target(kind, question.keys, gold[name])
            else:
                target = _expected_target(kind, question.keys, expected[name])
        except InputError as error:
            raise InputError(f"question {name!r}: {error}") from None
        yield Example(line, name, question, target, f"group:{group}" if group else f"state:{state}")


def _options(kind: str, fields: Json) -> tuple[Option, ...]:
    criteria = fields.get("criteria")
    if kind == "noul":
        texts = {
            _key_named(key, _TRUTH_TEXTS, "criterion"): _text(text)
            for key, text in _fields(criteria or {}, "'criteria'").items()
        }
        names = _fields(fields.get("labels", {}), "'labels'")
        return tuple(
            Option(key, (f"{names[key]}: " if key in names else "") + (texts.get(key) or default))
            for key, default in _TRUTH_TEXTS.items()
        )
    if kind not in ("choice", "score"):
        raise InputError(f"'type' is choice, noul or score, not {kind!r}")
    if isinstance(criteria, list) and None not in criteria:
        pairs = [
            (str(level), each) if kind == "score" else (_text(each), None)
            for level, each in enumerate(criteria)
        ]
    elif isinstance(criteria, dict) and kind == "choice":
        pairs = list(criteria.items())
    else:
        shape = "an object of label: description, or " if kind == "choice" else ""
        raise InputError(f"'criteria' must be {shape}a list without nulls")
    if not pairs:
        raise InputError("'criteria' is empty")
    if len(dict(pairs)) < len(pairs):
        raise InputError("'criteria' repeats a label")
    options = [Option(key, "" if text is None else _text(text)) for key, text in pairs]
    # JSON objects have no order, so a shuffle must not depend on the one in the file.
    return tuple(options if kind == "score" else sorted(options))


def _key_named(label: Any, keys: Iterable[str], what: str) -> str:
    """The key that a label names, in any letter case unless two keys differ only in that."""
    keys, text = list(keys), _text(label)
    if text in keys:
        return text
    alike = [key for key in keys if key.strip().casefold() == text.strip().casefold()]
    if len(alike) != 1:
        known = ", ".join(keys[:12]) + ", ..." * (len(keys) > 12)
        raise InputError(f"{what} {text[:60]!r} is not one of: {known}")
    return alike[0]


def _number(value: Any) -> float:
    """NaN for anything that is not a number."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _expected_target(kind: str, keys: tuple[str, ...], label: Any) -> dict[str, float]:
    if kind == "score":
        if not 0 <= (level := _number(label)) <= len(keys) - 1:
            raise InputError(f"expected {_text(label)!r} is not a level from 0 to {len(keys) - 1}")
        return {key: max(0.0, 1 - abs(level - index)) for index, key in enumerate(keys)}
    if kind == "noul":
        label = _TRUTHS.get(_text(label).strip().lower().removesuffix(".0"), label)
    right = _key_named(label, keys, "expected")
    return {key: float(key == right) for key in keys}


def _gold_target(kind: str, keys: tuple[str, ...], gold: Any) -> dict[str, float]:
    given = _object(_fields(gold, "its 'gold'").get("probabilities"), "gold 'probabilities'")
    # Laya reads a missing side of a yes-or-no question as one half.
    shares = dict.fromkeys(keys, 0.5 if kind == "noul" else 0.0)
    for label, share in given.items():
        if not 0 <= _number(share) < 1e100:
            raise InputError(f"the gold probability of {label!r} is {_text(share)[:40]}")
        shares[_key_named(label, keys, "gold label")] = _number(share)
    total = sum(shares.values())
    return {key: share / total if total else 1 / len(keys) for key, share in shares.items()}
