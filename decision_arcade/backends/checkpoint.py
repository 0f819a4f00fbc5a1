"""Where weights are kept, a folder or a hub repository, and what they hash to."""

import hashlib
import os
import re
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from decision_arcade import settings
from decision_arcade.errors import BackendError, InputError

TOKENIZER_FILES = (
    "tokenizer*",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "chat_template.*",
    "*.model",
)
_HUB_ID = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>[\w./-]+))?")
_REMEMBER_HASH_FROM_BYTES = 2**20
_LOG_LINE_SECONDS = 5


class Layout(NamedTuple):
    """A family's files, as glob patterns within a checkpoint."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    unhashed: tuple[str, ...] = ()
    """Files that the family's package rewrites as it loads."""

    def missing(self, folder: Path) -> list[str]:
        return [pattern for pattern in self.required if not any(folder.glob(pattern))]

    def files(self, folder: Path) -> list[Path]:
        found = {file for each in self.required + self.optional for file in folder.glob(each)}
        found -= {folder / name for name in self.unhashed}
        return sorted(file for file in found if file.is_file())


class Checkpoint:
    """A folder, or `owner/name[@revision]` on the Hugging Face Hub."""

    def __init__(self, source: str | Path, layout: Layout, gated: Container[str] = ()) -> None:
        self.layout = layout
        self._gated = gated
        self.repository: str | None = None
        self.revision: str | None = None
        path = Path(os.path.expanduser(source))
        self._folder = Path(os.path.abspath(path))
        if os.path.isdir(path):
            if missing := layout.missing(path):
                raise InputError(f"{source} is not a checkpoint of this family: no {missing[0]}")
            self.source = str(self._folder)
        elif (match := _HUB_ID.fullmatch(str(source))) and not os.path.exists(path):
            self.repository, self.revision = match["repository"], match["revision"]
            self.source = str(source)
            # Far likelier a mistyped folder than a hub owner with the name of a folder here.
            if not self.revision and path.parent.is_dir() and not self.on_disk():
                raise InputError(f"there is no folder {source} (for a hub id, add @main)")
        else:
            raise InputError(f"{source} is neither a folder nor a hub id such as owner/name")

    def stamp(self) -> tuple[str, ...]:
        """Changes when a folder's files do. It reads none of them."""
        return () if self.repository else tuple(map(_stamp, self.layout.files(self._folder)))

    def on_disk(self) -> Path | None:
        """The folder, if the checkpoint needs no download."""
        if not self.repository:
            return self._folder
        if not find_spec("huggingface_hub"):
            return None
        from huggingface_hub import try_to_load_from_cache

        anchor = self.layout.required[0]
        cached = try_to_load_from_cache(self.repository, anchor, revision=self.revision)
        folder = Path(cached).parent if isinstance(cached, str) else None
        return folder if folder and not self.layout.missing(folder) else None

    def unavailable(self) -> str | None:
        """What stands in the way of a download, as far as is known without the network."""
        if self.on_disk():
            return None
        from huggingface_hub import constants, get_token

        if constants.HF_HUB_OFFLINE:
            return f"offline, and {self.source} is not downloaded: unset HF_HUB_OFFLINE for one run"
        return self._gated_advice() if self.repository in self._gated and not get_token() else None

    def _gated_advice(self) -> str:
        page = f"https://huggingface.co/{self.repository}"
        return f"the weights are gated: accept the terms at {page}, then set HF_TOKEN"

    def fetch(self) -> Path:
        """The folder, downloaded or brought up to date first if it is on the hub."""
        if not self.repository:
            return self._folder
        from huggingface_hub import snapshot_download

        try:
            with _progress_bar(self.repository) as bar:
                snapshot = snapshot_download(
                    self.repository,
                    revision=self.revision,
                    allow_patterns=[*self.layout.required, *self.layout.optional],
                    ignore_patterns=self._other_folders(),
                    tqdm_class=bar,
                )
        except OSError as error:
            raise BackendError(self._download_advice(error)) from error
        folder = Path(str(snapshot))
        if missing := self.layout.missing(folder):
            raise BackendError(f"{self.source} is not a checkpoint of this family: no {missing[0]}")
        return folder

    def _download_advice(self, error: OSError) -> str:
        from huggingface_hub.errors import GatedRepoError, HfHubHTTPError

        cause = error.__cause__ if isinstance(error.__cause__, HfHubHTTPError) else error
        if isinstance(cause, GatedRepoError):
            return self._gated_advice()
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
            return (
                f"{self.source} is no folder here, and the hub answers {cause.response.status_code}"
                " for it: check the name, or set HF_TOKEN if it is private"
            )
        said = str(error.__cause__ or error).strip().partition("\n")[0]
        return f"cannot download {self.source} ({said}): go online for one run, or name a folder"

    def _other_folders(self) -> list[str]:
        """On the hub `*` also matches `/`, which would bring exports and sibling checkpoints."""
        patterns = self.layout.required + self.layout.optional
        return [f"*/{pattern}" for pattern in patterns if pattern.startswith("*")]

    def commit(self, folder: Path) -> str | None:
        """The hub revision that `fetch` gave: the cache names each snapshot by it."""
        return folder.name if self.repository else None


@contextmanager
def _progress_bar(repository: str) -> Iterator[Any]:
    from tqdm import tqdm

    class Download(tqdm):  # type: ignore[misc]
        """One bar of bytes, of the several that the hub makes, and only once bytes are due."""

        next_line = 0.0

        def __init__(self, *items: Any, **options: Any) -> None:
            shown = options.get("unit") == "B" and "Downloading" not in options.get("desc", "")
            own = {"unit": "B", "unit_scale": True, "mininterval": 0.2, "leave": False}
            super().__init__(*items, total=options.get("total"), disable=not shown, **own)
            bars.callback(self.close)

        def display(self, *args: Any, **options: Any) -> Any:
            self.desc = f"downloading {repository}"
            if sys.stderr.isatty():
                return self.total and super().display(*args, **options)
            # A log gets whole lines, and few: the hub redraws for every file that it finds.
            if self.total and monotonic() >= self.next_line:
                self.next_line = monotonic() + _LOG_LINE_SECONDS
                print(self, file=sys.stderr, flush=True)
            return False

    with ExitStack() as bars:
        yield Download


def _stamp(file: Path) -> str:
    found = file.stat()
    return f"{found.st_dev}-{found.st_ino}-{found.st_size}-{found.st_mtime_ns}-{found.st_ctime_ns}"


def _file_hash(file: Path) -> str:
    """SHA-256 of a file's content. A large file is read again only when it has been touched."""
    note = settings.home() / "hashes" / _stamp(file)
    with suppress(OSError):
        if len(known := note.read_text()) == 64:
            return known
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    if file.stat().st_size >= _REMEMBER_HASH_FROM_BYTES:
        with suppress(OSError):  # A read-only home costs time, nothing else.
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(digest)
    return digest


def content_hash(folder: Path, files: Iterable[Path]) -> str:
    """One hash of these files' names and content, whatever the folder is called."""
    lines = (f"{file.relative_to(folder).as_posix()} {_file_hash(file)}\n" for file in files)
    return hashlib.sha256("".join(lines).encode()).hexdigest()
