from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_arcade import catalog
from decision_arcade.episode import Conditions, Episode
from decision_arcade.errors import BackendError, IllegalActionError
from decision_arcade.match import Match
from decision_arcade.players.base import Model
from decision_arcade.players.baselines import baseline
from decision_arcade.replay import choices, mismatch
from decision_arcade.turn import Answer


class Scripted(Model):
    def __init__(self, reply):
        super().__init__("scripted", "scripted")
        self.reply, self.asked = reply, []

    def fingerprint(self, game=None):
        return "scripted"

    def ask(self, question):
        self.asked.append(question)
        return self.reply(question)


def play(game_id, player, seed=0, **conditions):
    game = catalog.game(game_id)
    match = Match(game, Conditions.of(game, **conditions), seed)
    match.run([player] * game.seats)
    return game, match.episode([player.label] * game.seats, ["x"] * game.seats)


def test_an_action_that_is_not_offered_changes_nothing():
    game = catalog.game("flappy")
    match = Match(game, Conditions.of(game), 0)
    before = match.checksum
    with pytest.raises(IllegalActionError, match="not on offer"):
        match.play("dive")
    assert (match.actions, match.checksum) == ([], before)


def test_options_are_shuffled_and_a_lone_one_is_not_asked():
    player = Scripted(lambda question: Answer(question.keys[0]))
    game, episode = play("2048", player, control="assisted")
    assert len({question.keys[0] for question in player.asked}) == 4
    assert min(len(question.keys) for question in player.asked) == 2
    assert len(player.asked) == len(episode.calls) == len(list(choices(game, episode)))
    assert len(episode.calls) < len(episode.actions)


def test_an_invalid_reply_plays_a_random_option_and_grades_as_the_worst():
    game, episode = play("2048", Scripted(lambda _: Answer(None, invalid="no such option")))
    assert episode.scores[0] > 0
    assert episode.to_json()["invalid"] == len(episode.calls)
    assert {key for _, key in choices(game, episode)} == {None}


def test_a_backend_failure_leaves_the_episode_unscored():
    def fail(question):
        raise BackendError("server down")

    _, episode = play("2048", Scripted(fail))
    assert (episode.scores, episode.checksum) == (None, None)
    assert episode.error == "scripted: server down"


def test_the_cap_censors_a_game():
    _, episode = play("chess", baseline("fixed"), max_plies=4)
    assert (len(episode.actions), episode.censored) == (4, True)


def test_two_random_players_draw_apart():
    episodes = [play("2048", baseline("random", label))[1] for label in ("a", "b", "a")]
    assert episodes[0].actions == episodes[2].actions != episodes[1].actions


def test_a_late_action_arrives_after_idle_ticks():
    _, episode = play("flappy", Scripted(lambda _: Answer("flap")), clock="delay:2")
    assert episode.actions[:3] == ("none", "none", "flap")
    assert episode.calls[0].fate == "applied"
    _, episode = play("flappy", Scripted(lambda _: Answer("flap")), clock="delay:50")
    assert [call.fate for call in episode.calls] == ["expired"]


def test_a_late_action_that_the_guard_has_removed_is_rejected():
    runs = [
        play("flappy", baseline("random"), seed, control="assisted", clock="delay:1")[1]
        for seed in range(5)
    ]
    rejected = [(run, call) for run in runs for call in run.calls if call.fate == "rejected"]
    assert rejected
    assert all(run.actions[call.step + 1] == "none" for run, call in rejected)


def test_real_time_turns_latency_into_ticks():
    _, episode = play("dino", Scripted(lambda _: Answer("duck", ms=400)), clock="realtime")
    assert episode.actions[:3] == ("none", "none", "duck")


@given(
    st.sampled_from(["dino", "flappy"]),
    st.sampled_from(["raw", "assisted"]),
    st.sampled_from(["wait", "delay:1", "delay:3"]),
    st.integers(0, 1000),
)
def test_an_episode_survives_json_and_replays(game_id, control, clock, seed):
    game, episode = play(game_id, baseline("random"), seed, control=control, clock=clock)
    assert Episode.from_json(episode.to_json()) == episode
    assert mismatch(game, episode) is None


@pytest.mark.parametrize(
    "change",
    [{"seed": 1}, {"scores": (9999,)}, {"checksum": "0" * 64}, {"actions": ("up",)}],
    ids=str,
)
def test_an_altered_record_does_not_verify(change):
    game, episode = play("2048", baseline("greedy"))
    assert mismatch(game, replace(episode, **change))
