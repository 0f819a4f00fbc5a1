import shutil
import subprocess
import sys

import pytest

from decision_arcade.backends.fast.paths import ComputePath
from decision_arcade.game import Option
from decision_arcade.players import cache, specs
from decision_arcade.players.wrap import wrap
from decision_arcade.turn import Answer
from tests.models.support import FIRE, many


def ask(spec, question=FIRE):
    return specs.player(spec).ask(question)


@pytest.mark.parametrize("question", [FIRE, many(40)], ids=["one call", "heats"])
def test_a_later_run_gets_the_same_answer_without_a_latency(small, new_process, question):
    first = ask(small("laya"), question)
    new_process()
    assert first.ms > 0 and not first.cached
    assert ask(small("laya"), question) == first._replace(ms=None, cached=True)


@pytest.mark.parametrize(
    "change",
    [
        {"state": "The stove is on fire"},
        {"instructions": "What now?"},
        {"options": FIRE.options[::-1]},
        {"options": (Option("nap", "go to bed"), FIRE.options[1])},
        {"options": (Option("sleep", "lie down"), FIRE.options[1])},
    ],
)
def test_any_change_of_the_question_is_another_question(small, change):
    ask(small("laya"))
    assert not ask(small("laya"), FIRE._replace(**change)).cached


def test_answers_follow_the_weights_and_not_their_folder(small, tmp_path):
    before, after = (small("laya", seed).removeprefix("laya:") for seed in (0, 1))
    ask(f"laya:{before}")
    folder = shutil.copytree(before, tmp_path / "tuned")
    old = ask(f"laya:{folder}")
    shutil.copy(f"{after}/model.safetensors", folder)
    new = ask(f"laya:{folder}")
    assert (old.cached, new.cached) == (True, False)
    assert new.probabilities != old.probabilities


def test_another_path_or_precision_has_its_own_answers(small, new_process, monkeypatch):
    fast = specs.player(small("laya"))
    fast.take(ComputePath("float32", 0.01))
    assert [fast.ask(FIRE).cached, ask(small("laya")).cached] == [False, False]
    new_process()
    monkeypatch.setenv("LAYA_CPU_AMP", "bf16")
    assert not ask(small("laya")).cached


def test_functions_and_models_in_memory_are_never_cached(small, tmp_path, home):
    file = tmp_path / "mine.py"
    file.write_text("def first(state, instructions, criteria):\n    return {min(criteria): 1}\n")
    loaded = specs.player(small("laya"))
    loaded.load()
    for player in (specs.player(f"py:{file}:first"), wrap(loaded.backend.model)):
        assert [player.ask(FIRE).cached, player.ask(FIRE).cached] == [False, False]
    assert not (home / cache.FILE_NAME).exists()


ANSWER = Answer("a", {"a": 0.75, "b": 0.25}, cached=True, detail={"note": "x" * 1000})


def test_it_keeps_to_its_size_by_dropping_the_oldest(monkeypatch, home):
    monkeypatch.setenv("ARCADE_CACHE_MB", "1")
    for index in range(3000):
        cache.put(b"%d" % index, ANSWER)
    assert (cache.get(b"0"), cache.get(b"2500")) == (None, ANSWER)
    assert (home / cache.FILE_NAME).stat().st_size < 1.1 * 2**20


def test_a_damaged_file_is_replaced(home):
    home.mkdir()
    (home / cache.FILE_NAME).write_bytes(b"not a database" * 100)
    assert cache.get(b"key") is None
    cache.put(b"key", ANSWER)
    assert cache.get(b"key") == ANSWER


def test_a_home_that_cannot_be_written_costs_only_time(home):
    home.write_text("a file, not a folder")
    cache.put(b"key", ANSWER)
    assert cache.get(b"key") is None


def test_processes_share_it():
    writer = (
        "import sys; from decision_arcade.players import cache\n"
        "for index in range(200): cache.put(f'{sys.argv[1]} {index}'.encode(), cache.Answer('a'))"
    )
    cache.get(b"")
    writers = [subprocess.Popen([sys.executable, "-c", writer, name]) for name in "abc"]
    assert [each.wait() for each in writers] == [0, 0, 0]
    assert all(cache.get(f"{name} {index}".encode()) for name in "abc" for index in range(200))
