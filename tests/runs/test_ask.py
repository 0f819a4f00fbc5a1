import pytest

from decision_arcade import catalog
from decision_arcade.episode import Conditions
from decision_arcade.match import Match
from decision_arcade.players.baselines import baseline
from tests.plugins import COINS

BOARD = "2 2 0 0/0 0 0 0/0 0 0 0/0 0 0 0"


def test_a_position_with_values_and_an_answer(arcade):
    asked = arcade("ask", "--position", BOARD, "--player", "random", "--json", "-").json
    options = asked["question"]["options"]
    assert {option["key"] for option in options} == {"left", "right", "down"}
    assert max(option["value"] for option in options) == 1
    assert asked["answer"]["probabilities"] == dict.fromkeys(("left", "right", "down"), 1 / 3)


def test_moves_are_played_first_in_any_case(arcade):
    assert arcade("ask", "--position", BOARD, "--moves", "LEFT", "--json", "-").json["score"] == 4


def test_a_model_gets_the_options_in_the_order_shown(arcade, plugins):
    for seed in range(4):
        asked = arcade("ask", "--seed", seed, "--player", plugins.player("first"), "--json", "-")
        assert asked.json["answer"]["choice"] == asked.json["question"]["options"][0]["key"]


def test_a_finished_game_has_no_question(arcade):
    mated = "7k/6Q1/6K1/8/8/8/8/8 b - - 0 1"
    asked = arcade("ask", "--game", "chess", "--position", mated, "--json", "-").json
    assert (asked["over"], asked["question"], asked["score"]) == (True, None, 1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--position", BOARD, "--moves", "up"], "move 1: 'up' is not on offer"),
        (["--game", "dino", "--position", "x"], "should read 'course N, tick N, air N'"),
        (["--game", "flappy", "--position", "course 1 tick 0 row 10 speed 0"], "row is from 0"),
        (["--game", "airlandsea", "--position", "x"], "takes no --position"),
    ],
)
def test_bad_input(arcade, words, cause):
    ran = arcade("ask", *words)
    assert (ran.code, cause in ran.err) == (2, True)


def test_a_score_in_the_millions_is_printed_whole(arcade, plugins):
    plugins.write("enginecoins.py", COINS.replace("State(seed)", "State(seed, 10, 1_234_567)"))
    assert "Score 1234567." in arcade("ask", "--game", "coins").out


@pytest.mark.parametrize("game", ["dino", "flappy"])
def test_a_runners_position_gives_its_question_and_score_at_every_tick(game):
    game = catalog.game(game)

    def check(match, move):
        state = move.turn.state
        again = game.from_position(game.position(state).upper(), seed=0)
        assert game.observe(again, "hinted") == game.observe(state, "hinted")
        assert game.outcome(again) == game.outcome(state)

    Match(game, Conditions.of(game), 7).run([baseline("oracle")], check)
