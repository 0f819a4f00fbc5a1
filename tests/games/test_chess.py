import io
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import chess
import chess.pgn
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decision_arcade import catalog
from decision_arcade.errors import BackendError, InputError
from decision_arcade.oracles import stockfish
from tests.games.playing import after, played

GAME = catalog.game("chess")
KNIGHTS_OUT_AND_BACK = "g1f3 g8f6 f3g1 f6g8"
BACK_RANK = "6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1"
PROMOTION = "1n5k/P7/8/8/8/8/8/K7 w - - 0 1"
needs_stockfish = pytest.mark.needs("stockfish")


def at(fen=chess.STARTING_FEN, moves=""):
    return after(GAME, GAME.from_position(fen, 0), moves)


def values(state):
    return GAME.values(state, GAME.offered(state, "raw"))


def test_every_seed_up_to_distinct_seeds_has_its_own_opening():
    assert GAME.distinct_seeds == 1000
    assert len({GAME.reset(seed).position for seed in range(1000)}) == 1000
    assert GAME.reset(1007) == GAME.reset(7)


@settings(max_examples=10)
@given(st.randoms(use_true_random=True), st.sampled_from([chess.STARTING_FEN, BACK_RANK]))
def test_states_follow_a_python_chess_board(random, fen):
    board, state = chess.Board(fen), at(fen)
    while len(board.move_stack) < 150 and not GAME.outcome(state).over:
        keys = GAME.offered(state, "raw")
        assert set(keys) == {move.uci() for move in board.legal_moves}
        board.push_uci(key := random.choice(keys))
        state = GAME.step(state, key)
        assert GAME.position(state) == board.fen()
        ended = board.is_game_over() or board.is_repetition(3) or board.is_fifty_moves()
        assert GAME.outcome(state).over == ended


@pytest.mark.parametrize(
    ("fen", "moves", "scores", "reason"),
    [
        (BACK_RANK, "a1a8", (1, 0), "checkmate"),
        (chess.STARTING_FEN, "f2f3 e7e5 g2g4 d8h4", (0, 1), "checkmate"),
        ("7k/8/5K2/8/8/8/8/6Q1 w - - 0 1", "g1g6", (0.5, 0.5), "stalemate"),
        ("7k/8/8/8/8/8/r7/K7 w - - 0 1", "a1a2", (0.5, 0.5), "insufficient material"),
        (chess.STARTING_FEN, f"{KNIGHTS_OUT_AND_BACK} " * 2, (0.5, 0.5), "threefold repetition"),
        ("7k/8/8/8/8/8/8/KR6 w - - 99 80", "b1b2", (0.5, 0.5), "fifty moves"),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80", "a1a8", (1, 0), "checkmate"),
    ],
)
def test_a_game_ends_when_it_happens_and_not_a_ply_before(fen, moves, scores, reason):
    *before, last = moves.split()
    state = at(fen, " ".join(before))
    assert not GAME.outcome(state).over
    assert GAME.outcome(GAME.step(state, last)) == (scores, True, reason, False)


@pytest.mark.parametrize(
    ("pieces", "scores"), [("KR6", (1, 0)), ("KRn5", (0.5, 0.5)), ("K1r5", (0, 1))]
)
def test_at_the_cap_a_lead_of_5_wins(pieces, scores):
    outcome = GAME.at_cap(at(f"7k/8/8/8/8/8/{pieces}/8 w - - 0 1"))
    assert (outcome.scores, outcome.over, outcome.censored) == (scores, True, True)


@pytest.mark.parametrize(
    ("fen", "moves", "key", "raw", "hinted"),
    [
        (BACK_RANK, "", "a1a8", "rook Ra8", "rook Ra8#, checkmate"),
        (BACK_RANK, "", "e1c1", "king O-O-O", "king O-O-O, castles"),
        (
            PROMOTION,
            "",
            "a7b8q",
            "pawn axb8=Q",
            "pawn axb8=Q+, takes knight (3), promotes to queen, check",
        ),
        (
            chess.STARTING_FEN,
            "e2e4 a7a6 e4e5 d7d5",
            "e5d6",
            "pawn exd6",
            "pawn exd6, takes pawn (1), can be taken",
        ),
        ("7k/8/8/8/3p4/8/4P3/K7 w - - 0 1", "", "e2e4", "pawn e4", "pawn e4, can be taken"),
        ("4k3/4n3/8/8/8/8/8/K2QR3 w - - 0 1", "", "d1d5", "queen Qd5", "queen Qd5"),
        ("7k/8/5K2/8/8/8/8/6Q1 w - - 0 1", "", "g1g6", "queen Qg6", "queen Qg6, stalemate"),
        (
            chess.STARTING_FEN,
            KNIGHTS_OUT_AND_BACK,
            "g1f3",
            "knight Nf3",
            "knight Nf3, repeats a position",
        ),
    ],
)
def test_option_texts(fen, moves, key, raw, hinted):
    texts = [GAME.observe(at(fen, moves), control).criteria[key] for control in ("raw", "hinted")]
    assert texts == [raw, hinted]


def test_the_state_text_names_pieces_and_rights():
    assert GAME.observe(at("4k3/3p4/8/4P3/8/8/8/R3K2R b KQ - 0 1", "d7d5"), "raw").state == (
        "White to move. White: king e1, rooks a1 h1, pawn e5; may castle kingside or queenside. "
        "Black: king e8, pawn d5. En passant is open on d6."
    )


def test_guard_and_greedy():
    assert GAME.offered(at(PROMOTION), "assisted") == ("a1a2", "a1b1", "a1b2", "a7a8q", "a7b8q")
    state = at("6k1/5ppp/8/8/8/1n6/2P5/R3K3 w Q - 0 1")
    keys = GAME.offered(state, "assisted")
    assert len(keys) == 14 < len(GAME.offered(state, "raw"))
    assert GAME.greedy(state, keys) == "a1a8"
    assert GAME.greedy(state, [key for key in keys if key != "a1a8"]) == "c2b3"


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("", "is a FEN: empty"),
        ("e4 e5", "is a FEN"),
        ("8/8/8/8/8/8/8/K7 w - - 0 1", "missing king"),
        ("k7/8/8/8/8/8/8/KP6 w - - 0 1", "pawns on backrank"),
        ("k7/8/8/8/8/8/8/R6K w - - 0 1", "not to move is in check"),
    ],
)
def test_a_bad_position_is_refused_with_its_reason(fen, cause):
    with pytest.raises(InputError, match=cause):
        GAME.from_position(fen, 0)


def test_public_shows_the_mate():
    before, shown = GAME.public(at(BACK_RANK)), GAME.public(at(BACK_RANK, "a1a8"))
    mate = {"key": "a1a8", "from": "a1", "to": "a8", "capture": False, "promotion": None}
    assert {**mate, "san": "Ra8#"} in before["moves"]
    assert (shown["mated"], shown["san"], shown["moves"]) == ("g8", ["Ra8#"], [])
    assert shown["last_move"] == {"from": "a1", "to": "a8"}


def test_pgn_reads_back_and_labels_stay_text():
    match = played(GAME, "greedy", 3)
    text = GAME.record(match.state, match.outcome, ['a"]\n[Result "0-1', "b\\"])
    game = chess.pgn.read_game(io.StringIO(text))
    assert not game.errors
    assert game.end().board().fen() == GAME.position(match.state)
    assert (game.headers["White"], game.headers["Black"]) == ('a"] [Result "0-1', "b\\")
    assert game.headers["Result"] == {1: "1-0", 0.5: "1/2-1/2", 0: "0-1"}[match.outcome.scores[0]]


def test_threads_can_share_a_state():
    state = GAME.reset(0)
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(GAME.observe, [state] * 40, ["hinted"] * 40))) == 1


def test_faster_mates_rank_first_and_every_mate_beats_every_score():
    scores = [
        (-1, True),
        (-9, True),
        (-3000, False),
        (0, False),
        (3000, False),
        (9, True),
        (1, True),
    ]
    chances = [stockfish.Score(*score).win_probability for score in scores]
    assert chances == sorted(set(chances))
    assert (chances[0], chances[3], chances[-1]) == (0, 0.5, 1)


@needs_stockfish
def test_values_see_mates_blunders_and_repeats():
    assert GAME.oracle_id().startswith("chess-v1, Stockfish ")
    assert [key for key, value in values(at(BACK_RANK)).items() if value == 1] == ["a1a8"]
    assert values(at(moves="f2f3 e7e5"))["g2g4"] == 0
    ahead = "7k/8/8/8/8/8/8/KQ6 w - - 0 1"
    assert values(at(ahead))["b1b2"] > 0.9
    assert values(at(ahead, "b1b2 h8h7 b2c1 h7h8"))["c1b2"] == 0.5


@needs_stockfish
def test_a_search_does_not_depend_on_earlier_ones_or_on_the_process():
    engine, fen = stockfish.engine(), GAME.position(GAME.reset(0))
    first = engine.search(fen, "nodes 5000")
    engine.search(GAME.position(GAME.reset(1)), "nodes 5000")
    assert engine.search(fen, "nodes 5000") == first
    engine._process.kill()
    engine._process.wait()
    assert engine.search(fen, "nodes 5000") == first


@needs_stockfish
def test_all_218_moves_of_the_richest_position_get_a_value():
    assert len(values(at("R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1"))) == 218


@needs_stockfish
def test_stockfish_outlives_ctrl_c_and_not_the_program():
    script = """
import os, signal, time
from decision_arcade.oracles import stockfish
stockfish.version()
child = stockfish.engine()._process
try:
    os.killpg(0, signal.SIGINT)
    time.sleep(30)
except KeyboardInterrupt:
    assert stockfish.win_probabilities("7k/8/8/8/8/8/8/K6R b - - 0 1", 2)
    assert stockfish.engine()._process is child
    print(child.pid)
"""
    ran = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        timeout=60,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert ran.returncode == 0, ran.stderr
    with pytest.raises(ProcessLookupError):
        os.kill(int(ran.stdout), 0)


def test_a_missing_stockfish_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("STOCKFISH_PATH", str(tmp_path / "absent"))
    assert "STOCKFISH_PATH" in GAME.oracle_unavailable()
    with pytest.raises(BackendError):
        values(at())


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("exit 1", "failed"),
        ("exec sleep 60", "no 'uciok' within"),
        ("read line; echo uciok; read line", "is not Stockfish"),
    ],
)
def test_a_broken_stockfish_is_explained(monkeypatch, tmp_path, body, cause):
    program = tmp_path / "stockfish"
    program.write_text(f"#!/bin/sh\n{body}\n")
    program.chmod(0o755)
    monkeypatch.setenv("STOCKFISH_PATH", str(program))
    monkeypatch.setattr(stockfish, "TIMEOUT_SECONDS", 0.3 if "sleep" in body else 30)
    assert cause in GAME.oracle_unavailable()
