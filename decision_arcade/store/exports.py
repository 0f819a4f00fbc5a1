"""Reads the episodes of an exported run."""

import json
from dataclasses import fields
from pathlib import Path

from decision_arcade.episode import Conditions, Episode
from decision_arcade.errors import InputError
from decision_arcade.store.runs import FORMAT_VERSION

MAX_BYTES = 2**30


def read_episodes(file: Path) -> list[Episode]:
    """Raises `InputError` naming the field that is missing or wrong."""
    from pydantic import TypeAdapter, ValidationError

    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"it is over the {MAX_BYTES // 2**20:,} MB that an export may have")
        document = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read {file} as JSON: {error}") from None
    listed = document.get("episodes") if isinstance(document, dict) else None
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise InputError(f"{file} is not an exported run: it has no list of episodes")
    if (version := document.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"{file} has format_version {version!r}; this reads {FORMAT_VERSION}")
    shaped = [
        {
            **{field.name: each[field.name] for field in fields(Episode) if field.name in each},
            "conditions": {name: each[name] for name in Conditions._fields if name in each},
        }
        for each in listed
    ]
    try:
        return TypeAdapter(list[Episode]).validate_python(shaped)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if part != "conditions")
        raise InputError(f"{file}: episodes.{place}: {first['msg']}") from None
