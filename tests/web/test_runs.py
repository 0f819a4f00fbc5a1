import json

import pytest

from decision_arcade.store import episodes, runs
from decision_arcade.web import runs as run_routes
from decision_arcade.web.app import running
from tests.web.conftest import Api

SLOW_ARENA = {"games": ["dino"], "players": ["oracle", "first"], "arena": True, "pace_ms": 500}


def has_moved(live):
    return len(live["cards"]) == 2 and all(card["step"] for card in live["cards"])


def test_a_run_on_the_server_gives_what_a_local_one_does(api, arcade):
    flags = ["--game", "Flappy", "--players", "b=greedy", "noisy:0.3", "--games", 2, "--json", "-"]
    local = json.loads(arcade("benchmark", *flags).out)
    served = json.loads(arcade("benchmark", "--server", api.base_url, *flags).out)
    assert served["status"] == "complete" and served["results"] == local["results"]
    assert [each["checksum"] for each in served["episodes"]] == [
        each["checksum"] for each in local["episodes"]
    ]


def test_runs_are_listed_and_downloaded(api):
    document = api.run(games=["flappy"], players=["first", "fixed"], count=2)
    url = f"/api/benchmarks/{document['run_id']}"
    (line,) = api.ok("/api/benchmarks", game="flappy")
    assert (line["players"], line["episodes"], line["arena"]) == (["first", "fixed"], 4, False)
    assert api.ok("/api/benchmarks", game="dino") == api.ok("/api/benchmarks", arena=1) == []
    assert api.ok(url, episodes=0) == {**document, "episodes": []}
    assert api.ok(f"{url}/export.json") == document
    assert api.get(f"{url}/export.csv").text.startswith("game,player,")
    blunders = api.ok("/api/traces", blunders=1, run_id=document["run_id"])
    assert blunders and all(trace["replay"] and trace["loss"] > 0 for trace in blunders)


def test_an_arena_is_found_again_and_stop_scores_no_unfinished_game(api):
    assert api.ok("/api/dino/arena") is None
    run_id = api.ok("/api/benchmarks", SLOW_ARENA)["run_id"]
    cards = api.wait_for(run_id, has_moved)["cards"]
    assert [(card["players"], card["seed"]) for card in cards] == [(["oracle"], 0), (["first"], 0)]
    assert sum(cards[1]["last"]["probabilities"].values()) == 1
    assert api.ok("/api/dino/arena")["run_id"] == run_id
    assert api.refusal("/api/benchmarks", SLOW_ARENA)[0] == 409

    api.ok(f"/api/benchmarks/{run_id}/stop", {})
    assert api.wait_for(run_id)["status"] == "interrupted"
    assert api.ok(f"/api/benchmarks/{run_id}")["episodes"] == []
    assert api.ok("/api/dino/arena")["status"] == "interrupted"


def test_an_arena_can_be_sped_up_and_pairs_alternate_seats(api):
    body = {"games": ["chess"], "players": ["greedy", "random"], "format": "round-robin"}
    body |= {"rounds": 1, "max_plies": 2, "arena": True, "pace_ms": 2000}
    run_id = api.ok("/api/benchmarks", body)["run_id"]
    api.ok(f"/api/benchmarks/{run_id}/pace", {"ms": 0})
    live = api.wait_for(run_id)
    assert (live["status"], live["pace_ms"], len(live["cards"])) == ("complete", 0, 1)
    played = api.ok(f"/api/benchmarks/{run_id}")["episodes"]
    assert [each["players"] for each in played] == [["greedy", "random"], ["random", "greedy"]]


def test_closing_the_server_ends_its_runs_and_a_new_one_still_shows_them(store, players):
    with running(store, players) as url, Api(base_url=url, trust_env=False) as api:
        run_id = api.ok("/api/benchmarks", SLOW_ARENA)["run_id"]
        api.wait_for(run_id, has_moved)
    assert (runs.find(store, run_id).status, episodes.count(store, run_id)) == ("interrupted", 0)
    with running(store, players) as url, Api(base_url=url, trust_env=False) as api:
        assert api.ok("/api/dino/arena")["run_id"] == run_id


def test_runs_at_once_are_bounded(api, monkeypatch):
    monkeypatch.setattr(run_routes, "MAX_RUNNING", 1)
    api.ok("/api/benchmarks", SLOW_ARENA)
    assert api.refusal("/api/benchmarks", {"games": ["flappy"], "players": ["fixed"]})[0] == 429


def test_another_processes_run_cannot_be_stopped_from_here(api, store):
    run = runs.create(store, "exam", {})
    assert api.ok(f"/api/benchmarks/{run.id}/live")["status"] == "running"
    assert api.refusal(f"/api/benchmarks/{run.id}/stop", {})[0] == 409


def test_the_ladder_rates_saved_games_and_links_to_them(api):
    api.run(games=["flappy"], players=["greedy", "random"], count=3)
    ratings = api.ok("/api/ladder", game="flappy")["ratings"]
    assert {"greedy", "random"} <= {row["player"] for row in ratings}
    met = api.ok("/api/flappy/meetings", a="greedy", b="random")
    assert sorted(each["seed"] for each in met) == [0, 1, 2]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"players": []}, "players"),
        ({"players": ["py:model.py:decide"]}, "unknown player"),
        ({"players": ["py:model.py:decide=greedy"]}, "LABEL=NAME"),
        ({"players": ["http://127.0.0.1:9"]}, "unknown player"),
        ({"players": ["human=greedy"]}, "LABEL=NAME"),
        ({"players": ["greedy", "Greedy"]}, "two players"),
        ({"players": ["noisy:2"]}, "probability"),
        ({"games": []}, "games"),
        ({"games": None, "suite": "../suite.json"}, "unknown suite"),
        ({"suite": "any"}, "leave out games"),
        ({"count": 0}, "count"),
        ({"format": "versus"}, "two players"),
        ({"arena": True, "count": 1001}, "1,000"),
        ({"arena": True, "games": ["all"]}, "one game"),
        ({"arena": True, "players": [f"p{n}=fixed" for n in range(17)]}, "16 players"),
    ],
)
def test_a_bad_run_is_refused_before_it_is_saved(api, change, words):
    status, error = api.refusal(
        "/api/benchmarks", {"games": ["dino"], "players": ["fixed"]} | change
    )
    assert status in (400, 404) and words in error
    assert api.ok("/api/benchmarks") == []
