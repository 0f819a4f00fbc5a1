"""A run's folder: a Laya checkpoint at all times, and what resuming needs until the run ends."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from decision_arcade.errors import ArcadeError, InputError
from decision_arcade.training.recipe import Record

_RECORD = "arcade-training.json"
_WORK = ".arcade-training"


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.name = str(path)
        self.path = Path(os.path.abspath(os.path.expanduser(path)))
        self.work = self.path / _WORK
        self.untrained = self.work / "untrained"
        self.state_file = self.work / "state.pt"

    def record(self) -> Record | None:
        """None unless training made this folder."""
        try:
            return Record.model_validate_json((self.path / _RECORD).read_bytes())
        except (OSError, ValidationError):
            return None

    def check_free(self, overwrite: bool) -> None:
        """Raises `InputError` if a new run here would cost the user something."""
        if record := self.record():
            if overwrite:
                return
            if record.progress.finished:
                raise InputError(
                    f"{self.name} holds a trained model: name another folder, or add --overwrite"
                )
            raise InputError(
                f"{self.name} holds an unfinished run: go on with `arcade train --resume "
                f"{self.name}`, or add --overwrite"
            )
        with self._writing(InputError):
            if self.path.exists() and (
                not self.path.is_dir() or {*os.listdir(self.path)} - {_WORK}
            ):
                raise InputError(
                    f"{self.name} exists and was not made by `arcade train`: name a new folder"
                )

    @contextmanager
    def _writing(self, kind: type[ArcadeError] = ArcadeError) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise kind(f"cannot write to {self.name}: {error.strerror or error}") from error

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other runs out. A folder in which no run began is left as it was found."""
        existed = self.path.exists()
        lock = FileLock(self.work / "lock", timeout=0)
        with self._writing(InputError):
            self.work.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(f"another run is training in {self.name}") from None
        try:
            yield
        finally:
            lock.release()
            record = self.record()
            if record is None or (record.progress.finished and not self.state_file.exists()):
                shutil.rmtree(self.work, ignore_errors=True)
            if not existed:
                with suppress(OSError):
                    self.path.rmdir()

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder on the same disk, gone after the block."""
        draft = self.work / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        try:
            with self._writing():
                draft.mkdir()
                yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def publish(self, write: Callable[[Path], object], into: Path | None = None) -> None:
        """Each file that `write` makes takes its place whole, or not at all."""
        with self.draft() as draft:
            write(draft)
            for file in sorted(path for path in draft.rglob("*") if path.is_file()):
                target = (into or self.path) / file.relative_to(draft)
                target.parent.mkdir(parents=True, exist_ok=True)
                os.replace(file, target)

    def note(self, record: Record) -> None:
        text = record.model_dump_json(indent=2, exclude_none=True) + "\n"
        self.publish(lambda draft: (draft / _RECORD).write_text(text, encoding="utf-8"))

    def clear(self) -> None:
        """Removes what an earlier run wrote, and nothing that a user has added since."""
        with self._writing():
            for file in (self.state_file, *self.work.glob("round-*")):
                file.unlink(missing_ok=True)
            for folder in (self.untrained, self.path / "encoder", self.path / "tokenizer"):
                shutil.rmtree(folder, ignore_errors=True)
