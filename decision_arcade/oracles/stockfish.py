"""Stockfish as a pure function from a position to a score for each legal move.

It speaks UCI directly: `chess.engine` replays every line of every iteration, which takes as long
as these short searches do, and its event loop's thread keeps the interpreter from exiting.
"""

import atexit
import math
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from decision_arcade import settings
from decision_arcade.errors import BackendError

NODES = 20_000
TIMEOUT_SECONDS = 30.0
_MAX_MOVES = 256
_CENTIPAWN_SLOPE = 0.00368208  # The curve that Lichess fitted to its players' results.
_MATE_BAND = 0.01
_SCORED_LINE = re.compile(r" multipv (\d+) score (cp|mate) (-?\d+) .*\bpv (\w+)")


class Score(NamedTuple):
    """Centipawns, or moves until mate (negative if mated), for the side to move."""

    amount: int
    is_mate: bool = False

    @property
    def win_probability(self) -> float:
        """A draw counts half. Mates lie beyond every other score, the faster the further."""
        if self.is_mate:
            doubt = _MATE_BAND * (1 - 1 / max(abs(self.amount), 1))
            return 1 - doubt if self.amount > 0 else doubt
        share = (1 + math.tanh(_CENTIPAWN_SLOPE * self.amount / 2)) / 2
        return _MATE_BAND + (1 - 2 * _MATE_BAND) * share


class Stockfish:
    """One engine process, started on first use and again after a failure. Threads take turns."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        atexit.register(self.close)

    def name(self) -> str:
        for line in self._ask("uci", until="uciok"):
            if line.startswith("id name Stockfish"):
                return line.removeprefix("id name ").strip()
        raise BackendError(f"{self.path} is not Stockfish")

    def search(self, fen: str, limit: str, lines: int = _MAX_MOVES) -> dict[str, Score]:
        """The scores of the best `lines` moves, up to a UCI `limit` such as `depth 5`."""
        commands = (
            "setoption name Hash value 1",
            f"setoption name MultiPV value {lines}",
            "ucinewgame",
            f"position fen {fen}",
            f"go {limit}",
        )
        found = map(_SCORED_LINE.search, self._ask("\n".join(commands), until="bestmove"))
        last_by_rank = {line[1]: line.groups()[1:] for line in found if line}
        return {
            move: Score(int(amount), unit == "mate") for unit, amount, move in last_by_rank.values()
        }

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()

    def _ask(self, commands: str, until: str) -> list[str]:
        with self._lock:
            try:
                return self._exchange(commands, until)
            except BaseException as error:
                # Also after Ctrl+C: the rest of this reply must not pass for the next one.
                self.close()
                if isinstance(error, OSError | EOFError):
                    raise BackendError(f"Stockfish at {self.path} failed: {error}") from error
                raise

    def _exchange(self, commands: str, until: str) -> list[str]:
        if self._process is None or self._process.poll() is not None:
            self.close()
            # In a session of its own it misses the terminal's Ctrl+C, so that finished games can
            # still be graded. It quits when its input closes, even if this process is killed.
            self._process = subprocess.Popen(
                [self.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        process = self._process
        assert process.stdin and process.stdout
        watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            print(commands, file=process.stdin, flush=True)
            reply: list[str] = []
            for line in process.stdout:
                if line.startswith(until):
                    return reply
                reply.append(line)
        finally:
            watchdog.cancel()
        raise EOFError(f"it exited, or gave no {until!r} within {TIMEOUT_SECONDS:g} seconds")


@cache
def _engine_at(path: str, _owner: int) -> Stockfish:
    return Stockfish(path)


def engine() -> Stockfish:
    """The engine at `STOCKFISH_PATH`, on PATH or where Debian puts it."""
    if chosen := settings.text("STOCKFISH_PATH"):
        path = shutil.which(os.path.expanduser(chosen))
        advice = f"STOCKFISH_PATH is {chosen}, which is not a program"
    else:
        path = shutil.which("stockfish") or shutil.which("/usr/games/stockfish")
        advice = (
            "Stockfish is not installed: run `apt install stockfish` or `brew install stockfish`, "
            "or set STOCKFISH_PATH"
        )
    if path is None:
        raise BackendError(advice)
    # A forked worker must not share its parent's pipes.
    return _engine_at(path, os.getpid())


_name = cache(Stockfish.name)


def version() -> str:
    """Such as "Stockfish 15.1". Raises `BackendError` with the fix if there is none."""
    return _name(engine())


@lru_cache(maxsize=2048)
def _win_probabilities(stockfish: Stockfish, fen: str, moves: int) -> Mapping[str, float]:
    scores = stockfish.search(fen, f"nodes {NODES}")
    if len(scores) < moves:
        # In a wild position the nodes can run out before every move has been looked at.
        scores = stockfish.search(fen, "depth 1")
    if len(scores) < moves:
        raise BackendError(f"Stockfish scored {len(scores)} of the {moves} moves in {fen}")
    return {move: round(score.win_probability, 5) for move, score in scores.items()}


def win_probabilities(fen: str, moves: int) -> Mapping[str, float]:
    """The mover's chance after each of a legal position's `moves` moves, by UCI key."""
    return _win_probabilities(engine(), fen, moves)
