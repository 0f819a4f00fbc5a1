"""The client against other people's servers, all on loopback."""

import json
import threading
from contextlib import contextmanager

import pytest
from jevcompat.mock import FAULTS, MockConfig, make_server

from decision_arcade.errors import BackendError
from decision_arcade.players.specs import player
from tests.models.support import FIRE, game_question, many, question_of, serving

CASED = question_of(["Billing", "Technical", "Sales"], "a team")
INVALID_UNDER = {"choice-key-case", "choice-sum", "choice-second", "xssi-200"}
REFUSED_UNDER = {"wrong-route", "auth-x-api-key", "reject-jev-latest"}


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setenv("MOCK_KEY", "sk-mock-secret")

    @contextmanager
    def start(**config):
        with make_server(MockConfig(key="sk-mock-secret", **config)) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            yield f"http://127.0.0.1:{server.server_port}"
            server.shutdown()

    return start


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_of_jevcompat_mock(mock, fault):
    with mock(faults=frozenset([fault])) as url:
        model = player(f"{url}?key_env=MOCK_KEY")
        if fault in REFUSED_UNDER:
            with pytest.raises(BackendError, match=r"answered 40\d"):
                model.ask(CASED)
        else:
            answer = model.ask(CASED)
            assert (answer.choice is None) == (fault in INVALID_UNDER)
            json.dumps(answer.to_json(), allow_nan=False)


def test_jevcompat_mocks_cap_and_rate_limit(mock):
    with mock(faults=frozenset(["cap-64"]), busy_every=2) as url:
        with pytest.raises(BackendError, match=r"answered 422: .*add \?max_options=N"):
            player(f"{url}?key_env=MOCK_KEY").ask(many(100))
        answer = player(f"{url}?key_env=MOCK_KEY&max_options=64").ask(many(100))
    assert [(len(heat["keys"]), heat["retries"]) for heat in answer.detail["heats"]] == [
        (50, 1),
        (50, 1),
        (2, 1),
    ]


def assert_same_answers(served, local):
    assert served.unavailable() is None
    for question in (FIRE, game_question("2048"), game_question("dino")):
        theirs, ours = served.ask(question), local.ask(question)
        assert theirs.choice == ours.choice
        assert theirs.probabilities == pytest.approx(ours.probabilities, abs=2e-4)


def test_bev_decider_serve(tiny, tmp_path):
    command = [
        "bev-decider",
        "serve",
        "--model",
        tiny("bev"),
        "--device",
        "cpu",
        "--port",
        "{port}",
    ]
    with serving(command, tmp_path / "log") as url:
        assert_same_answers(player(url), player(f"bev:{tiny('bev')}"))


def test_laya_serve(tiny, tmp_path):
    environment = {
        "LAYA_HOST": "127.0.0.1",
        "LAYA_PORT": "{port}",
        "LAYA_DEVICE": "cpu",
        "LAYA_PRELOAD": "0",
        "LAYA_EXTRA_MODELS": json.dumps({"tiny": str(tiny("laya"))}),
    }
    with serving(["laya-serve"], tmp_path / "log", **environment) as url:
        served = player(f"{url}#tiny")
        assert_same_answers(served, player(f"laya:{tiny('laya')}"))
        with pytest.raises(BackendError, match="cut the question to fit its model"):
            served.ask(FIRE._replace(state="word " * 600))
