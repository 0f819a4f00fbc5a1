"""Heats, the semaphore and the clock, on a backend whose answers are known."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_arcade.backends.base import Backend, Reply, too_long
from decision_arcade.errors import BackendError, InputError
from decision_arcade.players import pipeline
from decision_arcade.players.specs import player
from decision_arcade.players.wrap import wrap
from tests.models.support import FIRE, question_of


class Weighted(Backend):
    """Each key is its own weight, and a question may hold `room` options."""

    def __init__(self, room, concurrency=1):
        super().__init__("weighted", concurrency)
        self.room, self.asked = room, []

    def misfit(self, question):
        return too_long("options", len(question.options), self.room)

    def reply(self, question):
        self.asked.append(question.keys)
        return Reply({key: int(key) / sum(map(int, question.keys)) for key in question.keys})

    def fingerprint(self):
        return "weighted"


def test_a_question_that_fits_is_one_call():
    backend = Weighted(4)
    answer = wrap(backend).ask(question_of("1324"))
    assert (answer.choice, answer.detail, backend.asked) == ("4", {}, [("1", "3", "2", "4")])


def test_a_probability_is_its_share_of_its_group_times_the_groups_share_of_the_final():
    answer = wrap(Weighted(2)).ask(question_of("1326"))
    assert answer.probabilities == pytest.approx({"1": 1 / 12, "3": 1 / 4, "2": 1 / 6, "6": 1 / 2})
    assert [(heat["round"], heat["keys"], heat["choice"]) for heat in answer.detail["heats"]] == [
        (1, ["1", "3"], "3"),
        (1, ["2", "6"], "6"),
        (2, ["3", "6"], "6"),
    ]


def test_the_choice_is_the_finals_winner_even_from_a_crowded_group():
    answer = wrap(Weighted(3)).ask(question_of("987612"))
    assert answer.choice == "9"
    assert answer.probabilities["6"] > answer.probabilities["9"]


@given(st.lists(st.integers(1, 999), min_size=2, max_size=80, unique=True), st.integers(2, 30))
def test_heats_find_the_best_and_every_call_fits(weights, room):
    backend, question = Weighted(room), question_of(map(str, weights))
    answer = wrap(backend).ask(question)
    assert int(answer.choice) >= max(weights)
    assert tuple(answer.probabilities) == question.keys
    assert sum(answer.probabilities.values()) == pytest.approx(1)
    assert all(2 <= len(keys) <= room for keys in backend.asked)
    assert {key for keys in backend.asked for key in keys} == set(question.keys)
    json.dumps(answer.to_json())


def test_a_question_that_never_fits_names_the_limit_and_is_not_asked():
    backend = Weighted(1)
    with pytest.raises(BackendError, match=r"even with two options: .* 2 tokens.* limit is 1"):
        wrap(backend).ask(question_of("123"))
    assert backend.asked == []


def test_one_invalid_heat_makes_the_decision_invalid():
    class Careless(Weighted):
        def reply(self, question):
            return Reply({"x": 1}) if "4" in question.keys else super().reply(question)

    answer = wrap(Careless(2)).ask(question_of("123456"))
    assert answer[:3] == (None, None, "'x' was not offered")
    assert [heat["choice"] for heat in answer.detail["heats"]] == ["2", None]


def test_a_lone_option_needs_no_call():
    backend = Weighted(2)
    assert wrap(backend).ask(question_of("7"))[:2] == ("7", {"7": 1})
    assert backend.asked == []


def test_the_semaphore_admits_exactly_the_backends_concurrency():
    together, inside, seen = threading.Barrier(2, timeout=30), [], []

    class Pair(Weighted):
        def reply(self, question):
            inside.append(1)
            together.wait()
            seen.append(len(inside))
            together.wait()
            inside.pop()
            return super().reply(question)

    backend = Pair(2, concurrency=2)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda index: wrap(backend, f"p{index}").ask(question_of("12")), range(8)))
    assert seen == [2] * 8


def test_latency_covers_all_heats_but_not_loading_or_waits(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(pipeline, "perf_counter", lambda: now[0])

    class Slow(Weighted):
        def load(self):
            now[0] += 100

        def reply(self, question):
            now[0] += 3
            return super().reply(question)._replace(waited=2)

    assert wrap(Slow(2)).ask(question_of("1234")).ms == 3000


@pytest.mark.parametrize("error", [ZeroDivisionError("oops"), SystemExit("oops")])
def test_a_functions_exception_is_a_backend_error(error):
    def broken(state, instructions, criteria):
        raise error

    with pytest.raises(BackendError, match=f"{type(error).__name__}: oops"):
        wrap(broken).ask(FIRE)


def test_functions_in_memory_are_never_taken_for_each_other():
    first, second = (wrap(lambda s, i, c, key=key: {key: 1}, "f") for key in FIRE.keys)
    assert (first.ask(FIRE).choice, second.ask(FIRE).choice) == FIRE.keys
    assert first.fingerprint() == first.fingerprint() != second.fingerprint()
    with pytest.raises(InputError, match="was an object in another program"):
        player(first.spec)
    with pytest.raises(InputError, match="a dict cannot play"):
        wrap({})
