"""Drop7's rules, in the subset of Python that Numba compiles, so the engine and search share them.

A board is 49 bytes, a column at a time from the floor up. A byte is 0 for an empty cell, else a
disc's number plus `LAYER` for each hit that its cover still needs.
"""

from collections.abc import MutableSequence, Sequence

Cells = MutableSequence[int]
Frames = list[tuple[str, bytes, list[int], int]] | None
"""If given, gets each stage of a move: its kind, the board, the cells that clear, and points."""

SIZE = 7
CELLS = SIZE * SIZE
LAYER = 16
COVER = 2 * LAYER
UNKNOWN = 8
"""Stands for a hidden number. No run is this long, so it never clears."""
MOVES_PER_RISE = 5
RISE_POINTS = 17_000
EMPTY_BOARD_POINTS = 70_000
POINTS, CLEARS, CRACKS, REVEALS, DEPTH = range(5)
"""The places of a tally."""
TALLY_SIZE = 5


def height(board: Cells, column: int) -> int:
    discs = 0
    while discs < SIZE and board[column * SIZE + discs]:
        discs += 1
    return discs


def matches(board: Cells) -> int:
    """A bit for each cell whose number is the length of its run, across or down."""
    found = 0
    for column in range(SIZE):
        discs = height(board, column)
        for cell in range(column * SIZE, column * SIZE + discs):
            if board[cell] == discs:
                found |= 1 << cell
            if cell < SIZE or not board[cell - SIZE]:
                end = cell
                while end < CELLS and board[end]:
                    end += SIZE
                for member in range(cell, end, SIZE):
                    if board[member] * SIZE == end - cell:
                        found |= 1 << member
    return found


def clear(board: Cells, found: int, depth: int, tally: Cells) -> None:
    """One step of a chain: removes the found discs, hits the covers beside them, lets all fall."""
    tally[DEPTH] = max(tally[DEPTH], depth)
    for floor in range(0, CELLS, SIZE):
        landing = floor
        for cell in range(floor, floor + SIZE):
            disc = board[cell]
            if not disc:
                break
            board[cell] = 0
            if found >> cell & 1:
                tally[CLEARS] += 1
                tally[POINTS] += int(7 * depth**2.5 + 1e-6)
                continue
            if disc > LAYER:
                hits = (found << SIZE >> cell & 1) + (found >> SIZE >> cell & 1)
                hits += cell > floor and found >> (cell - 1) & 1
                hits += cell < floor + SIZE - 1 and found >> (cell + 1) & 1
                if hits:
                    disc -= LAYER * min(hits, disc // LAYER)
                    tally[CRACKS if disc > LAYER else REVEALS] += 1
            board[landing] = disc
            landing += 1


def chain(board: Cells, tally: Cells, frames: Frames) -> None:
    """Clears until the board is at rest."""
    depth, found = 1, matches(board)
    while found:
        before = tally[POINTS]
        clear(board, found, depth, tally)
        if is_empty(board):
            tally[POINTS] += EMPTY_BOARD_POINTS
        if frames is not None:
            cleared = [cell for cell in range(CELLS) if found >> cell & 1]
            frames.append(("clear", bytes(board), cleared, tally[POINTS] - before))
        depth, found = depth + 1, matches(board)


def is_empty(board: Cells) -> bool:
    return discs_in_row(board, 0) == 0


def discs_in_row(board: Cells, row: int) -> int:
    discs = 0
    for cell in range(row, CELLS, SIZE):
        discs += board[cell] > 0
    return discs


def overflows(board: Cells, rises: bool) -> bool:
    """Whether a board at rest ends the game: a rise would push a disc out, or no column is open."""
    return discs_in_row(board, SIZE - 1) >= (1 if rises else SIZE)


def play(
    board: Cells, column: int, disc: int, row: Sequence[int], tally: Cells, frames: Frames
) -> bool:
    """One move, then a rise of the hidden numbers in `row`, if any. False if the game is over."""
    board[column * SIZE + height(board, column)] = disc
    if frames is not None:
        frames.append(("drop", bytes(board), [], 0))
    chain(board, tally, frames)
    if len(row):
        if overflows(board, True):
            return False
        for cell in range(CELLS - 1, -1, -1):
            board[cell] = board[cell - 1] if cell % SIZE else COVER + row[cell // SIZE]
        tally[POINTS] += RISE_POINTS
        if frames is not None:
            frames.append(("rise", bytes(board), [], RISE_POINTS))
        chain(board, tally, frames)
    return not overflows(board, False)
