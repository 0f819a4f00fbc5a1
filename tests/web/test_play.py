import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from decision_arcade import catalog, replay
from decision_arcade.episode import Conditions
from decision_arcade.match import Match
from decision_arcade.players import specs
from decision_arcade.players.wrap import wrap
from decision_arcade.store import episodes
from decision_arcade.web import play
from decision_arcade.web.app import running
from decision_arcade.web.lobby import Lobby
from tests.web.conftest import Api, first


@pytest.mark.parametrize("game", catalog.games(), ids=lambda game: game.id)
def test_a_model_gets_the_candidates_and_its_move_is_traced(api, game):
    seats = {"white": "first", "black": "first"} if game.seats == 2 else {"model": "first"}
    url = api.start(game.id, seed=3, **seats)
    offered = api.ok(f"{url}/candidates")
    assert {key for option in offered["options"] for key in option} == {"key", "text"}
    assert api.ok("/api/traces") == []

    after = api.ok(f"{url}/step", {"grade": False})
    (trace,) = api.ok("/api/traces")
    assert trace["question"] == {key: offered[key] for key in ("state", "instructions", "options")}
    assert after.pop("move")["action"] == min(option["key"] for option in offered["options"])
    assert api.ok(url) == after


def test_a_game_is_the_one_a_benchmark_plays_and_is_saved_once(api, store):
    url = api.start("flappy", model="greedy", seed=5)
    last = api.play_out(url)[-1]
    game = catalog.game("flappy")
    headless = Match(game, Conditions.of(game), 5)
    headless.run([specs.player("greedy")])
    assert last["saved"] and episodes.find(store, last["game_id"]).checksum == headless.checksum
    assert api.refusal(f"{url}/step", {}) == (409, "the game is over")
    assert api.ok(url)["over"] and api.ok(f"{url}/candidates")["options"] == []

    api.play_out(api.start("flappy", model="greedy", seed=5))
    assert [(row["player"], row["n"]) for row in api.ok("/api/flappy/results")["results"]] == [
        ("greedy", 1)
    ]


def test_a_baseline_shows_its_probabilities_beside_the_oracles_values(api):
    move = api.ok(f"{api.start('dino', model='random')}/step", {})["move"]
    assert [option["probability"] for option in move["question"]["options"]] == [1 / 3] * 3
    assert [option["value"] for option in move["question"]["options"]] == [1, 1, 1]
    assert move["grade"]["loss"] == 0


def test_a_person_is_graded_and_kept_off_the_leaderboard_and_the_traces(api):
    url = api.start("flappy", model="human")
    assert api.refusal(f"{url}/step", {})[0] == 400
    assert api.refusal(f"{url}/step", {"action": "soar"})[1].startswith("'soar' is not on offer")
    steps = []
    while not (steps and steps[-1]["over"]):
        steps.append(api.ok(f"{url}/step", {"action": "flap"}))
    assert any(step["move"]["grade"]["blunder"] for step in steps)
    assert steps[-1]["saved"] and steps[-1]["skill"][0] < 50
    assert api.ok("/api/flappy/results")["results"] == api.ok("/api/traces") == []


def test_nobody_moves_for_a_model(api):
    assert api.refusal(f"{api.start('dino')}/step", {"action": "jump"})[0] == 400


def test_the_world_moves_on_while_a_person_thinks(api, store):
    url = api.start("dino", model="human", clock="realtime")
    after = api.ok(f"{url}/step", {"action": "jump", "ms": 400})
    assert (after["step"], after["move"]["lag"], after["move"]["fate"]) == (3, 2, "applied")
    after = api.ok(f"{url}/step", {"action": "jump", "ms": 60_000})
    assert (after["over"], after["move"]["fate"]) == (True, "expired")
    assert replay.mismatch(catalog.game("dino"), episodes.find(store, after["game_id"])) is None


def test_a_person_plays_chess_against_a_model_and_downloads_it(api):
    url = api.start("chess", white="human", black="first", max_plies=2)
    assert "match_id" in api.ok(url)
    for _ in range(2):
        now = api.ok(url)
        own = {"action": now["keys"][0]} if now["players"][now["seat"]] == "human" else {}
        last = api.ok(f"{url}/step", {"grade": False, **own})
    record = api.get(f"{url}/record")
    assert last["censored"] and record.headers["content-disposition"].endswith('.pgn"')
    assert '[White "human"]' in record.text
    assert api.get(f"/api/episodes/{last['game_id']}/record").text == record.text


def test_a_miss_at_sudoku_does_not_give_the_answer_away(api):
    game = catalog.game("sudoku")
    values = Match(game, Conditions.of(game), 1).turn().values()
    wrong, right = min(values, key=values.get), max(values, key=values.get)
    missed = api.ok(f"{api.start('sudoku', model='human', seed=1)}/step", {"action": wrong})["move"]
    told = [
        option["key"] for option in missed["question"]["options"] if option["value"] is not None
    ]
    assert (told, missed["grade"]["best"], missed["grade"]["blunder"]) == ([wrong], [], True)

    hit = api.ok(f"{api.start('sudoku', model='human', seed=1)}/step", {"action": right})["move"]
    assert hit["grade"]["best"] == [right]
    noisy = api.ok(f"{api.start('sudoku', model='noisy:0.5', seed=1)}/step", {})["move"]
    assert noisy["answer"]["probabilities"] is None


def test_a_person_never_sees_the_opponents_hand(api):
    url = api.start("airlandsea", white="first", black="human")
    while (now := api.ok(url))["seat"] == 1:
        api.ok(f"{url}/step", {"action": min(now["keys"]), "grade": False})
    assert (now["keys"], now["text"], api.ok(f"{url}/candidates")["state"]) == ([], None, None)
    move = api.ok(f"{url}/step", {"grade": False})["move"]
    assert move["hidden"] and move["action"] is move["question"] is move["answer"] is None
    assert api.ok("/api/traces") == []

    api.ok(f"{url}/close", {})
    assert len(api.ok("/api/traces")) == 1 and api.refusal(url)[0] == 404


def test_a_failing_model_ends_the_game_unscored(api, store):
    (last,) = api.play_out(api.start("dino", model="broken"))
    assert last["error"] == "broken: RuntimeError: <b>out of memory</b>"
    assert episodes.find(store, last["game_id"]).scores is None
    (trace,) = api.ok("/api/traces", errors=1)
    assert api.ok(f"/api/episodes/{trace['game_id']}/moves/0")["error"] == last["error"]


def test_steps_at_once_take_turns(api, store):
    url = api.start("dino", model="oracle")
    with ThreadPoolExecutor(8) as pool:
        steps = list(pool.map(lambda _: api.ok(f"{url}/step", {})["step"], range(80)))
        twins = pool.map(lambda _: api.post(f"{url}/step", json={"step": 80}), range(8))
    assert sorted(steps) == list(range(1, 81))
    assert sorted(reply.status_code for reply in twins) == [200] + [409] * 7


def test_a_game_can_be_read_while_its_model_thinks(store):
    thinking, go_on = threading.Event(), threading.Event()

    def slow(*question):
        thinking.set()
        go_on.wait(30)
        return first(*question)

    with (
        running(store, [wrap(slow, "slow")]) as base,
        Api(base_url=base, trust_env=False) as api,
        ThreadPoolExecutor() as pool,
    ):
        url = api.start("dino")
        step = pool.submit(api.ok, f"{url}/step", {})
        assert thinking.wait(30)
        assert (api.ok(url)["step"], api.ok(f"{url}/candidates")["player"]) == (0, "slow")
        go_on.set()
        assert step.result()["step"] == 1


def test_live_games_are_bounded_and_expire(api, monkeypatch):
    monkeypatch.setattr(play, "MAX_LIVE_GAMES", 2)
    api.play_out(api.start("flappy", model="fixed"))
    closed, idle = api.start("dino"), api.start("dino")
    assert api.refusal("/api/dino/games", {})[0] == 429
    api.ok(f"{closed}/close", {})
    api.start("dino")
    monkeypatch.setattr(play, "IDLE_MINUTES", 0)
    assert api.refusal(idle)[0] == 404


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/api/dino/games", {"model": "gredy"}, 400, "did you mean 'greedy'"),
        ("/api/dino/games", {"model": "py:model.py:decide"}, 400, "unknown player"),
        ("/api/dino/games", {"model": "nli"}, 400, "unknown player"),
        ("/api/dino/games", {"seed": -1}, 400, "seed"),
        ("/api/dino/games", {"seed": 10**30}, 400, "seed"),
        ("/api/dino/games", {"seed": True}, 400, "seed"),
        ("/api/dino/games", {"control": "easy"}, 400, "hinted"),
        ("/api/dino/games", {"clock": "fast"}, 400, "realtime"),
        ("/api/dino/games", {"score": 9}, 400, "unknown field 'score'"),
        ("/api/dinno/games", {}, 404, "did you mean 'dino'"),
        ("/api/chess/games", {}, 404, "/api/chess/matches"),
        ("/api/dino/games/0/step", {}, 404, "no live game"),
        ("/api/dino/results", {"score": 9}, 405, "GET"),
    ],
)
def test_bad_input_names_its_cause(api, path, body, status, words):
    refused = api.refusal(path, body)
    assert refused[0] == status and words in refused[1]


def test_the_default_player_is_house_then_greedy_and_never_a_paid_one(monkeypatch):
    dino = catalog.game("dino")
    assert Lobby(specs.players(["baselines"])).default(dino) == "greedy"
    assert Lobby(specs.players(["greedy", "house=fixed"])).default(dino) == "house"
    paid = wrap(first, "paid")
    monkeypatch.setattr(paid.backend, "paid", True)
    lobby = Lobby([paid, specs.player("random")])
    assert lobby.default(dino) == "random"
    assert [player.label for player in lobby.for_run(["all"])] == ["random"]


def test_the_lists_name_every_game_and_player(api):
    games = api.ok("/api/games")
    assert [game["id"] for game in games] == [game.id for game in catalog.games()]
    assert "solution" not in json.dumps(api.ok(api.start("sudoku")))
    models = api.ok("/api/dino/models")
    assert [model["id"] for model in models if model["default"]] == ["greedy"]
    assert [model["id"] for model in models if not model["baseline"]] == [
        *("first", "broken", "babbler")
    ]


def test_a_game_from_a_play_page_keeps_its_players_badge(store):
    players = [wrap(first, "house")]
    with running(store, players) as url, Api(base_url=url, trust_env=False) as api:
        last = api.play_out(api.start("flappy", model="house"))[-1]
        assert api.ok(f"/api/episodes/{last['game_id']}")["badges"] == [["trained on these games"]]
        (row,) = api.ok("/api/ladder", game="flappy")["ratings"]
        assert row["badges"] == ["trained on these games"]
