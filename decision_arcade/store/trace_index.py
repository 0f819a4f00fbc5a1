"""What makes a million traces quick to search and cheap to write.

Traces fall by id into blocks. As a block fills, it gets one digest for each run, game and model in
it: their game ids, and each distinct line of their text with the traces that hold it. Games repeat
most of their lines, so a search reads about a tenth of the text, and finds any substring. SQLite's
trigram index would find the same, but writes an entry for each character of each trace.
"""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

BLOCK = 512
_MASK_BYTES = BLOCK // 8


class Digest(NamedTuple):
    run_id: str | None
    game: str
    model: str
    size: int
    game_id: str
    lines: bytes
    holders: bytes
    """Compressed: for each line, a mask with a bit for each trace of the block."""


def id_range(block: int) -> tuple[int, int]:
    return block * BLOCK, (block + 1) * BLOCK - 1


def open_block(db: sqlite3.Connection) -> int:
    """The block that the next trace will join. All before it have their digests."""
    row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'traces'").fetchone()
    return int(row[0] + 1) // BLOCK if row else 0


def searchable(line: str) -> bytes:
    """A line or a query, without its letter case and its runs of white space."""
    return " ".join(line.casefold().split()).encode(errors="surrogatepass")


def _lines(row: sqlite3.Row) -> list[str]:
    question, answer = json.loads(row["question"]), json.loads(row["answer"] or "{}")
    said = (row["error"], answer.get("invalid"), *answer.get("detail", {}).values())
    texts = [
        *(row["game_id"], row["game"], row["model"], question["state"], question["instructions"]),
        *(f"{option['key']}: {option['text']}" for option in question["options"]),
        *(text for text in said if isinstance(text, str)),
    ]
    return "\n".join(texts).split("\n")


def digests(db: sqlite3.Connection, block: int) -> Iterator[Digest]:
    groups = defaultdict(list)
    for row in db.execute("SELECT * FROM traces WHERE id BETWEEN ? AND ?", id_range(block)):
        groups[row["run_id"], row["game"], row["model"]].append(row)
    for (run_id, game, model), rows in groups.items():
        masks: defaultdict[str, int] = defaultdict(int)
        for row in rows:
            bit = 1 << row["id"] % BLOCK
            for line in _lines(row):
                masks[line] |= bit
        game_ids = " ".join({row["game_id"] for row in rows})
        packed = zlib.compress(b"".join(mask.to_bytes(_MASK_BYTES) for mask in masks.values()), 1)
        lines = b"\n".join(map(searchable, masks))
        yield Digest(run_id, game, model, len(rows), game_ids, lines, packed)


def seal(db: sqlite3.Connection, block: int) -> None:
    db.executemany(
        f"INSERT INTO trace_digests (block, {', '.join(Digest._fields)}) VALUES (?{', ?' * 7})",
        [(block, *digest) for digest in digests(db, block)],
    )


def holding(
    needles: Sequence[bytes], texts: Iterable[tuple[bytes, bytes]], block: int
) -> list[int]:
    """The ids of the traces that hold every needle, from digests' `lines` and `holders`."""
    found = 0
    for lines, holders in texts:
        if all(needle in lines for needle in needles):
            masks, common = zlib.decompress(holders), -1
            for needle in needles:
                common &= _mask_of(needle, lines, masks)
            found |= common
    return [block * BLOCK + at for at in range(found.bit_length()) if found >> at & 1]


def _mask_of(needle: bytes, lines: bytes, masks: bytes) -> int:
    mask = line = start = 0
    while (at := lines.find(needle, start)) >= 0:
        line += lines.count(b"\n", start, at)
        mask |= int.from_bytes(masks[line * _MASK_BYTES : (line + 1) * _MASK_BYTES])
        start = at + len(needle)
    return mask
