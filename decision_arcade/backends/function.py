"""A Python function `(state, instructions, criteria) -> {key: probability}` as a model."""

import ast
import os
import secrets
import symtable
import threading
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path

from decision_arcade import catalog
from decision_arcade.backends.base import Backend, Reply
from decision_arcade.backends.checkpoint import content_hash
from decision_arcade.backends.sources import named_weights, sources
from decision_arcade.errors import BackendError, InputError, unknown
from decision_arcade.game import Question

Decide = Callable[[str, str, dict[str, str]], Mapping[str, float]]

_folder_of_module: dict[str, Path] = {}


class Function(Backend):
    """A function in memory. What it closes over cannot be hashed, so each one is a new model."""

    def __init__(self, decide: Decide) -> None:
        super().__init__("")
        self._decide = decide
        self._token = secrets.token_hex(16)

    def identity(self) -> Hashable:
        return self._token

    def fingerprint(self) -> str:
        return f"function:{self._token}"

    def reply(self, question: Question) -> Reply:
        return Reply(self._decide(question.state, question.instructions, question.criteria))


class FileFunction(Backend):
    """`FILE.py:NAME`. The file runs on first use, as it may load a model of its own."""

    def __init__(self, source: str) -> None:
        file, _, self.name = source.rpartition(":")
        if not file.endswith(".py") or not self.name.isidentifier():
            raise InputError(f"py:{source} should read py:FILE.py:NAME")
        self.path = Path(os.path.expanduser(file)).resolve()
        super().__init__(f"py:{self.path}:{self.name}")
        self._decide: Decide | None = None
        self._importing = threading.Lock()
        try:
            code = self.path.read_bytes()
            names = symtable.symtable(ast.unparse(ast.parse(code)), file, "exec").get_identifiers()
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror}") from error
        except (SyntaxError, ValueError) as error:
            raise InputError(f"{file} is not valid Python: {error}") from error
        if self.name not in names and b"import *" not in code:
            raise unknown(f"function of {file}", self.name, names)

    @property
    def loading(self) -> bool:
        return self._importing.locked()

    def load(self) -> None:
        if self._decide:
            return
        with self._importing:
            _source_hash(self.path)
            _claim_neighbours(self.path)
            try:
                found = getattr(catalog.import_file(self.path), self.name, None)
            except InputError as error:
                raise BackendError(str(error)) from error
            if not callable(found):
                raise BackendError(f"{self.name} in {self.path} is not a function")
            self._decide = found

    def fingerprint(self) -> str:
        return f"py:{self.name}:{_source_hash(self.path)}"

    def reply(self, question: Question) -> Reply:
        assert self._decide
        return Reply(self._decide(question.state, question.instructions, question.criteria))


@cache
def _source_hash(path: Path) -> str:
    """Kept, since a process runs a file only once."""
    files = sorted(sources(path))
    weights = sorted(
        content_hash(file.parent, [file]) for file in named_weights(files, path.parent)
    )
    return sha256(" ".join([content_hash(path.parent, files), *weights]).encode()).hexdigest()


def _claim_neighbours(path: Path) -> None:
    """Python keeps one module of each name, so a second folder's would silently be the first's."""
    for file in sorted(sources(path) - {path}):
        name = file.relative_to(path.parent).parts[0].removesuffix(".py")
        if (first := _folder_of_module.setdefault(name, path.parent)) != path.parent:
            raise BackendError(
                f"{path.parent} and {first} each have a module {name!r}, and one process holds "
                "only one: rename it, or serve one of the players with `arcade host`"
            )
