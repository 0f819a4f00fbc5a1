"""Where a run's pieces of work are done: here, in local processes, or on a Ray cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from time import monotonic
from typing import Any, Protocol, TypeVar

import psutil

from decision_arcade import catalog
from decision_arcade.errors import ArcadeError
from decision_arcade.runner.watcher import Stop

Task = TypeVar("Task")
Done = TypeVar("Done")

# Long enough to repay a trip to a worker, short enough that results are saved as they come.
_BATCH_SECONDS = 0.1
_POLL_SECONDS = 0.1
_MAX_DEATHS = 3


class Mapper(Protocol):
    def __call__(
        self, work: Callable[[Task], Done], tasks: Sequence[Task], stop: Stop
    ) -> Iterator[list[Done]]:
        """Yields batches of results in any order, until all are done or `stop` is due.

        `work` is a module's function, and tasks and results can be pickled.
        """


def work_a_while(work: Callable[[Task], Done], tasks: Sequence[Task]) -> list[Done]:
    """The results of the first tasks: one, and as many more as fit a batch's time."""
    deadline = monotonic() + _BATCH_SECONDS
    done = []
    # Here, as a traceback does not survive the trip from a worker.
    with catalog.blaming_plugins():
        for task in tasks:
            done.append(work(task))
            if monotonic() > deadline:
                break
    return done


def in_this_process(
    work: Callable[[Task], Done], tasks: Sequence[Task], stop: Stop
) -> Iterator[list[Done]]:
    start = 0
    while start < len(tasks) and not stop.due:
        done = work_a_while(work, tasks[start : start + 256])
        start += len(done)
        yield done


class Workers:
    """A `Mapper` over `width` workers. The work of one that dies is handed out again."""

    def __init__(self, submit: Callable[..., Future[Any]], width: int) -> None:
        self._submit = submit
        self._width = width

    def __call__(
        self, work: Callable[[Task], Done], tasks: Sequence[Task], stop: Stop
    ) -> Iterator[list[Done]]:
        waiting = deque(range(len(tasks)))
        out: dict[Future[list[Done]], list[int]] = {}
        deaths: Counter[int] = Counter()
        size = 1
        while (waiting or out) and not stop.due:
            # One batch is queued behind each worker, so that none idles while results are saved.
            while waiting and len(out) < 2 * self._width:
                share = max(1, min(size, len(waiting) // (2 * self._width)))
                batch = [waiting.popleft() for _ in range(share)]
                out[self._submit(work, [tasks[index] for index in batch])] = batch
            for future in wait(out, _POLL_SECONDS, FIRST_COMPLETED).done:
                batch = out.pop(future)
                try:
                    done = future.result()
                except BrokenExecutor:
                    done = []
                    deaths.update(batch)
                    if any(deaths[index] > _MAX_DEATHS for index in batch):
                        raise ArcadeError(
                            "worker processes keep dying (out of memory?): resume with fewer --jobs"
                        ) from None
                waiting.extendleft(reversed(batch[len(done) :]))
                size = 2 * len(done)
                if done:
                    yield done


def _set_up_worker(threads: int) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    sys.stdout = sys.stderr
    # Ctrl+C is the parent's to handle, and a parent that is killed takes its workers with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


@contextmanager
def processes(jobs: int) -> Iterator[Mapper]:
    """`jobs` local workers, each keeping its models loaded until the block ends."""
    threads = max(1, (psutil.cpu_count(logical=False) or 1) // jobs)
    others = set(multiprocessing.active_children())

    def start() -> ProcessPoolExecutor:
        # Forking a process that has threads, as torch and the display do, can deadlock.
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(jobs, context, _set_up_worker, (threads,))

    executor = start()

    def submit(*arguments: Any) -> Future[Any]:
        nonlocal executor
        try:
            return executor.submit(work_a_while, *arguments)
        except BrokenExecutor:
            executor = start()
            return submit(*arguments)

    try:
        yield Workers(submit, jobs)
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        executor.shutdown(cancel_futures=True)
