import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from decision_arcade import api


def reader(state, instructions, criteria):
    return {key: float(key in state) for key in criteria}


def test_the_documented_examples_run_beside_a_users_models_file(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    (tmp_path / "models.py").write_text("MINE = 7")
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "job.py").write_text("\n".join([*examples, "import models; print(models.MINE)"]))
    printed = subprocess.check_output([sys.executable, "job.py"], cwd=tmp_path, text=True)
    assert (len(examples), printed.splitlines()[-1]) == (2, "7")


def test_a_function_plays_and_is_benchmarked(plugins, arcade):
    assert api.play("coins", reader)["scores"] == [10]
    run = api.benchmark("coins", {"mine": reader, "other": "random"}, games=3)
    assert [(row["player"], row["n"]) for row in run["results"]] == [("mine", 3), ("other", 3)]
    assert arcade("runs", "export", "last").json == run


def test_two_unnamed_functions_are_compared_on_a_file(tmp_path):
    question = {"type": "choice", "instructions": "Route it.", "criteria": {"a": "A", "b": "B"}}
    rows = [
        {
            "state": f"{key} {n}",
            "questions": {"q": question},
            "gold": {"q": {"probabilities": {key: 1}}},
        }
        for n in range(100)
        for key in "ab"
    ]
    file = tmp_path / "rows.jsonl"
    file.write_text("\n".join(map(json.dumps, rows)))
    assert api.exam(file=file, players=reader)["results"][0]["skill"] == 100
    result = api.compare(lambda *q: reader(*q), lambda *_: {"a": 1.0, "b": 0.0}, file=file)
    assert result["verdict"] == "better"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: api.benchmark("dino", [reader, reader]), "two players are called"),
        (lambda: api.benchmark("dino", []), "at least one"),
        (lambda: api.benchmark("dino", "random", games=0), "number of games"),
        (lambda: api.play("dino", 5), "cannot play"),
        (lambda: api.play("dino", "random", control="easy"), "control"),
        (lambda: api.exam(players="random"), "a game or a file"),
        (lambda: api.compare("random", "fixed", "dino", by="luck"), "by skill or points"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(api.InputError, match=cause):
        call()


def test_a_failing_function_raises_in_play():
    with pytest.raises(api.BackendError, match="division by zero"):
        api.play("dino", lambda *_: 1 / 0)


def test_a_two_seat_game_is_the_one_that_a_benchmark_plays():
    played = api.play("chess", "fixed", seed=np.int64(3), max_plies=6)
    run = api.benchmark("chess", "fixed", games=1, seed=3, max_plies=6, save=False)
    assert played["players"] == ["fixed", "panel:random"]
    assert played["checksum"] == run["episodes"][0]["checksum"]


@pytest.mark.parametrize("keyword", ["seed", "max_plies"])
def test_play_refuses_a_negative(keyword):
    with pytest.raises(api.InputError, match=keyword):
        api.play("chess", "fixed", **{keyword: -1})


def test_the_cache_can_be_turned_off():
    def hits(**keywords):
        run = api.benchmark("flappy", "house", games=1, **keywords)
        return run["episodes"][0]["cache_hits"] == run["episodes"][0]["model_calls"]

    assert [hits(exact=True), hits(exact=True), hits(cache=False)] == [False, True, False]
