import json
from statistics import median

import pytest

from decision_arcade import catalog
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.exams.compare import compare
from decision_arcade.runner.exams.file_suite import FileSuite
from decision_arcade.runner.exams.suites import game_suite
from decision_arcade.runner.exams.verdict import Terms
from tests.exams.conftest import Scripted, down, first, reads, ticket


@pytest.fixture
def run(arcade):
    def ran(*words):
        code, out, err = arcade(*words, "--json", "-")
        return code, json.loads(out) if out else err

    return ran


@pytest.mark.parametrize(
    ("words", "verdict", "code"),
    [
        ("oracle random --require better", "better", 0),
        ("random oracle", "worse", 0),
        ("random oracle --require not-worse", "worse", 3),
        ("oracle oracle --require not-worse", "same", 0),
        ("oracle oracle --require better", "same", 3),
        ("oracle oracle --require not-worse --max-decisions 40", "unclear", 3),
    ],
)
def test_verdicts_and_gates(run, tickets, words, verdict, code):
    exit_code, report = run("compare", *words.split(), "--file", tickets)
    assert (exit_code, report["verdict"], report["by"]) == (code, verdict, "skill")


def test_it_stops_early_and_shows_where_the_two_differ(store, tickets):
    a, b = Scripted("reads", reads), Scripted("first", first)
    report = compare(store, FileSuite(tickets), a, b)
    assert report["decisions"] == len(a.asked) + len(b.asked) < 60
    assert a.asked == b.asked
    assert 0 < report["difference_ci"][0] < 100 < report["difference_ci"][1]
    widest = report["differences"][0]
    assert (widest["difference"], widest["choices"][0]) == (1, widest["best"])


def test_the_budget_counts_both_players_and_is_never_passed(store, tickets):
    a, b = Scripted("a", reads, concurrency=4), Scripted("b", reads)
    report = compare(store, FileSuite(tickets), a, b, Terms(max_decisions=51))
    assert (report["decisions"], len(a.asked), report["ended"]) == (50, 25, "budget")


def test_a_strong_player_with_many_invalid_replies_fails_the_gate(store, tickets):
    shaky = Scripted(
        "shaky", lambda question, n: None if n > 30 and n % 8 == 0 else reads(question, n)
    )
    report = compare(store, FileSuite(tickets), shaky, baseline("random"), Terms(require="better"))
    assert (report["verdict"], report["gate"]["met"]) == ("better", False)
    assert "invalid" in report["gate"]["reason"]


def test_a_failing_backend_gives_no_verdict(store, tickets):
    report = compare(store, FileSuite(tickets), baseline("oracle"), Scripted("dead", down))
    assert (report["status"], report["verdict"], report["difference"]) == (
        "failed",
        "unclear",
        None,
    )
    assert report["sides"][1]["error"] == "the server is down"


def test_rows_of_one_group_are_one_piece_of_evidence(store, write_rows):
    players = baseline("oracle"), baseline("random")
    grouped = FileSuite(write_rows(ticket(number, group=number % 3) for number in range(300)))
    report = compare(store, grouped, *players)
    assert (report["verdict"], report["clusters"], report["ended"]) == ("unclear", 3, "exhausted")


def test_one_giant_group_does_not_stall_the_test(store, write_rows):
    rows = [ticket(number, group="giant" if number < 500 else number) for number in range(600)]
    report = compare(store, FileSuite(write_rows(rows)), baseline("oracle"), baseline("random"))
    assert report["verdict"] == "better"


def test_equal_players_are_rarely_parted_and_a_small_edge_is_found(store):
    suite = game_suite(catalog.game("flappy"))

    def reports(a, b, runs, terms):
        players = baseline(a, "a"), baseline(b, "b")
        return [compare(store, suite, *players, terms, seed=seed) for seed in range(runs)]

    equal = reports("noisy:0.5", "noisy:0.5", 200, Terms(max_decisions=300))
    assert sum(each["verdict"] in ("better", "worse") for each in equal) <= 0.05 * len(equal)
    assert len({each["difference"] for each in equal}) > 150
    apart = reports("noisy:0.4", "random", 9, Terms())
    assert {each["verdict"] for each in apart} == {"better"}
    assert median(each["decisions"] for each in apart) < 600


def test_by_points_plays_whole_games_that_replay(run, arcade):
    code, report = run("compare", "greedy", "random", "--game", "sudoku", "--by", "points")
    assert (code, report["verdict"], report["by"]) == (0, "better", "points")
    assert report["difference_ci"][0] < 100 < report["difference_ci"][1]
    assert arcade("replay", report["differences"][0]["episodes"][0][0], "--verify").code == 0
    words = ("compare", "greedy", "random", "--game", "sudoku", "--by", "points")
    _, short = run(*words, "--max-decisions", 50)
    assert (short["verdict"], short["decisions"], short["ended"]) == ("unclear", 50, "budget")


def test_by_points_is_refused_where_there_are_none(run, tickets):
    words = ("compare", "greedy", "random", "--by", "points")
    assert run(*words, "--file", tickets)[0] == 2
    code, error = run(*words, "--game", "flappy", "--control", "assisted")
    assert (code, "the guard" in error) == (2, True)


def test_two_saved_exams_compare_as_their_players_would(run, tickets):
    words = ("exam", "--file", tickets, "--players")
    a, b = (run(*words, spec)[1] for spec in ("noisy:0.6", "random"))
    code, report = run("compare", a["run_id"], f"{b['run_id']}:random", "--require", "better")
    assert (code, report["verdict"], report["pairs"]) == (0, "better", 300)
    gap = a["results"][0]["skill"] - b["results"][0]["skill"]
    assert report["difference"] == pytest.approx(gap)
    other_sample = run(*words, "random", "--seed", 1)[1]
    code, error = run("compare", a["run_id"], other_sample["run_id"])
    assert (code, "differ in seed" in error) == (2, True)
    tickets.write_text(json.dumps(ticket(0)))
    code, error = run("compare", a["run_id"], b["run_id"])
    assert (code, "has changed" in error) == (2, True)


def test_two_saved_benchmarks_compare_only_under_equal_conditions(run):
    words = ("benchmark", "--game", "sudoku", "--games", 20, "--players")
    a, b = (run(*words, spec)[1]["run_id"] for spec in ("greedy", "random"))
    code, report = run("compare", a, b)
    assert (code, report["verdict"], report["by"], report["pairs"]) == (0, "better", "points", 20)
    raw = run(*words, "random", "--control", "raw")[1]["run_id"]
    code, error = run("compare", a, raw)
    assert (code, "differ in control" in error) == (2, True)
