"""Writes chess's exam suite into the package. It needs Stockfish, and about three CPU-minutes.

python scripts/write_chess_suite.py
"""

from collections.abc import Mapping, Sequence

from rich.progress import track

from decision_arcade.oracles import stockfish
from decision_arcade.rules.chess_state import State
from decision_arcade.runner.exams import drawing, shipped
from decision_arcade.turn import Turn
from enginechess import Chess

GAMES = 1500


class Scout(Chess):
    """Finds the high stakes at a glance, so that the oracle values only what is kept."""

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        scores = stockfish.engine().search(state.board().fen(), "depth 1")
        return {key: scores[key].win_probability for key in keys}


def quick_expert(turn: Turn) -> str:
    """Strong play for a small part of the oracle's work, since it scores one move and not all."""
    return next(iter(stockfish.engine().search(turn.state.board().fen(), "nodes 1000", lines=1)))


def main() -> None:
    chess, scout = Chess(), Scout()
    styles = drawing.styles_of(chess, quick_expert)
    met: set[int] = set()
    games = []
    for index in track(range(GAMES), "games"):
        records = []
        for position in drawing.sample(scout, "hinted", index, styles, most_rivals=2):
            # A position with no text is one whose hints tell of a repetition, which a FEN loses.
            if position.text and position.id not in met:
                state = chess.from_position(position.text, 0)
                valued = position._replace(values=chess.values(state, tuple(position.values)))
                if drawing.has_stake(chess, valued):
                    met.add(position.id)
                    records.append(shipped.record(valued))
        if records:
            games.append(records)
    shipped.write(chess, shipped.Shipment(chess.oracle_id(), games))
    print(f"{len(met):,} positions from {len(games):,} games in {shipped.file_of(chess)}")


if __name__ == "__main__":
    main()
