"""Numba's threads, held to torch's count."""

import threading

import numba
import torch

kernel_threads = threading.Lock()
"""Held while a parallel kernel runs. Without OpenMP, Numba aborts if two run at once."""


def follow_torch() -> None:
    """Gives this thread's kernels as many threads as torch has, so that both share one team."""
    count = torch.get_num_threads()
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
    # Starting Numba's threads resets OpenMP's count, which is torch's too.
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)
