"""The device that local models run on, and the one lock on the GPU."""

import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from decision_arcade import settings

_CGROUP = Path("/sys/fs/cgroup")
# Apple's GPU aborts the process when two threads use it at once.
_gpu = threading.RLock()


def choose(setting: str | None = None) -> str:
    """The device that `setting` or ARCADE_DEVICE names, else the GPU if there is one."""
    import torch

    named = ((setting and settings.text(setting)) or settings.text("ARCADE_DEVICE")).lower()
    if named not in ("", "auto"):
        return str(torch.device(named))
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def lock(device: str) -> AbstractContextManager[object]:
    """Held for all work on `device`, moving weights to it included."""
    return nullcontext() if device == "cpu" else _gpu


def free_bytes(device: str) -> int:
    """The memory left for weights. All of them pass through main memory."""
    import psutil

    free = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):  # A container's limit, where there is one.
        used = dict(line.split() for line in (_CGROUP / "memory.stat").read_text().splitlines())
        free = min(free, int((_CGROUP / "memory.max").read_text()) - int(used["anon"]))
    if device.startswith("cuda"):
        import torch

        return min(free, torch.cuda.mem_get_info(device)[0])
    return free


def release(device: str) -> None:
    """Hands the memory of dropped weights back to the system."""
    import gc

    import torch

    gc.collect()
    if device != "cpu":
        getattr(torch, torch.device(device).type).empty_cache()
