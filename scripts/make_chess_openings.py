"""Writes decision_arcade/data/chess_openings.txt: balanced eight-ply openings, one a line.

Each move is drawn from those that Stockfish rates near its best, and a line is kept if a longer
search finds it level and no earlier line reaches the same position. Another Stockfish version
gives other openings, and other openings need a new version of the game.
"""

from functools import cache
from itertools import count
from pathlib import Path

import chess

from decision_arcade.luck import Luck
from decision_arcade.oracles import stockfish

TARGET = Path(__file__).parents[1] / "decision_arcade" / "data" / "chess_openings.txt"
OPENINGS = 1000
NEAR_BEST_CENTIPAWNS = 40
LEVEL_CENTIPAWNS = 50
CHOICE_DEPTHS = (16, 14, 11, 9, 7, 6, 6, 6)
"""For each ply. Many lines share their first moves, so those can afford a deeper search."""
CHECK_DEPTH = 12


@cache
def sound_moves(fen: str, depth: int) -> list[str]:
    scores = stockfish.engine().search(fen, f"depth {depth}", lines=4)
    amounts = {move: score.amount for move, score in scores.items() if not score.is_mate}
    floor = max(amounts.values()) - NEAR_BEST_CENTIPAWNS
    return sorted(move for move, amount in amounts.items() if amount >= floor)


def is_level(fen: str) -> bool:
    (score,) = stockfish.engine().search(fen, f"depth {CHECK_DEPTH}", lines=1).values()
    return not score.is_mate and abs(score.amount) <= LEVEL_CENTIPAWNS


def main() -> None:
    lines, reached = [], set()
    for attempt in count():
        board, sans = chess.Board(), []
        for ply, depth in enumerate(CHOICE_DEPTHS):
            moves = sound_moves(board.fen(), depth)
            move = moves[Luck("chess openings", attempt).below(len(moves), "move", ply)]
            sans.append(board.san_and_push(chess.Move.from_uci(move)))
        if board.epd() not in reached and is_level(board.fen()):
            lines.append(" ".join(sans))
        reached.add(board.epd())
        if len(lines) == OPENINGS:
            break
    TARGET.write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(f"{len(lines)} openings from {attempt + 1} tries, by {stockfish.version()}")


if __name__ == "__main__":
    main()
