"""Each path against the package's own call."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from decision_arcade.backends.fast import batches, runtime
from decision_arcade.backends.fast.paths import EXACT, ComputePath
from decision_arcade.errors import BackendError
from decision_arcade.players import specs
from decision_arcade.players.shortcuts import Shortcuts
from tests.models.support import FIRE, game_question, many

FAMILIES = ["laya", "bev", "gliner", "nli", "lm"]


@pytest.fixture
def on(small):
    def make(family, path):
        player = specs.player(family if family in ("nli", "lm") else small(family))
        player.restrict(Shortcuts(cache=False))
        player.take(path)
        return player

    return make


def close_to(exact, tolerance):
    return pytest.approx(exact.probabilities, abs=tolerance)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("name", "tolerance"), [("float32", 2e-4), ("int16", 1e-2)])
def test_a_cpu_path_agrees_with_the_package_and_leaves_it_as_it_was(on, family, name, tolerance):
    if name not in runtime.candidates("cpu"):
        pytest.skip(f"this processor has no {name} path")
    question = game_question("flappy")
    exact = on(family, EXACT).ask(question)
    fast = on(family, ComputePath(name, margin=-1)).ask(question)
    assert fast.detail == {}
    assert fast.probabilities == close_to(exact, tolerance)
    assert on(family, EXACT).ask(question).probabilities == exact.probabilities


def test_bfloat16_stays_near_the_package(on):
    if "bfloat16" not in runtime.candidates("cpu"):
        pytest.skip("this processor has no bfloat16 path")
    fast = on("laya", ComputePath("bfloat16", margin=-1)).ask(FIRE)
    assert fast.detail == {}
    assert fast.probabilities == close_to(on("laya", EXACT).ask(FIRE), 0.03)


def test_the_weights_are_packed_before_a_decision_is_timed(on):
    backend = on("laya", EXACT).backend
    backend.prepared.clear()
    with runtime.on_path(backend, ComputePath("float32")).session():
        assert list(backend.prepared) == ["float32"]


def test_debertas_far_positions_agree_with_the_package(on):
    question = FIRE._replace(state=" ".join(f"word{index % 89}" for index in range(300)))
    fast = on("gliner", ComputePath("float32", margin=-1)).ask(question)
    assert fast.detail == {}
    assert fast.probabilities == close_to(on("gliner", EXACT).ask(question), 1e-4)


def test_an_answer_does_not_depend_on_the_questions_before_it(on):
    player = on("bev", ComputePath(runtime.candidates("cpu")[0], margin=-1))
    question, other = game_question("flappy"), game_question("flappy", steps=9)
    player.backend.prepared.clear()
    first = player.ask(question)
    for each in (other, other, other, FIRE, other, question):
        last = player.ask(each)
    assert last.probabilities == first.probabilities


def test_a_near_tie_is_decided_by_the_package(on):
    exact = on("bev", EXACT).ask(FIRE)
    rechecked = on("bev", ComputePath(runtime.candidates("cpu")[0], margin=100)).ask(FIRE)
    assert (rechecked.probabilities, rechecked.detail) == (exact.probabilities, {"rechecked": True})


def test_a_path_that_this_machine_lacks_is_refused(on):
    with pytest.raises(BackendError, match=r"batched-float16, does not run .* --exact"):
        on("bev", ComputePath("batched-float16", 0.01)).ask(FIRE)


def test_unloading_drops_the_packed_weights(on):
    player = on("bev", ComputePath("float32", margin=-1))
    before = player.ask(FIRE)
    player.backend.unload()
    assert player.backend.prepared == {}
    assert player.ask(FIRE).probabilities == before.probabilities


@pytest.fixture
def batch_sizes(monkeypatch):
    """Offers the GPU's paths on the CPU, and records how many questions share each pass."""
    sizes, encode = [], batches._encode

    def counted(encoder, requests, half):
        sizes.append(len(requests))
        return encode(encoder, requests, half)

    monkeypatch.setattr(runtime, "candidates", lambda device: ["batched", "batched-float16"])
    monkeypatch.setattr(batches, "_encode", counted)
    return sizes


@pytest.mark.parametrize("family", FAMILIES)
def test_questions_of_unlike_lengths_share_a_batch_and_keep_their_answers(on, family, batch_sizes):
    questions = [FIRE, FIRE._replace(state="The stove and the sink are on fire."), many(9, "")]
    backend = on(family, EXACT).backend
    with backend.session():
        replies = runtime.unchecked_replies(backend, ComputePath("batched"), questions)
        for question, reply in zip(questions, replies, strict=True):
            assert reply.probabilities == close_to(backend.reply(question), 2e-4)
    assert max(batch_sizes) > 1


@pytest.mark.parametrize("name", ["batched", "batched-float16"])
def test_concurrent_decisions_share_batches(on, batch_sizes, name):
    questions = [FIRE._replace(state=f"{'Smoke. ' * count}Fire.") for count in range(11)]
    questions.append(many(40))  # It takes heats.
    player = on("laya", ComputePath(name, margin=0.2))
    with ThreadPoolExecutor(player.concurrency) as pool:
        answers = list(pool.map(player.ask, questions))
    exact = [on("laya", EXACT).ask(question) for question in questions]
    assert [each.choice for each in answers] == [each.choice for each in exact]
    assert max(batch_sizes) > 1


def test_a_failure_in_a_batch_is_only_its_own_questions(on, batch_sizes, monkeypatch):
    player = on("bev", ComputePath("batched", margin=0.01))
    reply = player.backend.reply

    def fussy(question):
        if question.state == "bad":
            raise ValueError("cannot read it")
        return reply(question)

    monkeypatch.setattr(player.backend, "reply", fussy)
    with ThreadPoolExecutor(2) as pool:
        bad, good = (pool.submit(player.ask, each) for each in (FIRE._replace(state="bad"), FIRE))
    assert str(bad.exception()) == "ValueError: cannot read it"
    assert good.result().choice == on("bev", EXACT).ask(FIRE).choice
