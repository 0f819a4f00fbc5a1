"""Lessons from a user's labelled decisions, with whole groups held out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from decision_arcade import settings
from decision_arcade.errors import InputError
from decision_arcade.game import Question
from decision_arcade.luck import Luck
from decision_arcade.players.heats import MisfitError
from decision_arcade.runner.exams.file_suite import FileSuite
from decision_arcade.runner.exams.labelled_file import Example, read_examples
from decision_arcade.runner.exams.positions import text_hash
from decision_arcade.training.material import Lesson, Material
from decision_arcade.training.recipe import Recipe

if TYPE_CHECKING:
    from decision_arcade.training.learner import Learner

_LEAST_GROUPS = 5
_CALIBRATION_SHARE, _MOST_FOR_CALIBRATION = 0.1, 400
_SAMPLED = 20_000


class Split(NamedTuple):
    training: list[Example]
    calibration: list[Example]
    held_out: list[Example]
    repeated: int
    """Held-out questions that were dropped, because training has one of their row's too."""


def split(examples: Sequence[Example], share: float, seed: int) -> Split:
    """By group. The order of a file's rows does not change which side a group is on."""
    by_group: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        by_group[example.group].append(example)
    if len(by_group) < _LEAST_GROUPS:
        raise InputError(
            f"holding some out takes at least {_LEAST_GROUPS} groups (rows with the same 'group', "
            f"or else the same state), and the file has {len(by_group)}"
        )
    groups = [by_group[name] for name in sorted(by_group, key=Luck("split", seed).bits)]
    cut = min(max(1, round(share * len(groups))), len(groups) - 1)
    spare = min(_CALIBRATION_SHARE * sum(map(len, groups[cut:])), _MOST_FOR_CALIBRATION)
    training: list[Example] = []
    calibration: list[Example] = []
    for group in groups[cut:]:
        (calibration if len(calibration) + len(group) <= spare else training).extend(group)
    known = {example.question for example in training + calibration}
    apart = [example for group in groups[:cut] for example in group]
    spoilt = {example.line for example in apart if example.question in known}
    held_out = [example for example in apart if example.line not in spoilt]
    return Split(training, calibration, held_out, len(apart) - len(held_out))


class FromFile(Material):
    def __init__(self, recipe: Recipe) -> None:
        assert recipe.data is not None
        self._recipe, self._path = recipe, recipe.data
        examples = read_examples(self._path)
        self._id = FileSuite(self._path, examples).id
        self._split = parts = split(examples, recipe.held_out, recipe.seed)
        if not parts.held_out:
            raise InputError(
                f"{self._path} repeats itself so much that training would see every held-out "
                "question: remove the repeats, or give them one 'group'"
            )
        FileSuite(self._path, parts.held_out)  # Refuses labels that no verdict could rest on.
        wanted = {example.line for example in parts.held_out}
        with open(self._path, encoding="utf-8-sig") as lines:
            kept = (line for number, line in enumerate(lines, start=1) if number in wanted)
            self._held_out_text = "".join(line.strip() + "\n" for line in kept)
        self.notes = [
            f"{len(parts.training):,} questions to learn from, {len(parts.calibration):,} to "
            f"calibrate on and {len(parts.held_out):,} held out"
        ]
        if parts.repeated:
            self.notes.append(f"{parts.repeated:,} more are not held out, as training has them too")
        self._epoch: list[Lesson] = []

    def write_held_out(self) -> Path:
        """For the verdict and later gates, outside the model's folder, which may be shared."""
        name = f"{Path(self._path).stem}-{text_hash(self._held_out_text):016x}.jsonl"
        file = settings.home() / "held-out" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(self._held_out_text, encoding="utf-8")
        return file

    def sources(self) -> dict[str, str]:
        return {self._path: self._id}

    def sample(self) -> list[Question]:
        return [example.question for example in self._split.training[:_SAMPLED]]

    def _lessons_of(self, examples: Iterable[Example]) -> Iterator[Lesson]:
        for example in examples:
            # Heats are cut from the list as it stands, so each row gets other rivals.
            options = list(example.question.options)
            Random(example.line).shuffle(options)
            question = example.question._replace(options=tuple(options))
            try:
                yield from self._learner.reader.lessons(question, example.target, {})
            except MisfitError as error:
                raise InputError(f"{self._path} line {example.line}: {error}") from error

    def begin(self, learner: "Learner") -> None:
        self._learner = learner
        self._lessons = list(self._lessons_of(self._split.training))
        self._calibration = list(self._lessons_of(self._split.calibration))
        list(self._lessons_of(self._split.held_out))
        if not self._lessons:
            raise InputError(f"{self._path} has no question with two options left to learn from")
        self.row_limit = self._recipe.rows or self._recipe.epochs * len(self._lessons)

    def draw(self, count: int, draws: Random) -> list[Lesson]:
        """Never past the end of an epoch, so a batch holds no lesson twice."""
        self._epoch = self._epoch or draws.sample(self._lessons, len(self._lessons))
        drawn = self._epoch[-count:]
        del self._epoch[-count:]
        return drawn

    def finish(self) -> None:
        self._learner.calibrate(self._calibration)
