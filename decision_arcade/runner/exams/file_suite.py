"""A user's labelled decisions as a suite."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from decision_arcade.errors import InputError
from decision_arcade.game import DEFAULT_CONTROL, Control, Game, Json, Outcome, Question
from decision_arcade.luck import Luck
from decision_arcade.measure.sequential import Bounds
from decision_arcade.runner.exams.labelled_file import Example, read_examples
from decision_arcade.runner.exams.positions import Group, Position, Suite, bounds_of, text_hash

_USUAL_GROUPS = 0.9
_OUTSIZED = 2


class _Labels(Game[Example]):
    """Lets every player, baselines too, meet a labelled question as a game of one move."""

    id = "file"

    def reset(self, seed: int) -> Example:
        raise InputError("a labelled file has no games to play")

    def step(self, state: Example, action: str) -> Example:
        return state

    def outcome(self, state: Example) -> Outcome:
        return Outcome((0,))

    def observe(self, state: Example, control: Control) -> Question:
        return state.question

    def values(self, state: Example, keys: Sequence[str]) -> Mapping[str, float]:
        top = max(state.target.values())
        return {key: state.target[key] / top for key in keys}


class FileSuite(Suite):
    """An option's value is its label's probability over the largest one."""

    def __init__(self, path: str | Path, examples: Sequence[Example] | None = None) -> None:
        """`examples` are a part of the file to use alone, such as rows held out of training."""
        self.game, self.control, self.name = _Labels(), DEFAULT_CONTROL, Path(path).name
        self.file = str(Path(path).expanduser().absolute())
        examples = read_examples(path) if examples is None else examples
        several_questions = len({example.name for example in examples}) > 1
        groups: dict[str, list[Position]] = defaultdict(list)
        for index, example in enumerate(examples):
            values = self.game.values(example, example.question.keys)
            phase = example.name if several_questions else max(values, key=values.__getitem__)
            position = Position(index, example, index, 0, values, phase)
            if position.span > 0:
                groups[example.group].append(position)
        if not groups:
            raise InputError(f"{path} has no question whose label prefers one option to another")
        self._groups = list(groups.values())
        content = [(each.question, each.target, each.group) for each in examples]
        self.id = f"file|{text_hash(json.dumps(content)):016x}"
        sizes = sorted(map(len, self._groups))
        self._largest_counted = _OUTSIZED * sizes[int(_USUAL_GROUPS * (len(sizes) - 1))]
        if left_out := len(examples) - self.size():
            self.notes = [f"{left_out:,} questions are left out: their labels prefer no option"]

    def size(self) -> int:
        return sum(map(len, self._groups))

    def groups(self, seed: int = 0) -> Iterator[Group]:
        luck = Luck("suite", seed)
        for index in sorted(range(len(self._groups)), key=lambda at: luck.bits("groups", at)):
            group = self._groups[index]
            # An exam may cut its last group short, so its rows are in a drawn order too.
            yield sorted(group, key=lambda position: luck.bits("rows", position.id))

    def weight(self, group: Group) -> float:
        """Bets are sized to the largest group, so one giant would stall the whole test."""
        return min(1.0, self._largest_counted / len(group))

    def bounds(self) -> Bounds:
        return bounds_of((self.weight(group), group) for group in self._groups)

    def locate(self, position: Position) -> Json:
        return {"command": None, "line": position.state.line}
