"""Where a run's pieces of work are done."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from decision_arcade.runner.watcher import Stop

Task = TypeVar("Task")
Done = TypeVar("Done")


class Mapper(Protocol):
    def __call__(
        self, work: Callable[[Task], Done], tasks: Sequence[Task], stop: Stop
    ) -> Iterator[list[Done]]:
        """Yields batches of results in any order, until all are done or `stop` is due.

        `work` is a module's function, and tasks and results can be pickled.
        """


def in_this_process(
    work: Callable[[Task], Done], tasks: Sequence[Task], stop: Stop
) -> Iterator[list[Done]]:
    for task in tasks:
        if stop.due:
            return
        yield [work(task)]
