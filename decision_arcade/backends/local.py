"""What the adapters of in-process models share: finding, loading, placing and unloading weights."""

import hashlib
import inspect
import shlex
import sys
import threading
import time
from abc import abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from importlib import metadata
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, Self

from decision_arcade import __version__
from decision_arcade.backends import device
from decision_arcade.backends.base import Backend
from decision_arcade.backends.checkpoint import Checkpoint, Layout, content_hash
from decision_arcade.errors import BackendError
from decision_arcade.game import Json

_SPARE_BYTES = 2**29
_IDLE_SECONDS = 10
_REMEMBER_FAILURE_SECONDS = 30

# transformers patches torch's globals while it builds a model, and its lazy imports race. So
# builds take turns; downloads, hashing and the decisions of loaded models never wait here.
_building = threading.Lock()
_loaded: set["LocalBackend"] = set()


def pip_install(*requirements: str, python: str = sys.executable) -> str:
    """The command, naming the interpreter, since a launcher's environment is never activated."""
    return shlex.join([python, "-m", "pip", "install", *requirements])


class LocalBackend(Backend):
    """A family of checkpoints. An adapter gives `open`, `misfit`, `reply` and the attributes."""

    family: ClassVar[str]
    layout: ClassVar[Layout]
    package: ClassVar[str]
    """The module that must be installed."""
    install: ClassVar[str] = pip_install("decision-arcade[models]")
    network_path: ClassVar[str]
    """The attribute of `model` that is the whole torch module; empty if `model` is."""
    encoder_path: ClassVar[str]
    """The dotted attribute of `model` that is its transformer, where nearly all the time goes."""
    device_setting: ClassVar[str | None] = None
    gated: ClassVar[tuple[str, ...]] = ()
    """Repositories that are known to need a token."""
    deterministic: ClassVar[bool] = True
    """Whether a question always gets the same reply. If not, none is cached or sped up."""

    def __init__(self, source: str | Path | None) -> None:
        self.checkpoint = None if source is None else Checkpoint(source, self.layout, self.gated)
        super().__init__(f"{self.family}:{self.checkpoint.source}" if self.checkpoint else "")
        self.model: Any = None
        """What `open` gave. It is there throughout a `session`."""
        self.prepared: dict[str, Any] = {}
        """What a fast path has made of the weights, by its name. It is dropped with them."""
        self.device = "cpu"
        self._signature: str | None = None
        self._stamp = self.checkpoint.stamp() if self.checkpoint else ()
        self._folder: Path | None = None
        self._hash: str | None = None
        self._precision: str | None = None
        self._preparing = threading.RLock()
        self._loading = False
        self._failure: tuple[float, str] | None = None
        self._last_used = self._memory_checked = 0.0

    @classmethod
    def around(cls, model: Any) -> Self:
        """The adapter for a model that the caller has loaded. It is never moved or unloaded."""
        backend = cls(None)
        backend.model = model
        backend.device = str(next(backend.network.parameters()).device)
        backend._precision = backend.precision()
        return backend

    @abstractmethod
    def open(self, folder: Path) -> Any:
        """Loads a checkpoint on the CPU, through the family's package."""

    def move(self, model: Any, target: str) -> None:
        """Puts what `open` gave on the GPU."""
        import torch

        self._network_of(model).to(target)
        if self.network_path:
            model.device = torch.device(target)

    def precision(self) -> str:
        return str(next(self.network.parameters()).dtype).removeprefix("torch.")

    def configuration(self) -> object:
        """What decides a loaded model's answers besides its weights."""
        return None

    def _network_of(self, model: Any) -> Any:
        return attrgetter(self.network_path)(model) if self.network_path else model

    @property
    def network(self) -> Any:
        return self._network_of(self.model)

    @property
    def encoder(self) -> Any:
        return attrgetter(self.encoder_path)(self.model)

    def identity(self) -> Hashable:
        # A folder that was trained again is another model.
        return super().identity(), self._stamp

    def unavailable(self) -> str | None:
        if self.model is not None or not self.checkpoint:
            return None
        for module in (self.package, "torch", "transformers"):
            if not find_spec(module):
                return f"the package {module} is missing: {self.install}"
        if self._failure and time.monotonic() < self._failure[0]:
            return self._failure[1]
        return self.checkpoint.unavailable()

    @property
    def loading(self) -> bool:
        return self._loading

    @property
    def needs_download(self) -> bool:
        return self.checkpoint is not None and self.checkpoint.on_disk() is None

    def size(self) -> str | None:
        folder = self.checkpoint and self.checkpoint.on_disk()
        return f"{self._bytes(folder) / 1e6:,.0f} MB" if folder else None

    def checkpoint_bytes(self) -> int:
        """0 until the checkpoint has been fetched."""
        return self._bytes(self._folder) if self._folder else 0

    def _bytes(self, folder: Path) -> int:
        return sum(file.stat().st_size for file in self.layout.files(folder))

    def describe(self) -> Json:
        checkpoint, folder = self.checkpoint, self._folder
        installed = metadata.distributions(name=self.package)
        source = checkpoint.source if checkpoint else None
        return {
            "family": self.family,
            # Runs get published, and where a folder lies on this machine tells a reader nothing.
            "checkpoint": Path(source).name if source and Path(source).is_absolute() else source,
            "revision": checkpoint.commit(folder) if checkpoint and folder else None,
            "precision": self._precision,
            "device": self.device if self._precision else None,
            "packages": {each.name: each.version for each in installed},
        }

    def fingerprint(self) -> str:
        if not self.checkpoint:
            return f"{self.family}:{self._hash_tensors()}"
        if not self._hash:
            with self._preparation():
                self._fetch()
        return f"{self.family}:{self._hash}"

    def signature(self) -> str:
        """All that decides a reply besides the question: weights, precision, device and code."""
        if not self._signature:
            self.load()
            versions = [
                each.version
                for name in (self.package, "torch", "transformers")
                for each in metadata.distributions(name=name)
            ]
            own = Path(__file__).parent
            adapters = (kind for kind in type(self).__mro__ if issubclass(kind, Backend))
            files = [Path(inspect.getfile(kind)) for kind in adapters]
            files += sorted(own.glob("fast/*.py"))
            code = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
            facts = self.fingerprint(), self._precision, self.device, __version__, versions, code
            self._signature = repr(facts)
        return self._signature

    def _hash_tensors(self) -> str:
        """Hashed afresh each time, since the caller may train the model between two runs."""
        import torch

        digest = hashlib.sha256(repr(self.configuration()).encode())
        with device.lock(self.device):
            for name, tensor in self.network.state_dict().items():
                digest.update(name.encode())
                digest.update(tensor.cpu().reshape(-1).view(torch.uint8).numpy())
        return digest.hexdigest()

    @contextmanager
    def _preparation(self) -> Iterator[None]:
        """One thread prepares; those that waited for it share its failure."""
        with self._preparing:
            if reason := self.unavailable():
                raise BackendError(reason)
            self._loading = True
            try:
                yield
            except Exception as error:
                reason = str(error)
                if not isinstance(error, BackendError):
                    cause = reason.strip().partition("\n")[0]
                    reason = f"cannot load {self.spec}: {type(error).__name__}: {cause}"
                self._failure = time.monotonic() + _REMEMBER_FAILURE_SECONDS, reason
                raise BackendError(reason) from error
            finally:
                self._loading = False

    def _fetch(self) -> Path:
        assert self.checkpoint
        folder = self._folder = self._folder or self.checkpoint.fetch()
        found = content_hash(folder, self.layout.files(folder))
        if self._hash not in (None, found):
            raise BackendError(f"{self.checkpoint.source} changed while in use: start again")
        self._hash = found
        return folder

    def load(self) -> None:
        if self.model is not None:
            return
        with self._preparation():
            if self.model is not None:
                return
            folder = self._fetch()
            with _building:
                self.device = device.choose(self.device_setting)
                # Weights stored at half precision double as they load.
                _make_room(2 * self._bytes(folder), self.device)
                model = self.open(folder)
            if self.device != "cpu":
                with device.lock(self.device):
                    self.move(model, self.device)
            self.model, self._last_used = model, time.monotonic()
            self._precision = self.precision()
            _loaded.add(self)

    @contextmanager
    def session(self) -> Iterator[None]:
        with super().session(), device.lock(self.device):
            import torch

            with torch.inference_mode():
                yield
            self._last_used = time.monotonic()
        if self._last_used - self._memory_checked >= _IDLE_SECONDS:
            self._memory_checked = self._last_used
            _make_room(0, self.device)

    def unload(self) -> None:
        """Drops the weights unless a decision is under way. The next one loads them again."""
        if self.checkpoint and self._slots.acquire(blocking=False):
            try:
                with device.lock(self.device):
                    _loaded.discard(self)
                    self.model = None
                    self.prepared.clear()
                    device.release(self.device)
            finally:
                self._slots.release()


def _make_room(needed: int, target: str) -> None:
    """Unloads idle models, the longest unused first, until `needed` bytes are free."""
    for backend in sorted(_loaded.copy(), key=lambda each: each._last_used):
        if device.free_bytes(target) >= needed + _SPARE_BYTES:
            return
        if time.monotonic() - backend._last_used >= _IDLE_SECONDS:
            backend.unload()
