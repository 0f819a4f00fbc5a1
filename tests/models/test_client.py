"""The `/v1/systemone` client, against a scripted server."""

import json
import time

import pytest

from decision_arcade.backends import server
from decision_arcade.backends.retry import asked_wait
from decision_arcade.errors import BackendError, InputError
from decision_arcade.players.specs import player
from tests.models.support import DROP, FIRE, Response, first_option, many

KEY = "sk-very-secret"


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/systemone"])
def test_the_request_and_its_kept_connection(stub, path):
    model = player(f"{stub.url}{path}#my%20model")
    answers = [model.ask(FIRE) for _ in range(3)]
    assert answers[0][:2] == ("sleep", {"sleep": 1, "extinguish": 0})
    assert answers[0].detail == {"model": "stub-1"}
    assert stub.posts[0].path == "/v1/systemone"
    assert stub.posts[0].body == {
        "model": "my model",
        "state": "The stove is on fire.",
        "questions": {
            "q": {
                "type": "choice",
                "instructions": "What should I do?",
                "criteria": {"sleep": "go to bed", "extinguish": "put the fire out"},
            }
        },
    }
    assert len({request.port for request in stub.posts}) == 1


@pytest.mark.parametrize(
    "failure", [*(Response("no", code) for code in (408, 429, 500, 529)), DROP]
)
def test_passing_failures_are_retried_with_growing_waits(stub, pauses, failure):
    stub.script = [failure, failure]
    answer = player(stub.url).ask(FIRE)
    assert (answer.choice, answer.detail["retries"]) == ("sleep", 2)
    assert 0.5 <= pauses[0] <= 0.75 and 1 <= pauses[1] <= 1.25


def test_a_timeout_is_retried(stub, pauses):
    stub.script = [Response("late", delay=1.5)]
    assert player(f"{stub.url}?timeout=1").ask(FIRE).choice == "sleep"


@pytest.mark.parametrize(("status", "attempts"), [(503, 4), (429, 8)])
def test_retries_are_bounded(stub, pauses, status, attempts):
    stub.respond = lambda request: Response({"error": "overloaded"}, status)
    with pytest.raises(BackendError, match=f"answered {status}: overloaded .gave up"):
        player(stub.url).ask(FIRE)
    assert len(stub.posts) == attempts
    assert max(pauses) <= 8.25


def test_the_servers_wait_is_honoured_unless_it_is_beyond_the_budget(stub, pauses):
    stub.script = [Response("", 429, [("Retry-After", wait)]) for wait in (20, 86_400)]
    with pytest.raises(BackendError, match="asks for a wait of 86,400 s"):
        player(stub.url).ask(FIRE)
    assert pauses == [20]


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, 0.25),
        ({"retry-after-ms": "soon", "retry-after": "9"}, 9),
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "Sun, 09 Sep 2001 01:46:50 GMT"}, 10),
        ({"retry-after": "Sunday, 09-Sep-01 01:46:50 GMT"}, 10),
        ({"retry-after": "Sun Sep  9 01:46:50 2001"}, 10),
        ({"retry-after": "Sun, 09 Sep 2001 01:00:00 GMT"}, 0),
        *(({"retry-after": text}, None) for text in ("-1", "nan", "inf", "later", "")),
    ],
)
def test_each_spelling_of_retry_after(headers, seconds, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_000_000_000)
    assert asked_wait(headers) == seconds


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (400, {"detail": "no good"}, "no good"),
        (401, {"detail": {"message": f"wrong key {KEY}"}}, "wrong key [key]"),
        (402, {"error": {"type": "credit", "message": "top up"}}, "top up"),
        (403, {"message": "not\n\x1b[2Jyours"}, "not  [2Jyours"),
        (404, {"error": "no such model"}, "no such model"),
        (413, "<h1>Too large</h1>", "<h1>Too large</h1>"),
        (422, {"detail": [{"loc": ["body", "state"], "msg": "required"}]}, "state: required"),
    ],
)
def test_a_refusal_is_shown_and_not_retried(stub, monkeypatch, status, body, message):
    monkeypatch.setenv("MY_KEY", KEY)
    stub.script = [Response(body, status)]
    with pytest.raises(BackendError) as failure:
        player(f"{stub.url}?key_env=MY_KEY").ask(FIRE)
    assert str(failure.value) == f"{stub.url}/v1/systemone answered {status}: {message}"
    assert len(stub.posts) == 1


def test_a_key_goes_only_to_its_own_server_and_is_recorded_nowhere(stub, monkeypatch):
    monkeypatch.setenv("NACE_API_KEY", KEY)
    monkeypatch.setenv("DREX_URL", stub.url)
    monkeypatch.setenv("KEV_URL", stub.url)
    stub.respond = lambda request: first_option(request, model=f"for {KEY}")
    drex = player("drex")
    recorded = json.dumps([drex.ask(FIRE).to_json(), drex.describe(), drex.fingerprint()])
    assert KEY not in recorded
    player("kev").ask(FIRE)
    player(stub.url).ask(FIRE)
    sent = [(each.body["model"], each.headers.get("Authorization")) for each in stub.posts]
    assert sent == [("drex-latest", f"Bearer {KEY}"), ("kev-latest", None), ("jev-latest", None)]


def test_a_redirect_is_not_followed(stub):
    stub.script = [Response("", 307, [("Location", f"{stub.url}/elsewhere")])]
    with pytest.raises(BackendError, match="answered 307"):
        player(stub.url).ask(FIRE)
    assert len(stub.posts) == 1


def test_settings(stub, monkeypatch):
    assert (player("drex").concurrency, player("kev").concurrency) == (2, 1)
    for name, value in {"URL": stub.url, "MODEL": "k4", "API_KEY": KEY, "CONCURRENCY": "3"}.items():
        monkeypatch.setenv(f"KEV_{name}", value)
    monkeypatch.setenv("DECISION_MASTER_URL", stub.url)
    assert player("kev").concurrency == 3
    assert player("kev").ask(FIRE).choice == player("dm").ask(FIRE).choice == "sleep"
    assert stub.posts[0].body["model"] == "k4"
    assert [each.headers.get("Authorization") for each in stub.posts] == [f"Bearer {KEY}", None]
    monkeypatch.setenv("KEV_CONCURRENCY", "none")
    with pytest.raises(InputError, match="KEV_CONCURRENCY must be"):
        player("kev")


def test_why_a_server_is_unavailable(stub, monkeypatch):
    assert player(stub.url).unavailable() is None
    keyed = player(f"{stub.url}?key_env=MY_KEY")
    assert keyed.unavailable().startswith("no key: set MY_KEY")
    monkeypatch.setenv("MY_KEY", "sk-\u2019")
    assert keyed.unavailable().startswith("MY_KEY holds a character")
    monkeypatch.setenv("MY_KEY", KEY)
    stub.probe = Response("", 401)
    assert keyed.unavailable().endswith("refuses the key: correct MY_KEY")
    assert player(stub.url).unavailable().endswith("add ?key_env=VAR to its URL")
    assert "is down" in player("kev").unavailable()


def test_a_change_of_model_is_flagged_and_changes_the_fingerprint(stub):
    model = player(stub.url)
    before = model.fingerprint()
    assert (model.describe()["model_changed"], model.badges()) == (False, ())
    stub.respond = lambda request: first_option(request, model="stub-2")
    model.ask(FIRE)
    assert model.describe()["reported_models"] == ["stub-1", "stub-2"]
    assert (model.describe()["model_changed"], model.badges()) == (True, ("model changed",))
    assert model.fingerprint() != before
    assert player(stub.url).badges() == ()


def test_a_fingerprint_asks_again_after_a_silence(stub, monkeypatch):
    before = player(stub.url).fingerprint()
    stub.respond = lambda request: first_option(request, model="stub-2")
    monkeypatch.setattr(server, "_NAME_KEEPS_SECONDS", -1)
    assert player(stub.url).fingerprint() != before


def test_an_option_cap_brings_heats(stub):
    answer = player(f"{stub.url}?max_options=10").ask(many(25))
    assert [len(heat["keys"]) for heat in answer.detail["heats"]] == [9, 8, 8, 3]


@pytest.mark.parametrize("body", ["<html>", [], {"answers": {"other": {}}}, {"answers": "q"}])
def test_a_reply_with_no_answer_is_invalid(stub, body):
    stub.script = [Response(body)]
    assert player(stub.url).ask(FIRE).invalid.startswith("the reply holds no answer")


def test_an_endless_reply_is_refused(stub):
    stub.script = [Response("x" * 5_000_000)]
    with pytest.raises(BackendError, match="sent more than 4 MiB"):
        player(stub.url).ask(FIRE)
