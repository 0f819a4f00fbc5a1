import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from decision_arcade import api, catalog
from decision_arcade.episode import TRAINING_SEEDS
from decision_arcade.game import CONTROLS
from decision_arcade.gym import ArcadeEnv

GAMES = catalog.games()


def play_first_key(env, seed):
    """Plays as `fixed` does, and returns the total reward."""
    observation, info = env.reset(seed=seed)
    total, over = 0, False
    while not over:
        assert observation["action_mask"].nonzero()[0].tolist() == sorted(
            dict(info["actions"]).values()
        )
        observation, reward, terminated, truncated, info = env.step(min(info["actions"])[1])
        total, over = total + reward, terminated or truncated
    return total


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("control", CONTROLS)
@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_gymnasiums_own_checker(game, control):
    check_env(
        gymnasium.make(f"DecisionArcade/{game.id}-v{game.version}", control=control).unwrapped
    )


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_rewards_add_up_to_the_benchmarks_score(game):
    score = api.play(game.id, "fixed", "greedy", seed=4)["scores"][0]
    total = play_first_key(ArcadeEnv(game.id, opponent="greedy"), 4)
    assert total == (score if game.seats == 1 else 2 * score - 1)


def test_the_second_seat_is_rewarded_for_its_own_result():
    score = api.play("santorini", "greedy", "fixed", seed=1)["scores"][1]
    assert play_first_key(ArcadeEnv("santorini", opponent="greedy", seat=1), 1) == 2 * score - 1


def test_chess_has_a_number_for_every_move():
    keys = catalog.game("chess").all_keys("raw")
    assert len(set(keys)) == 1968
    assert {"e1g1", "a7b8n", "h2h1q", "b1c3"} <= set(keys)


def test_a_plug_in_numbers_its_offered_keys_and_a_masked_action_is_invalid(plugins):
    env = ArcadeEnv("coins")
    _, info = env.reset()
    assert info["seed"] in TRAINING_SEEDS
    assert dict(info["actions"]) == {"heads": 0, "tails": 1}
    assert [env.step(action)[4]["invalid"] for action in (1, 2)] == [False, True]
