import pytest

from decision_arcade import catalog
from decision_arcade.errors import BackendError
from decision_arcade.runner.grading import step_grades
from decision_arcade.store import episodes
from decision_arcade.store.database import opened
from tests.tables.conftest import picker


def rows(query):
    with opened() as store, store.reading() as db:
        return [tuple(row) for row in db.execute(query)]


def grades_of(episode):
    with opened() as store:
        return step_grades(store, episodes.find(store, episode["id"]))


@pytest.fixture
def valued():
    counter = catalog.game("pick").valued
    counter.clear()
    return counter


def test_the_same_game_is_valued_once_whoever_plays_it(report, valued):
    report("benchmark", "pick", ["a=fixed", "b=fixed"], "--games", 2)
    again = report("benchmark", "pick", ["fixed"], "--games", 2)
    assert valued[0, "aaa"] == 1
    assert again["results"][0]["graded"] == 2


def test_a_new_oracle_grades_afresh(report, valued, monkeypatch):
    report("benchmark", "pick", ["fixed"], "--games", 1)
    monkeypatch.setattr(type(catalog.game("pick")), "oracle_id", lambda self: "better")
    report("benchmark", "pick", ["fixed"], "--games", 1)
    assert valued[0, "aaa"] == 2


def test_the_oracle_and_the_panel_are_graded_only_for_a_replay(report):
    found = report("benchmark", "duel", ["oracle"], "--games", 1)
    assert found["results"][0]["skill"] == 100
    assert rows("SELECT count(*) FROM grades") == [(0,)]
    steps = grades_of(found["episodes"][0])["grades"]
    assert [(at["step"], at["seat"], at["best"]) for at in steps] == [
        (step, step % 2, "c") for step in range(4)
    ]
    losses = {"a": 0.8, "b": 1, "c": 0}
    assert [at["loss"] for at in steps] == [losses[key] for key in found["episodes"][0]["actions"]]


def test_traces_are_marked_and_grades_go_with_their_run(report, arcade):
    for _ in range(2):
        report("benchmark", "pick", [picker("garbles_first_pick")], "--games", 1)
    marks = rows("SELECT loss, blunder FROM traces ORDER BY id")
    assert marks == [(1, 1), (0, 0), (0, 0), (0, 0)] * 2
    assert arcade("runs", "delete", "last").code == 0
    assert rows("SELECT count(*) FROM grades") == [(1,)]


def test_without_an_oracle_a_game_is_ungraded_with_the_reason(report):
    found = report("benchmark", "blind", ["fixed"], "--games", 1)
    assert found["results"][0]["skill"] is None
    assert "No skill: blind has no oracle" in found["text"]
    assert grades_of(found["episodes"][0]) == {"ungraded": "blind has no oracle", "grades": []}


def test_an_oracle_that_fails_leaves_its_game_ungraded_and_says_so(report, monkeypatch):
    kind = type(catalog.game("pick"))
    values = kind.values

    def shaky(self, state, keys):
        if state == (1, "aa"):
            raise BackendError("the search died")
        return values(self, state, keys)

    monkeypatch.setattr(kind, "values", shaky)
    assert "2 of 3 games are graded" in report("benchmark", "pick", ["fixed"], "--games", 3)["text"]
