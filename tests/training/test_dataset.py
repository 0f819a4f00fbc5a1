import json
from collections import Counter

import pytest

from decision_arcade import catalog
from decision_arcade.episode import TRAINING_SEEDS
from decision_arcade.runner.exams.labelled_file import read_examples
from decision_arcade.runner.exams.positions import text_hash
from decision_arcade.training.labelling import target


def rows_of(ran):
    assert ran.code == 0, ran.err
    return [json.loads(line) for line in ran.out.splitlines()]


def seed_of(row):
    return int(row["group"].partition(":")[2])


@pytest.mark.needs("stockfish")
def test_laya_and_exams_read_every_game_and_control_unchanged(arcade, tmp_path):
    from laya.train import read_data, target_from_gold, to_internal

    file = tmp_path / "rows.jsonl"
    ran = arcade("dataset", "--game", "all:raw,all,all:assisted", "--rows", 48, "--out", file)
    assert (ran.code, ran.out) == (0, "")
    rows = read_data(str(file))
    assert len({(row["game"], row["control"]) for row in rows}) == 24
    for row, example in zip(rows, read_examples(file), strict=True):
        question = to_internal("move", row["questions"]["move"])
        shares = dict(
            zip(question["crit"], target_from_gold(question, row["gold"]["move"]), strict=True)
        )
        assert shares == pytest.approx(example.target)
        assert shares[max(row["values"], key=row["values"].get)] == max(shares.values())


def test_a_row_is_worded_and_shuffled_as_in_play(arcade):
    row = rows_of(arcade("dataset", "--game", "sudoku", "--players", "oracle", "--rows", 1))[0]
    from decision_arcade.episode import Conditions
    from decision_arcade.match import Match
    from decision_arcade.players.baselines import baseline

    game = catalog.game("sudoku")
    match = Match(game, Conditions.of(game), seed_of(row))
    while (question := match.turn().question()).state != row["state"]:
        match.step(baseline("oracle"))
    asked = row["questions"]["move"]
    assert asked["instructions"] == question.instructions
    assert list(asked["criteria"].items()) == list(question.options)


def test_rows_avoid_exam_positions_and_users_seeds(arcade):
    rows = rows_of(
        arcade("dataset", "--game", "2048,flappy,dino", "--control", "raw", "--rows", 900)
    )
    assert {text_hash(row["state"]) % 2 for row in rows} == {1}
    assert all(seed_of(row) in TRAINING_SEEDS for row in rows)


def test_where_seeds_repeat_the_first_half_is_left_to_benchmarks(arcade):
    rows = rows_of(arcade("dataset", "--game", "santorini", "--players", "random", "--rows", 30))
    assert min(seed_of(row) % 600 for row in rows) == 300


def test_a_seed_fixes_the_rows_and_shares_their_mix(arcade):
    words = "dataset", "--game", "2048=3,flappy:raw", "--rows", 200
    first = rows_of(arcade(*words))
    assert first == rows_of(arcade(*words))
    other = rows_of(arcade(*words, "--seed", 1))
    assert not {seed_of(row) for row in first} & {seed_of(row) for row in other}
    mix = Counter((row["game"], row["control"]) for row in first)
    assert mix == {("2048", "hinted"): 150, ("flappy", "raw"): 50}


def test_equal_options_share_and_a_blunder_gets_almost_nothing():
    shares = target(catalog.game("dino"), {"none": 1, "duck": 1, "jump": 0.5})
    assert shares == pytest.approx({"none": 0.5, "duck": 0.5, "jump": 0}, abs=1e-4)


def test_a_users_model_plays_and_what_it_prints_stays_out_of_the_rows(arcade, coins):
    ran = arcade("dataset", "--game", "coins", "--players", coins.player("chatty"), "--rows", 5)
    assert len(rows_of(ran)) == 5
    assert "thinking" in ran.err


def test_a_failing_model_ends_in_one_line(arcade, coins):
    ran = arcade("dataset", "--game", "coins", "--players", coins.player("broken"))
    assert (ran.code, ran.err) == (1, "error: broken failed at coins: RuntimeError: no luck\n")


def test_a_game_with_nothing_at_stake_is_refused(arcade, plugins):
    source = (plugins.folder / "enginecoins.py").read_text()
    plugins.write("enginecoins.py", source.replace("float(key == self.face(state))", "1.0"))
    ran = arcade("dataset", "--game", "coins")
    assert ran.code == 2
    assert "nothing to learn" in ran.err


def test_a_file_is_replaced_only_on_request(arcade, tmp_path):
    file = tmp_path / "rows.jsonl"
    file.write_text("mine")
    assert arcade("dataset", "--out", file).code == 2
    assert arcade("dataset", "--out", file, "--overwrite", "--game", "pong").code == 2
    assert file.read_text() == "mine"
    assert arcade("dataset", "--out", file, "--overwrite", "--rows", 3).code == 0
    assert len(read_examples(file)) == 3


def test_a_time_limit_keeps_whole_rows_and_says_that_it_is_short(arcade):
    ran = arcade("dataset", "--rows", 10**9, "--minutes", 0.002)
    assert ran.code == 1
    assert f"wrote {len([*map(json.loads, ran.out.splitlines())]):,} of 1,000,000,000" in ran.err


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ("2048:easy", "the control is"),
        ("2048=0", "the share"),
        ("2048=x", "the share"),
        ("pong:raw", "unknown game"),
    ],
)
def test_bad_games_are_refused(arcade, game, cause):
    ran = arcade("dataset", "--game", game)
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err
