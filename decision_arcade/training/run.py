"""A training run, from its checks to its last checkpoint."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from random import Random
from time import monotonic

import torch

from decision_arcade.backends import device
from decision_arcade.backends.checkpoint import content_hash
from decision_arcade.backends.laya import Laya
from decision_arcade.errors import InputError
from decision_arcade.game import Json
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.training.bases import Base, refusing
from decision_arcade.training.folder import Folder
from decision_arcade.training.learner import Learner
from decision_arcade.training.material import Material
from decision_arcade.training.reading import by_length
from decision_arcade.training.recipe import Progress, Record

_BATCHES_SORTED_TOGETHER = 8
_CHECKPOINT_SECONDS = 60
_TIME_FOR_CHECKPOINTS = 0.05


class Run:
    """Making one does every check, and changes nothing that an earlier run left in the folder."""

    def __init__(self, folder: Folder, record: Record, material: Material, resume: bool) -> None:
        self.folder, self.record, self.material = folder, record, material
        recipe = record.recipe
        with refusing("ARCADE_DEVICE"):
            self.device = device.choose()
            torch.empty(0, device=self.device)
        self._resuming = resume
        self._base = base = Base(recipe.base)
        if Path(base.source).resolve() == folder.path.resolve():
            raise InputError("--out is the base itself, which the verdict needs as it is")
        self.method = base.method(recipe.lora, recipe.learning_rate, self.device)
        torch.manual_seed(recipe.seed)
        sources = material.sources()
        if base.is_laya:
            self.before = base.laya_folder()
            sources["the base"] = content_hash(self.before, Laya.layout.files(self.before))
        elif resume:
            self.before = folder.untrained
        else:
            self.before = folder.work / "candidate"
            shutil.rmtree(self.before, ignore_errors=True)
            folder.publish(lambda draft: base.write_untrained(draft, material.sample), self.before)
        for name, was in record.sources.items():
            if sources.get(name) != was:
                raise InputError(f"{name} has changed since this run began: start it again")
        record.sources = sources
        record.recipe = recipe.model_copy(update={"base": base.source, "lora": self.method.lora})
        with refusing(recipe.base):
            self._learner = Learner(self.before, self.method, self.device)
        material.begin(self._learner)

    def train(self, watcher: Watcher, stop: Stop) -> None:
        """Runs to the recipe's limit. Ctrl+C or `stop` leaves a checkpoint to resume from."""
        if self._resuming:
            self._restore()
        else:
            self._claim_folder()
        with stop.on_interrupt():
            self._learn(watcher, stop)
        watcher.stage("saving")
        if stop.due:
            self._checkpoint()
        else:
            self._finish()

    def _learn(self, watcher: Watcher, stop: Stop) -> None:
        progress, shown = self.record.progress, int(100 * self._done())
        began, next_save = monotonic() - progress.seconds, monotonic() + _CHECKPOINT_SECONDS
        watcher.stage("training, percent", 100 - shown)
        for batch in self._batches():
            progress.seconds = monotonic() - began
            if stop.due or (progress.steps and self._done() >= 1):
                return
            self._learner.learn(batch, min(self._done(), 0.999))
            progress.steps, progress.rows = progress.steps + 1, progress.rows + len(batch)
            percent = min(100, int(100 * self._done()))
            watcher.advanced(percent - shown)
            shown = percent
            if (now := monotonic()) > next_save:
                self._checkpoint()
                took = monotonic() - now
                next_save = now + max(_CHECKPOINT_SECONDS, took / _TIME_FOR_CHECKPOINTS)

    def _done(self) -> float:
        """The share of the run that is over, by whichever limit is nearer."""
        progress, rows = self.record.progress, self.material.row_limit
        by_time = progress.seconds / (60 * self.record.recipe.minutes)
        return max(by_time, progress.rows / rows if rows else 0)

    def _batches(self) -> Iterator[list[Json]]:
        progress, method = self.record.progress, self.method
        draws = Random(f"{self.record.recipe.seed} {progress.steps}")
        while True:
            self.material.refresh(self.folder, progress, self._done())
            lessons = self.material.draw(_BATCHES_SORTED_TOGETHER * method.batch_rows, draws)
            encoded = [self._learner.reader.encode(lesson, draws) for lesson in lessons]
            batches = list(by_length(encoded, method.batch_tokens, method.batch_rows))
            yield from draws.sample(batches, len(batches))

    def _claim_folder(self) -> None:
        self.folder.clear()
        if not self._base.is_laya:
            self.before = self.before.rename(self.folder.untrained)
        self.folder.note(self.record)
        self._checkpoint()

    def _restore(self) -> None:
        self.record.progress = Progress()
        if self.folder.state_file.exists():
            with refusing(f"the checkpoint in {self.folder.name}"):
                state = torch.load(self.folder.state_file, map_location="cpu", weights_only=True)
                self._learner.restore(state)
                self.record.progress = Progress.model_validate(state["progress"])
                self.material.restore(self.folder, self.record.progress)

    def _checkpoint(self) -> None:
        state = {**self._learner.state(), "progress": self.record.progress.model_dump()}

        def write(draft: Path) -> None:
            with (draft / self.folder.state_file.name).open("wb") as file:
                torch.save(state, file)

        self.folder.publish(write, into=self.folder.work)
        self.folder.publish(self._learner.save)
        self.folder.note(self.record)

    def _finish(self) -> None:
        self.material.finish()
        self.folder.publish(self._learner.save)
        self.record.progress.finished = True
        self.folder.note(self.record)
        self.folder.state_file.unlink(missing_ok=True)
        # The verdict loads two models of this size.
        self._learner.release()
        device.release(self.device)
