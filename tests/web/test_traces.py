import random

import pytest

from decision_arcade.errors import InputError
from decision_arcade.game import Option, Question
from decision_arcade.store import episodes, trace_search, traces
from decision_arcade.store.trace_index import BLOCK
from decision_arcade.store.trace_search import Filter
from decision_arcade.turn import Answer

WORDS = ["Qxe4+", "100%", "a_b", "axb", '"quoted"', "back\\slash", "Straße", "ÉCLAIR", "漢字", "OR"]


def trace(state="calm", **changes):
    question = Question(state, "Choose.", (Option("up", "points 4"), Option("down", "points 0")))
    place = (1.0, "00ff", "dino", "raw", 0, 0, "mine")
    return traces.Trace(*place, "up", None, question, Answer("up"))._replace(**changes)


def ids(store, limit=10**6, **wanted):
    return [each["id"] for each in trace_search.find(store, Filter(**wanted), limit)]


def test_every_mix_of_filters_agrees_with_reading_all_traces(store):
    draw, made = random.Random(1), []
    for number in range(2 * BLOCK + 100):
        words = draw.choices(WORDS, range(1, 11), k=3)
        made.append(
            trace(
                f"{words[0]} {words[1]}\n{words[2]} #{number}",
                game=draw.choice(["dino", "chess"]),
                model=draw.choice(["mine", "yours"]),
                game_id=f"{number // 40 * 7919:08x}",
                answer=draw.choices([Answer("up"), Answer(None), None], [8, 1, 1])[0],
                blunder=draw.choice([None, False, True]),
            )
        )
    for start in range(0, len(made), 300):
        traces.add(store, made[start : start + 300])
    choices = {
        "game": (["dino", "go"], lambda _, each, value: each.game == value),
        "model": (["yours"], lambda _, each, value: each.model == value),
        "game_id": (["1EEF", "0", "%"], lambda _, each, value: value.lower() in each.game_id),
        "q": (
            [*WORDS, "STRASSE", "éclair", "+ 1", "#10", "%", "_", "\\", '"', "' OR 1=1 --"],
            lambda _, each, value: value.casefold() in each.question.state.casefold(),
        ),
        "errors": ([True], lambda _, each, value: not (each.answer and each.answer.choice)),
        "blunders": ([True], lambda _, each, value: each.blunder),
        "before": ([1, BLOCK, BLOCK + 1, 1100], lambda at, _, value: at < value),
        "after": ([BLOCK - 1, BLOCK, 1100], lambda at, _, value: at > value),
    }
    for _ in range(120):
        wanted = {name: draw.choice(choices[name][0]) for name in draw.sample([*choices], 3)}
        expected = [
            at
            for at, each in enumerate(made, 1)
            if all(choices[name][1](at, each, value) for name, value in wanted.items())
        ]
        assert ids(store, 200, **wanted) == expected[::-1][:200], wanted


@pytest.mark.parametrize("filler", [0, BLOCK], ids=["open block", "full block"])
def test_text_is_found_in_each_part_of_a_trace(store, filler):
    special = [
        trace("Row 1:  2   4\nRow 2: 8"),
        trace(error="timed out \ud800", answer=None),
        trace(answer=Answer(None, invalid="names no option", detail={"text": "I'd go LEFT"})),
    ]
    traces.add(store, special + [trace()] * filler)
    assert ids(store, q="row 1: 2 4") == ids(store, q="2 4\r\nrow 2") == [1]
    assert ids(store, q="4 row 2") == ids(store, q="options") == []
    assert ids(store, q="Timed Out") == [2]
    assert ids(store, q="no option") == ids(store, q="i'd go left") == [3]
    assert len(ids(store, q="up: points 4")) == len(ids(store, q=" ")) == 3 + filler


def test_marks_reach_their_own_step(store):
    traces.add(store, [trace(step=step) for step in range(3)] + [trace(game_id="aa", step=1)])
    traces.mark(store, "00ff", [(0, 0.1, False), (1, 0.9, True), (7, 1.0, True)])
    found = trace_search.find(store, Filter(), 4)
    assert [(each["loss"], each["blunder"]) for each in found[::-1]] == [
        *((0.1, False), (0.9, True), (None, None), (None, None))
    ]
    assert ids(store, blunders=True) == [2]


def test_deleting_a_run_leaves_none_of_its_text_and_all_of_the_others(store):
    for _ in range(3):
        traces.add(store, [trace("private")] * 200, "gone")
        traces.add(store, [trace()] * 200, "kept")
    with store.writing() as db:
        traces.delete_run(db, "gone")
        assert not any(
            b"private" in row[0] for row in db.execute("SELECT lines FROM trace_digests")
        )
    assert trace_search.summary(store) == {"count": 600, "games": ["dino"], "models": ["mine"]}
    assert len(ids(store, q="calm")) == len(ids(store, run_id="kept")) == 600


def test_retention_drops_the_oldest_traces_and_no_result(api, store, monkeypatch):
    monkeypatch.setenv("ARCADE_TRACES", "600")
    game_id = api.play_out(api.start("flappy", model="first"))[0]["game_id"]
    for _ in range(40):
        traces.add(store, [trace()] * 100)
    summary = api.ok("/api/traces/summary")
    assert summary["retention"] == 600 <= summary["count"] < 600 + 2 * BLOCK
    assert len(ids(store)) == summary["count"] and ids(store)[0] > 4000
    assert api.ok("/api/traces", game_id=game_id) == []
    assert episodes.find(store, game_id).scores == (0,)
    assert api.ok(f"/api/episodes/{game_id}/moves/0")["answer"] is None


def test_a_mistyped_retention_is_refused_before_any_work(store, monkeypatch):
    monkeypatch.setenv("ARCADE_TRACES", "lots")
    with pytest.raises(InputError, match="ARCADE_TRACES"):
        traces.TraceWriter(store)


def test_the_route_pages_and_links_only_saved_games(api):
    api.ok(f"{api.start('dino', model='first')}/step", {})
    steps = api.play_out(api.start("flappy", model="first"))
    newest, second = api.ok("/api/traces", limit=2, game="", model="FIRST")
    assert newest["replay"] == f"/replay/{steps[0]['game_id']}?step={len(steps) - 1}"
    assert api.ok("/api/traces", after=second["id"]) == [newest]
    assert api.ok("/api/traces", before=newest["id"], limit=1) == [second]
    assert api.ok("/api/traces", game="dino")[0]["replay"] is None
    assert api.ok("/api/traces", q="\0", game_id="\0") == []


@pytest.mark.parametrize(
    "query", ["limit=0", "limit=1001", "before=x", f"before={10**30}", "errors=maybe", "gmae=dino"]
)
def test_a_bad_filter_is_refused(api, query):
    assert api.refusal(f"/api/traces?{query}")[0] == 400
