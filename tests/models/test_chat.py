import json
import math

import pytest

from decision_arcade.backends.chat import named_key
from decision_arcade.errors import BackendError
from decision_arcade.players.specs import player
from tests.models.support import FIRE, Response, question_of, serving


def said(text, chances=None, finish="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    if chances:
        rivals = [{"token": token, "logprob": math.log(p)} for token, p in chances.items()]
        choice["logprobs"] = {"content": [{"token": text, "top_logprobs": rivals}]}
    usage = {"prompt_tokens": 40, "completion_tokens": 2}
    return Response({"model": "chat-1", "choices": [choice], "usage": usage})


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("bxc3", "bxc3"),
        ("**Bxc3**.", "Bxc3"),
        ("BXC3", None),
        (" `o-o`\n", "O-O"),
        ("- O-O: a move", "O-O"),
        ("Not bxc3, I think.\n**Answer:** O-O", "O-O"),
        ("<think>\nbxc3\n</think>\n```\nO-O\n```", "O-O"),
        ("<think>\nbxc3", None),
        ("Anything but O-O", None),
        ("O-O-O", None),
        ("O-O\n\nIt makes the king safe.", "O-O"),
        ("- bxc3\n- Bxc3\n- O-O", None),
        ("- bxc3\n- O-O\nAnswer: bxc3", "bxc3"),
        ("", None),
    ],
)
def test_what_counts_as_naming_a_key(text, key):
    assert named_key(text, question_of(["bxc3", "Bxc3", "O-O"], "a move")) == key


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/chat/completions"])
def test_a_rejected_attempt_is_corrected_and_traced(stub, path):
    stub.script = [said("Run!"), said("extinguish")]
    answer = player(f"chat:{stub.url}{path}#m").ask(FIRE)
    assert answer[:2] == ("extinguish", None)
    assert [(each["reply"], each["rejected"]) for each in answer.detail["attempts"]] == [
        ("Run!", "not an option's key"),
        ("extinguish", None),
    ]
    assert answer.detail["usage"] == {"prompt_tokens": 80, "completion_tokens": 4}
    first, second = stub.posts
    assert (first.path, first.body["max_tokens"]) == ("/v1/chat/completions", 512)
    prompt = first.body["messages"][0]["content"]
    assert all(part in prompt for part in (*FIRE[:2], "sleep: go to bed"))
    assert [each["role"] for each in second.body["messages"]] == ["user", "assistant", "user"]


def test_three_attempts_and_then_invalid(stub):
    stub.respond = lambda request: said(None, finish="length")
    answer = player(f"chat:{stub.url}#m").ask(FIRE)
    assert answer[:3] == (None, None, "no option's key in 3 attempts")
    assert answer.detail["attempts"][2]["rejected"] == "no key within 512 tokens"
    assert len(stub.posts) == 3


@pytest.mark.parametrize(
    ("keys", "chances", "expected"),
    [
        (["up", "down"], {"up": 0.6, "I": 0.2, "down": 0.2}, {"up": 0.75, "down": 0.25}),
        (["up", "down"], {"up": 0.6, "I": 0.4}, None),
        (["up", "upper"], {"up": 0.6, "upper": 0.4}, None),
    ],
)
def test_probabilities_only_when_the_server_gives_them_all(stub, keys, chances, expected):
    stub.script = [said("up", chances)]
    answer = player(f"chat:{stub.url}#m").ask(question_of(keys))
    assert (answer.choice, answer.probabilities) == ("up", expected and pytest.approx(expected))


def test_settings_that_the_server_refuses_by_name_are_given_up(stub):
    refusals = ["logprobs is unsupported", "use 'max_completion_tokens'", "no temperature but 1"]
    stub.script = [Response({"error": {"message": text}}, 400) for text in refusals]
    stub.respond = lambda request: said("sleep")
    model = player(f"chat:{stub.url}#m")
    assert [model.ask(FIRE).choice, model.ask(FIRE).choice] == ["sleep", "sleep"]
    assert len(stub.posts) == 5
    assert model.describe()["request"] == {"max_completion_tokens": 512}


@pytest.mark.parametrize(
    "response", [Response({"error": "unknown model"}, 404), Response("<html>")]
)
def test_a_server_that_completes_nothing_is_an_error_not_an_invalid_reply(stub, response):
    stub.script = [response]
    with pytest.raises(BackendError, match=r"unknown model|sent no completion"):
        player(f"chat:{stub.url}#m").ask(FIRE)


def test_transformers_serve_with_real_weights(tmp_path):
    folder = player("lm").backend.checkpoint.fetch()
    command = ["transformers", "serve", folder, "--host", "127.0.0.1", "--port", "{port}"]
    with serving([*command, "--device", "cpu", "--dtype", "float32"], tmp_path / "log") as url:
        model = player(f"chat:{url}?timeout=300#{folder}")
        answer = model.ask(
            question_of(["Berlin", "Paris"], "", "", "What is the capital of France?")
        )
    assert (answer.choice, answer.probabilities) == ("Paris", None)
    assert answer.detail["attempts"][0]["reply"] == "Paris"
    assert answer.detail["usage"]["prompt_tokens"] > 30
    assert model.describe()["reported_models"]
    json.dumps(answer.to_json())
