from contextlib import ExitStack

import httpx
import pytest
from jevcompat import runner

from decision_arcade.errors import BackendError
from decision_arcade.players.specs import player
from decision_arcade.players.wrap import as_model, wrap
from decision_arcade.web import systemone
from decision_arcade.web.http import Server
from tests.models.support import FIRE, many, question_of, serving
from tests.models.test_pipeline import Weighted


@pytest.fixture
def host():
    with ExitStack() as servers:
        yield lambda model: servers.enter_context(Server(systemone.routes(model)).in_background())


def test_a_hosted_checkpoint_meets_every_requirement_of_jevcompat(host, tiny):
    report = runner.run(host(player(f"laya:{tiny('laya')}")))
    assert {each.id for each in report.results if each.status == "fail"} == set()
    assert report.conformant


def test_a_hosted_player_answers_as_it_does_in_process(host, tiny):
    local = player(f"mine=laya:{tiny('laya')}")
    served = player(host(local))
    assert served.ask(FIRE).probabilities == pytest.approx(local.ask(FIRE).probabilities)
    assert served.ask(many(36)).detail["heats"] == local.ask(many(36)).detail["heats"]
    with pytest.raises(BackendError, match=r"answered 422: the question does not fit.* is 512"):
        served.ask(FIRE._replace(state="a " * 600))
    retrained = player(host(player(f"mine=laya:{tiny('laya', seed=1)}")))
    names = {each.ask(FIRE).detail["model"] for each in (served, retrained)}
    assert len(names) == 2 and all(name.startswith("mine@") for name in names)


def test_the_winner_of_heats_never_contradicts_the_numbers_sent(host):
    answer = player(host(wrap(Weighted(3)))).ask(question_of("987612"))
    assert answer.choice == "9"
    assert answer.probabilities["9"] == max(answer.probabilities.values())


def test_an_invalid_reply_stays_invalid_and_a_failure_stays_an_error(host, pauses):
    assert player(host(wrap(lambda *a: {"run": 1}))).ask(FIRE).invalid == "'run' was not offered"
    with pytest.raises(BackendError, match="answered 502: ZeroDivisionError"):
        player(host(wrap(lambda *a: 1 / 0))).ask(FIRE)


def test_noul_and_score_are_put_as_choices(host):
    def prefers_the_last(state, instructions, criteria):
        *others, last = criteria
        return {last: 0.8, **dict.fromkeys(others, 0.2 / len(others))}

    questions = {"n": {"type": "noul"}, "s": {"type": "score", "criteria": ["lo", "mid", "hi"]}}
    url = f"{host(wrap(prefers_the_last))}/v1/systemone"
    body = httpx.post(url, json={"state": "x", "questions": questions}, trust_env=False).json()
    assert body["answers"]["n"]["noul"] == pytest.approx(0.2)
    assert body["answers"]["s"]["score"] == pytest.approx(1.7)


def test_the_baselines_that_need_no_game_can_be_hosted(host):
    assert player(host(as_model(player("fixed")))).ask(FIRE).choice == "extinguish"
    chance = player(host(as_model(player("random"))))
    assert {chance.ask(FIRE._replace(state=str(n))).choice for n in range(20)} == set(FIRE.keys)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["oracle"], 2, "reads a game's own state"),
        (["random", "--host", "0.0.0.0"], 2, "needs a token"),
        (["kev"], 1, "kev is not ready: the server at"),
        (["dm"], 1, "the package decision_master is missing"),
    ],
)
def test_the_command_refuses_in_one_line(arcade, monkeypatch, stub, words, code, message):
    monkeypatch.setenv("ARCADE_TOKEN", "")
    monkeypatch.setenv("DECISION_MASTER_URL", stub.url)
    ran = arcade("host", *words, "--port", 0)
    assert (ran.code, ran.err.count("\n")) == (code, 1)
    assert message in ran.err


def test_the_command_serves_behind_its_token(function_file, tmp_path, monkeypatch, arcade):
    monkeypatch.setenv("ARCADE_TOKEN", "a-long-random-text")
    command = ["arcade", "host", f"py:{function_file}:longest", "--port", "{port}"]
    with serving(command, tmp_path / "log") as url:
        assert player(f"{url}?key_env=ARCADE_TOKEN").ask(FIRE).choice == "extinguish"
        with pytest.raises(BackendError, match="answered 401"):
            player(url).ask(FIRE)
        assert "is in use" in arcade("host", "fixed", "--port", url.rpartition(":")[2]).err
