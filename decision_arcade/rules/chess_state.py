"""A chess game as an immutable value. python-chess's boards change, so each use gets its own."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import chess

from decision_arcade.errors import InputError
from decision_arcade.game import Outcome

WORTH = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
_FAULTS = {"OPPOSITE_CHECK": "the side that is not to move is in check"}


class Position(NamedTuple):
    """All that must be equal for a position to count as repeated."""

    kinds: tuple[int, int, int, int, int, int]
    white: int
    black: int
    turn: chess.Color
    castling: int
    en_passant: chess.Square | None

    @classmethod
    def of(cls, board: chess.Board) -> "Position":
        return cls(
            (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings),
            board.occupied_co[chess.WHITE],
            board.occupied_co[chess.BLACK],
            board.turn,
            board.castling_rights,
            board.ep_square if board.has_legal_en_passant() else None,
        )


class State(NamedTuple):
    position: Position
    quiet_plies: int
    move_number: int
    first_fen: str
    sans: str = ""
    """Each move since `first_fen`, after a space."""
    last: str | None = None
    earlier: tuple[Position, ...] = ()
    """The positions since the last capture or pawn move: no other can come again."""

    @classmethod
    def from_fen(cls, fen: str) -> "State":
        """Raises `InputError` for text that is no FEN, or a position that cannot arise."""
        try:
            board = chess.Board(fen)
        except ValueError as error:
            raise InputError(f"a chess position is a FEN: {error}") from error
        if status := board.status():
            names = (str(fault.name) for fault in status)
            faults = (_FAULTS.get(name, name.lower().replace("_", " ")) for name in names)
            raise InputError(f"illegal chess position: {', '.join(faults)}")
        return cls(Position.of(board), board.halfmove_clock, board.fullmove_number, board.fen())

    def board(self) -> chess.Board:
        board = chess.Board(None)
        kinds, white, black, board.turn, board.castling_rights, board.ep_square = self.position
        board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings = kinds
        board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK] = white, black
        board.occupied = white | black
        board.halfmove_clock, board.fullmove_number = self.quiet_plies, self.move_number
        return board

    def after(self, move: chess.Move) -> "State":
        board = self.board()
        san = board.san_and_push(move)
        return State(
            Position.of(board),
            board.halfmove_clock,
            board.fullmove_number,
            self.first_fen,
            f"{self.sans} {san}",
            move.uci(),
            (*self.earlier, self.position) if board.halfmove_clock else (),
        )


class Effect(NamedTuple):
    """What one move does."""

    move: chess.Move
    captured: chess.PieceType
    """0 for none."""
    castles: bool
    check: bool
    stuck: bool
    """Whether the opponent is left with no move."""
    exposed: bool
    """Whether the opponent can legally take the piece where it lands."""
    repeats: int
    """How often the new position has stood before."""

    @property
    def mate(self) -> bool:
        return self.check and self.stuck


@lru_cache(maxsize=64)
def effects(state: State) -> Mapping[str, Effect]:
    """Each legal move's effect, by UCI key. The guard, the hints and the oracle share one pass."""
    board = state.board()
    found = {}
    for move in list(board.generate_legal_moves()):
        target = board.piece_type_at(move.to_square) or 0
        captured = chess.PAWN if board.is_en_passant(move) else target
        castles = board.is_castling(move)
        board.push(move)
        exposed = board.has_legal_en_passant() or (
            board.is_attacked_by(board.turn, move.to_square)
            and any(board.generate_legal_moves(to_mask=chess.BB_SQUARES[move.to_square]))
        )
        stuck = not exposed and not any(board.generate_legal_moves())
        may_repeat = state.earlier and board.halfmove_clock
        repeats = state.earlier.count(Position.of(board)) if may_repeat else 0
        effect = Effect(move, captured, castles, board.is_check(), stuck, exposed, repeats)
        found[move.uci()] = effect
        board.pop()
    return found


def material(board: chess.Board) -> tuple[int, int]:
    """White's and Black's, in pawns."""
    white, black = (
        sum(worth * board.pieces_mask(kind, side).bit_count() for kind, worth in WORTH.items())
        for side in (chess.WHITE, chess.BLACK)
    )
    return white, black


def to_pgn(state: State, outcome: Outcome, players: Sequence[str]) -> str:
    # Imported here because it brings in asyncio, which playing does not need.
    from chess import pgn

    board = chess.Board(state.first_fen)
    for san in state.sans.split():
        board.push_san(san)
    game = pgn.Game.from_board(board)
    white, black = (" ".join(label.split()) for label in players)
    result = _RESULTS[outcome.scores[0]] if outcome.over else "*"
    game.headers.update(Event="Decision Arcade", White=white, Black=black, Result=result)
    if outcome.over:
        game.headers["Termination"] = "adjudication" if outcome.censored else "normal"
        game.end().comments = [str(outcome.reason)]
    return f"{game.accept(pgn.StringExporter())}\n"
