import pytest

from decision_arcade.store import runs


def test_a_replay_shows_what_the_live_game_showed(api):
    steps = api.play_out(api.start("dino", model="first", seed=2))
    url = f"/api/episodes/{steps[0]['game_id']}"
    late = api.ok(f"{url}/frames", start=5, count=3)
    assert late["total"] == len(steps) + 1
    assert [frame["state"] for frame in late["frames"]] == [step["state"] for step in steps[4:7]]
    actions = [frame["action"] for frame in api.ok(f"{url}/frames")["frames"]]
    assert actions == [*(step["move"]["action"] for step in steps), None]
    assert api.ok(f"{url}/frames", start=10**6)["frames"] == []
    moves = [step["move"] for step in steps]
    assert [api.ok(f"{url}/moves/{move['step']}") for move in moves] == moves
    blunders = [move["step"] for move in moves if move["grade"] and move["grade"]["blunder"]]
    assert api.ok(f"{url}/grades")["blunders"] == blunders != []


def test_an_invalid_reply_is_graded_as_the_worst_option(api):
    steps = api.play_out(api.start("flappy", model="babbler"))
    for step in steps:
        move = api.ok(f"/api/episodes/{step['game_id']}/moves/{step['move']['step']}")
        worst = min(option["value"] for option in move["question"]["options"])
        assert move["answer"]["invalid"] and move["grade"]["value"] == worst
    assert len(api.ok("/api/traces", errors=1)) == len(steps)


def test_a_late_action_is_shown_where_it_was_asked_and_where_it_landed(api):
    game_id = api.play_out(api.start("dino", model="first", clock="delay:2"))[0]["game_id"]
    asked, idle, landed = (api.ok(f"/api/episodes/{game_id}/moves/{step}") for step in range(3))
    assert asked["answer"] == landed["answer"] is not None and idle["answer"] is None
    assert [move["action"] for move in (asked, idle, landed)] == ["none", "none", "duck"]


def test_others_on_the_seed_are_offered_once_each(api):
    def play(**body):
        return api.play_out(api.start("flappy", **body))[0]["game_id"]

    own = play(model="fixed", seed=1)
    play(model="random", seed=1)
    rival = play(model="random", seed=1)
    play(model="first", seed=2)
    play(model="first", seed=1, control="raw")
    assert [other["id"] for other in api.ok(f"/api/episodes/{own}")["same_seed"]] == [rival]


def test_a_deleted_runs_replays_and_traces_are_gone(api, store):
    document = api.run(games=["flappy"], players=["first"], count=1)
    url = f"/api/episodes/{document['episodes'][0]['id']}"
    assert api.ok(url)["run_id"] == document["run_id"] and api.ok(f"{url}/frames")["frames"]
    runs.delete(store, runs.find(store, document["run_id"]))
    assert api.refusal(f"{url}/frames")[0] == 404 and api.ok("/api/traces") == []


@pytest.mark.parametrize(
    ("tail", "status"),
    [("/moves/-1", 404), ("/moves/999", 404), ("/frames?count=1001", 400), ("/record", 404)],
)
def test_bad_requests_for_a_replay(api, tail, status):
    game_id = api.play_out(api.start("flappy", model="fixed"))[0]["game_id"]
    assert api.refusal(f"/api/episodes/{game_id}{tail}")[0] == status
