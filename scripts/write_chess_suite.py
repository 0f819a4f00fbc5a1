"""Writes chess's exam suite into the package. It needs Stockfish, and about six CPU-minutes.

python scripts/write_chess_suite.py
"""

from rich.progress import track

from decision_arcade import catalog
from decision_arcade.oracles import stockfish
from decision_arcade.runner.exams import drawing, shipped
from decision_arcade.turn import Turn

GAMES = 1500


def quick_expert(turn: Turn) -> str:
    """Strong play at a tenth of the oracle's cost, since it scores one move and not all."""
    return next(iter(stockfish.engine().search(turn.state.board().fen(), "nodes 1000", lines=1)))


def main() -> None:
    chess = catalog.game("chess")
    styles = drawing.styles_of(chess, quick_expert)
    met: set[int] = set()
    games = []
    for index in track(range(GAMES), "games"):
        # A position with no text is one whose hints tell of a repetition, which a FEN loses.
        drawn = drawing.sample(chess, "hinted", index, styles)
        new = {each.id: each for each in drawn if each.text and each.id not in met}
        met.update(new)
        if new:
            games.append([shipped.record(position) for position in new.values()])
    shipped.write(chess, shipped.Shipment(chess.oracle_id(), games))
    print(f"{len(met):,} positions from {len(games):,} games in {shipped.file_of(chess)}")


if __name__ == "__main__":
    main()
