import json
import threading

import pytest

from decision_arcade.players.baselines import baseline
from decision_arcade.runner.exams.exam import exam
from decision_arcade.runner.exams.file_suite import FileSuite
from decision_arcade.runner.watcher import Stop
from decision_arcade.store import trace_search
from tests.exams.conftest import Scripted, down, first, reads

FIRST_SLOT = "def pick(state, instructions, criteria):\n    return {next(iter(criteria)): 1.0}\n"


def sit(store, file, *players, **options):
    return exam(store, [FileSuite(file)], players, **options)


def test_a_reader_and_a_first_slot_picker_are_told_apart(store, tickets):
    report = sit(store, tickets, Scripted("reads", reads), Scripted("first", first), orders=3)
    reader, picker = report["results"]
    assert (reader["n"], reader["skill"], reader["best_rate"], reader["ece"]) == (300, 100, 1, 0)
    assert (reader["agreement"], reader["variance"], reader["stability"]) == (1, 0, 1)
    assert (reader["findings"], reader["mistakes"]) == (["reliably better than chance"], [])
    assert picker["first_slot_rate"] == 1
    assert picker["skill_ci"][0] < 0 < picker["skill_ci"][1]
    # Two different orders of three options share their first one time in five.
    assert picker["stability"] == pytest.approx(1 / 5, abs=0.03)
    assert "picks the first option 100% of the time (chance: 33%)" in picker["findings"]
    mistake = picker["mistakes"][0]
    row = json.loads(tickets.read_text().splitlines()[mistake["line"] - 1])
    assert row["expected"]["team"] == mistake["best"] != mistake["choice"]


def test_one_order_gives_no_stability_and_the_same_skill_as_three(store, tickets):
    once, thrice = (
        sit(store, tickets, Scripted("first", first), orders=orders)["results"][0]
        for orders in (1, 3)
    )
    assert once["agreement"] is once["variance"] is once["stability"] is None
    assert once["skill"] == thrice["skill"]


def test_no_shuffle_is_repeated_until_all_have_been_used(store, tickets):
    model = Scripted("first", first)
    sit(store, tickets, model, positions=1, orders=8)
    assert len({question.keys for question in model.asked[:6]}) == 6
    assert len(model.asked) == 8


def test_invalid_replies_are_counted_and_graded_as_the_worst(store, tickets):
    result = sit(store, tickets, Scripted("mute", lambda *_: None))["results"][0]
    assert (result["n"], result["invalid"], result["blunder_rate"]) == (300, 300, 1)
    assert result["skill"] == pytest.approx(-50)
    assert result["ece"] is result["first_slot_rate"] is None
    assert "fails any gate (first: gibberish)" in result["findings"][-1]


def test_errors_are_unscored_and_reported_and_a_dead_backend_is_left(store, tickets):
    flaky = Scripted("flaky", lambda question, n: (down if n % 10 == 0 else reads)(question, n))
    dead = Scripted("dead", down)
    report = sit(store, tickets, flaky, dead)
    assert report["status"] == "partial"
    rows = [(row["n"], row["errors"], row["skill"], row["error"]) for row in report["results"]]
    assert rows == [(270, 30, 100, "the server is down"), (0, 3, None, "the server is down")]
    assert sit(store, tickets, Scripted("dead", down))["status"] == "failed"


def test_every_model_decision_is_traced_and_no_baselines(store, tickets):
    report = sit(
        store, tickets, Scripted("reads", reads), baseline("random"), positions=7, orders=2
    )
    with store.reading() as db:
        traced = db.execute("SELECT model FROM traces WHERE run_id = ?", (report["run_id"],))
        assert [model for (model,) in traced] == ["reads"] * 14


def test_a_model_is_asked_as_many_at_once_as_it_allows(store, tickets):
    together = threading.Barrier(4, timeout=20)

    def waits(question, calls):
        together.wait()
        return reads(question, calls)

    result = sit(store, tickets, Scripted("wide", waits, concurrency=4), positions=40)["results"][0]
    assert (result["n"], result["skill"]) == (40, 100)


def test_ctrl_c_and_the_time_limit_report_what_was_done(store, tickets):
    stopped = Scripted(
        "m", lambda question, n: reads(question, n) if n < 8 else KeyboardInterrupt()
    )
    report = sit(store, tickets, stopped)
    assert (report["status"], report["results"][0]["n"]) == ("interrupted", 7)
    report = sit(store, tickets, Scripted("m", reads), stop=Stop(minutes=0))
    assert (report["status"], report["notes"]) == ("partial", ["stopped early, after 1 positions"])


def test_the_command_prints_saves_and_exports(arcade, tmp_path):
    (tmp_path / "slot.py").write_text(FIRST_SLOT)
    player = f"[red]=py:{tmp_path / 'slot.py'}:pick"
    ran = arcade("exam", "--game", "sudoku", "--players", player, "--positions", 60, "--json", "-")
    assert ran.code == 0
    for text in (
        "expected time",
        "[red]",
        "picks the first option 100%",
        "arcade ask --game sudoku",
    ):
        assert text in ran.err
    assert json.loads(arcade("runs", "export", "last").out).items() >= json.loads(ran.out).items()
    assert "picks the first option 100%" in arcade("runs", "show", "last").out


def test_an_exam_that_nobody_can_sit_is_empty(arcade, tickets):
    ran = arcade("exam", "--file", tickets, "--players", "greedy", "--json", "-")
    assert (ran.code, json.loads(ran.out)["status"]) == (1, "empty")


def test_bad_input_is_refused_and_the_labelled_file_is_kept(arcade, tickets):
    before = tickets.read_text()
    for words in (
        ["--json", tickets],
        ["--game", "2048"],
        ["--orders", 0],
        ["--players", "nobody"],
    ):
        ran = arcade("exam", "--file", tickets, *words)
        assert (ran.code, len(ran.err.splitlines())) == (2, 1)
    assert tickets.read_text() == before


def test_mistakes_are_found_among_the_traces_as_blunders(store, tickets):
    report = sit(store, tickets, Scripted("reads", reads), Scripted("first", first), positions=30)
    wanted = trace_search.Filter(blunders=True, run_id=report["run_id"])
    found = trace_search.find(store, wanted, limit=100)
    assert len(found) == round(30 * report["results"][1]["blunder_rate"]) > 0
    assert {(trace["model"], trace["loss"]) for trace in found} == {("first", 1)}
