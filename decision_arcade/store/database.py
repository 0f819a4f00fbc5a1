"""The SQLite file, shared by any number of threads and processes."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from decision_arcade import settings
from decision_arcade.errors import StoreError

SCHEMA_VERSION = 1
FILE_NAME = "arcade.sqlite3"
_SCHEMA_FOLDER = Path(__file__).with_name("schema")
_BUSY_SECONDS = 60


class Store:
    """Hands out connections. The other modules of this package hold the queries."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or settings.home() / FILE_NAME
        self._idle: list[sqlite3.Connection] = []
        # Threads queue here, which is quicker and fairer than SQLite's sleep and retry.
        self._write_lock = threading.Lock()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(
                f"cannot make {self.path.parent}: {error.strerror} (ARCADE_HOME sets the folder)"
            ) from error
        self._prepare()

    def _prepare(self) -> None:
        with self.reading() as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > SCHEMA_VERSION:
            raise StoreError(f"{self.path} was written by a newer Decision Arcade: upgrade")
        if version == 0:
            self._create()

    def _create(self) -> None:
        from filelock import FileLock

        # SQLite does not wait for others when it switches to WAL, so creators take turns.
        with FileLock(f"{self.path}.lock"), self.reading() as db:
            if db.execute("PRAGMA user_version").fetchone()[0] == 0:
                tables = "\n".join(f.read_text() for f in sorted(_SCHEMA_FOLDER.glob("*.sql")))
                db.execute("PRAGMA journal_mode = WAL")
                db.executescript(
                    f"BEGIN IMMEDIATE; {tables} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"
                )

    def _connection(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            db = sqlite3.connect(
                self.path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            db.row_factory = sqlite3.Row
            # In WAL mode NORMAL loses nothing when a process dies, and spares a sync per commit.
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL;")
            return db

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that is this thread's until the block ends."""
        try:
            db = self._connection()
            try:
                yield db
            finally:
                db.rollback()
                self._idle.append(db)
        except sqlite3.Error as error:
            raise StoreError(f"cannot use {self.path}: {error}") from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, committed as the block ends. Blocks must not nest."""
        with self._write_lock, self.reading() as db:
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.commit()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


@contextmanager
def opened(save: bool = True) -> Iterator[Store]:
    """The user's store, or one that is gone when the block ends."""
    with ExitStack() as stack:
        scratch = None if save else Path(stack.enter_context(TemporaryDirectory()), FILE_NAME)
        yield stack.enter_context(closing(Store(scratch)))
