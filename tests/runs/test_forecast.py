import pytest

from decision_arcade import catalog
from decision_arcade.episode import Conditions
from decision_arcade.match import Move
from decision_arcade.runner.forecast import Forecast, decisions_by_chance
from decision_arcade.runner.plan import Fixture
from decision_arcade.runner.play import open_match
from decision_arcade.turn import Answer


def fixture(game, seed=0):
    return Fixture(Conditions.of(catalog.game(game)), seed, ("model",))


def think(forecast, at, seconds):
    """Starts a game, in which the model makes that many decisions of a second each."""
    match = open_match(at)
    for _ in range(seconds):
        forecast.moved(at, match, Move(match.turn(), "model", None, answer=Answer(None, ms=1000)))
    return match


def test_a_game_with_longer_questions_is_expected_to_be_slower():
    forecast = Forecast([fixture("chess")])
    think(forecast, fixture("flappy"), 1)
    assert forecast.seconds_left() > 2 * decisions_by_chance(fixture("chess").conditions)


def test_time_left_falls_as_a_game_goes_on():
    at = fixture("2048")
    forecast = Forecast([at])
    think(forecast, at, 10)
    assert forecast.seconds_left() == pytest.approx(decisions_by_chance(at.conditions) - 10)


def test_a_game_that_outlasts_chance_lengthens_those_to_come():
    forecast = Forecast([fixture("flappy", seed) for seed in range(3)])
    think(forecast, fixture("flappy"), 100)
    assert forecast.seconds_left() == 500
    assert forecast.seconds_played() == 100
