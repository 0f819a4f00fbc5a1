"""Chess, by python-chess's rules, from a thousand balanced openings."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from importlib.resources import files
from itertools import permutations
from types import MappingProxyType

import chess

from decision_arcade.errors import BackendError
from decision_arcade.game import Control, Game, Json, Option, Outcome, Question
from decision_arcade.oracles import stockfish
from decision_arcade.rules.chess_state import WORTH, Effect, State, effects, material, to_pgn

OPENINGS = (files("decision_arcade") / "data/chess_openings.txt").read_text("utf-8").splitlines()
WINNING_LEAD = 5
GUARD_KEEPS = 14
SIDES = (chess.WHITE, chess.BLACK)
INSTRUCTIONS = (
    "Choose the best chess move for the side to move. Checkmate if you can, win material, "
    "and do not leave your pieces where they can be taken for less."
)
_CENTRALITY = tuple(
    min(file, 7 - file) + min(rank, 7 - rank) for rank in range(8) for file in range(8)
)
_FIFTY_MOVES, _FIFTY_MOVES_WARNING = 100, 80


@lru_cache(maxsize=len(OPENINGS))
def _opening(number: int) -> State:
    def play(state: State, san: str) -> State:
        return state.after(state.board().parse_san(san))

    return reduce(play, OPENINGS[number].split(), State.from_fen(chess.STARTING_FEN))


def _rank(effect: Effect) -> tuple[bool, int, int]:
    """The plain ranking behind the guard and `greedy`."""
    move = effect.move
    gain = WORTH.get(effect.captured, 0) + (WORTH[move.promotion] - 1 if move.promotion else 0)
    return effect.mate, gain, 7 * effect.check + _CENTRALITY[move.to_square] - 14 * effect.repeats


def _pieces_text(board: chess.Board, side: chess.Color) -> str:
    groups = []
    for kind in reversed(chess.PIECE_TYPES):
        if squares := sorted(map(chess.square_name, board.pieces(kind, side))):
            groups.append(f"{chess.piece_name(kind)}{'s' * (len(squares) > 1)} {' '.join(squares)}")
    rights = {
        "kingside": board.has_kingside_castling_rights(side),
        "queenside": board.has_queenside_castling_rights(side),
    }
    wings = " or ".join(wing for wing, held in rights.items() if held)
    castling = f"; may castle {wings}" if wings else ""
    return f"{chess.COLOR_NAMES[side].title()}: {', '.join(groups)}{castling}."


def _state_text(board: chess.Board) -> str:
    mover = chess.COLOR_NAMES[board.turn].title()
    lines = [f"{mover} to move{', in check' * board.is_check()}."]
    lines += (_pieces_text(board, side) for side in SIDES)
    if board.ep_square is not None:
        lines.append(f"En passant is open on {chess.square_name(board.ep_square)}.")
    if board.halfmove_clock >= _FIFTY_MOVES_WARNING:
        lines.append(f"Fifty-move draw in {_FIFTY_MOVES - board.halfmove_clock} plies.")
    return " ".join(lines)


def _hints(effect: Effect) -> Iterable[str]:
    if effect.captured:
        yield f"takes {chess.piece_name(effect.captured)} ({WORTH[effect.captured]})"
    if effect.castles:
        yield "castles"
    if effect.move.promotion:
        yield f"promotes to {chess.piece_name(effect.move.promotion)}"
    if effect.check or effect.stuck:
        yield "checkmate" if effect.mate else "check" if effect.check else "stalemate"
    if effect.exposed:
        yield "can be taken"
    if effect.repeats:
        yield "repeats a position" if effect.repeats == 1 else "draws by repetition"


def _option(board: chess.Board, key: str, effect: Effect | None) -> Option:
    move = chess.Move.from_uci(key)
    piece = chess.piece_name(board.piece_type_at(move.from_square) or chess.PAWN)
    # The piece's name tells Bxc3 from bxc3 in lower case; + and # would be hints.
    san = board.san(move)
    if effect is None:
        return Option(key, f"{piece} {san.rstrip('+#')}")
    return Option(key, ", ".join([f"{piece} {san}", *_hints(effect)]))


def _won_by(side: chess.Color) -> tuple[float, float]:
    return float(side), float(not side)


class Chess(Game[State]):
    """The seed picks a balanced eight-ply opening. Keys are UCI moves, such as `e2e4` or `e7e8q`.

    Threefold repetition and fifty moves draw once they have happened. At the ply cap a lead of 5
    points of material wins and anything less draws. `--position` takes a FEN.

    The oracle's value is the mover's chance of winning, a draw counting half, from Stockfish at a
    fixed node count. Losing 0.15 of it is a blunder.
    """

    id = "chess"
    title = "Chess"
    menu_order = 3
    seats = 2
    max_steps = 200
    distinct_seeds = len(OPENINGS)
    columns = MappingProxyType({"material": "material left, in pawns"})
    blunder = 0.15
    record_format = "pgn"

    def reset(self, seed: int) -> State:
        return _opening(seed % len(OPENINGS))

    def step(self, state: State, action: str) -> State:
        return state.after(chess.Move.from_uci(action))

    def to_move(self, state: State) -> int:
        return SIDES.index(state.position.turn)

    def outcome(self, state: State) -> Outcome:
        board = state.board()
        if not any(board.generate_legal_moves()):
            if board.is_check():
                return Outcome(_won_by(not board.turn), True, "checkmate")
            draw = "stalemate"
        elif board.is_insufficient_material():
            draw = "insufficient material"
        elif state.earlier.count(state.position) >= 2:
            draw = "threefold repetition"
        elif state.quiet_plies >= _FIFTY_MOVES:
            draw = "fifty moves"
        else:
            return Outcome((0.5, 0.5))
        return Outcome((0.5, 0.5), True, draw)

    def at_cap(self, state: State) -> Outcome:
        white, black = material(state.board())
        if abs(white - black) < WINNING_LEAD:
            return Outcome((0.5, 0.5), True, "ply cap", censored=True)
        return Outcome(_won_by(white > black), True, "ply cap, won on material", censored=True)

    def all_keys(self, control: Control) -> tuple[str, ...]:
        reach = [
            (start, end)
            for start, end in permutations(chess.SQUARES, 2)
            if chess.ray(start, end) or chess.BB_KNIGHT_ATTACKS[start] & chess.BB_SQUARES[end]
        ]
        promotions = [
            chess.Move(start, end, piece)
            for start, end in reach
            if chess.square_distance(start, end) == 1
            and (chess.square_rank(start), chess.square_rank(end)) in ((6, 7), (1, 0))
            for piece in (chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT)
        ]
        return tuple(move.uci() for move in [*(chess.Move(*pair) for pair in reach), *promotions])

    def offered(self, state: State, control: Control) -> tuple[str, ...]:
        if control != "assisted":
            return tuple(sorted(move.uci() for move in state.board().generate_legal_moves()))
        known = effects(state)
        keys = sorted(key for key in known if known[key].move.promotion in (None, chess.QUEEN))
        keys.sort(key=lambda key: _rank(known[key]), reverse=True)
        return tuple(sorted(keys[:GUARD_KEEPS]))

    def observe(self, state: State, control: Control) -> Question:
        board = state.board()
        known = {} if control == "raw" else effects(state)
        options = (_option(board, key, known.get(key)) for key in self.offered(state, control))
        return Question(_state_text(board), INSTRUCTIONS, tuple(options))

    def greedy(self, state: State, keys: Sequence[str]) -> str:
        known = effects(state)
        return max(keys, key=lambda key: _rank(known[key]))

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        known = effects(state)
        chances = stockfish.win_probabilities(state.board().fen(), len(known))
        # Stockfish gets no history. A repeat wins nothing, and a second one is the draw itself.
        return {
            key: (chances[key], min(chances[key], 0.5), 0.5)[known[key].repeats] for key in keys
        }

    def oracle_id(self) -> str:
        engine = "no Stockfish" if self.oracle_unavailable() else stockfish.version()
        return f"{super().oracle_id()}, {engine}, {stockfish.NODES} nodes"

    def oracle_unavailable(self) -> str | None:
        try:
            stockfish.version()
        except BackendError as error:
            return str(error)
        return None

    def phase(self, state: State) -> str:
        board = state.board()
        if (board.occupied & ~board.pawns & ~board.kings).bit_count() <= 6:
            return "endgame"
        return "opening" if state.move_number <= 12 else "middlegame"

    def stats(self, state: State) -> Mapping[str, Sequence[float]]:
        return {"material": material(state.board())}

    def identity(self, state: State) -> str:
        # The moves since the last capture or pawn move decide what would be a repetition.
        recent = state.sans.rsplit(" ", len(state.earlier))[1:]
        return " ".join([state.board().fen(), *recent])

    def position(self, state: State) -> str:
        return state.board().fen()

    def from_position(self, text: str, seed: int) -> State:
        return State.from_fen(text)

    def record(self, state: State, outcome: Outcome, players: Sequence[str]) -> str:
        return to_pgn(state, outcome, players)

    def public(self, state: State) -> Json:
        """The board and the moves. Squares are names such as "e4", sides "white" or "black".

        `{fen, turn, pieces: [{square, side, kind: "pawn" | ... | "king"}],
        last_move: {from, to} | null, check: square | null, mated: square | null,
        san: [every move, the opening's too], first_ply: plies before san[0], material: [white,
        black], moves: [{key, from, to, capture, promotion: kind | null, san}]}`

        `check` and `mated` name the king's square. A finished game has no `moves`.
        """
        board, outcome = state.board(), self.outcome(state)
        king = board.king(board.turn)
        checked = chess.square_name(king) if king is not None and board.is_check() else None
        sans = state.sans.split()
        return {
            "fen": board.fen(),
            "turn": chess.COLOR_NAMES[board.turn],
            "pieces": [
                {
                    "square": chess.square_name(square),
                    "side": chess.COLOR_NAMES[piece.color],
                    "kind": chess.piece_name(piece.piece_type),
                }
                for square, piece in board.piece_map().items()
            ],
            "last_move": _squares(state.last) if state.last else None,
            "check": checked,
            "mated": checked if outcome.reason == "checkmate" else None,
            "san": sans,
            "first_ply": board.ply() - len(sans),
            "material": list(material(board)),
            "moves": [
                {
                    "key": move.uci(),
                    **_squares(move.uci()),
                    "capture": board.is_capture(move),
                    "promotion": chess.piece_name(move.promotion) if move.promotion else None,
                    "san": board.san(move),
                }
                for move in ([] if outcome.over else list(board.legal_moves))
            ],
        }


def _squares(key: str) -> dict[str, str]:
    return {"from": key[:2], "to": key[2:4]}
