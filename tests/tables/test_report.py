import csv
import io

import pytest
from rich.console import Console

from decision_arcade.commands import leaderboards
from decision_arcade.runner import exports
from decision_arcade.runner import report as reports
from decision_arcade.store import runs
from decision_arcade.store.database import opened
from tests.tables.conftest import by_player, picker


def test_a_solo_table_worked_out_by_hand(report):
    found = report("benchmark", "pick", ["fixed", "greedy", picker("worst")])
    rows, lines = by_player(found["results"]), by_player(found["references"])
    chance = lines["chance"]["mean"]
    assert list(lines) == ["chance", "fixed", "oracle"]
    assert (lines["chance"]["n"], chance) == (320, pytest.approx(4.5 + 8, abs=1))
    table = [(name, row["rank"], row["n"], row["mean"]) for name, row in rows.items()]
    assert table == [("greedy", 1, 10, 24.5), ("fixed", 2, 10, 8.5), ("worst", 3, 10, 4.5)]
    assert rows["fixed"]["points"] == pytest.approx(100 * (8.5 - chance) / (24.5 - chance))
    assert [row["skill"] for row in rows.values()] == pytest.approx([100, -100 / 3, -200 / 3])
    assert [row["blunder_rate"] for row in rows.values()] == [0, 0, 1]
    assert rows["greedy"]["stats"] == {"fives": 4, "last": "c"}
    assert rows["fixed"]["ms_p50"] is None
    assert rows["worst"]["ms_p95"] >= rows["worst"]["ms_p50"] >= 0
    assert [row["points"] for row in found["overall"]] == [r["points"] for r in rows.values()]


def test_too_few_games_share_a_rank_and_say_what_it_would_take(report):
    found = report("benchmark", "pick", ["noisy:0.3", "random"], "--games", 2)
    first, second = found["results"]
    assert (first["rank"], second["rank"], first["tied_with"]) == (1, 1, second["player"])
    assert f"that would take about {first['more_games']} more seeds" in found["text"]


def test_a_failing_player_is_neither_scored_zero_nor_compared(report):
    players = [picker("fails_on_seed_1", "shaky"), "greedy", "fixed"]
    found = report("benchmark", "pick", players, "--games", 3, "--format", "versus", code=1)
    rows = by_player(found["results"])
    assert [rows["shaky"][key] for key in ("n", "errors", "mean", "rank")] == [2, 1, 21, None]
    assert [row["match_points"] for row in rows.values()] == [3, 0, None]
    assert by_player(found["overall"])["shaky"]["points"] is None
    assert "shaky is unranked: 1 of its 3 games ended in an error" in found["text"]
    assert "out of memory" in found["text"]


def test_invalid_replies_are_graded_worst_and_unrank(report):
    found = report("benchmark", "pick", [picker("garbles_first_pick"), "fixed"])
    row = found["results"][1]
    assert (row["invalid"], row["model_calls"], row["rank"]) == (10, 40, None)
    assert row["skill"] == pytest.approx(100 * (3 * 0.6 - 0.4) / (4 * 0.6))
    assert [each["rank"] for each in found["overall"]] == [1, None]


@pytest.mark.parametrize(
    ("game", "control", "reason"),
    [
        ("pick", "assisted", "the guard picks"),
        ("blind", "hinted", "blind has no oracle"),
        ("backward", "hinted", "the oracle did no better than chance on these seeds"),
    ],
)
def test_points_are_null_with_the_reason(report, game, control, reason):
    found = report("benchmark", game, ["greedy"], "--control", control)
    row = found["results"][0]
    assert (row["mean"], row["points"], row["no_points"]) == (24.5, None, reason)
    assert found["overall"] == []
    assert f"No points: {reason}" in found["text"]


def test_a_game_that_nobody_could_play_says_why(report):
    found = report("benchmark", "blind", ["oracle"], code=1)
    assert (found["results"], found["overall"]) == ([], [])
    assert "oracle was skipped: blind has no oracle" in found["text"]


def test_overall_is_the_mean_over_games_with_points(report):
    found = report("benchmark", "pick,duel,blind", ["fixed"])
    pick, duel, _ = (row["points"] for row in found["results"])
    assert found["overall_games"] == ["pick", "duel"]
    assert found["overall"][0]["points"] == pytest.approx((pick + duel) / 2)


def test_two_seat_points_run_from_chance_to_all_wins(report):
    found = report("benchmark", "duel", ["greedy"])
    (row,) = found["results"]
    chance = by_player(found["references"])["chance"]["mean"]
    assert (row["n"], row["seeds"], row["losses"], row["stats"]["fives"]) == (40, 10, 0, 2)
    assert row["mean"] == pytest.approx((row["wins"] + row["draws"] / 2) / 40)
    assert row["points"] == pytest.approx(100 * (row["mean"] - chance) / (1 - chance))


@pytest.mark.parametrize(("game", "meetings"), [("pick", 3), ("duel", 6)])
def test_round_robin_leaves_a_failing_player_out_of_the_matrix(report, game, meetings):
    players = ["fixed", "greedy", "oracle", picker("fails_on_seed_1")]
    found = report("benchmark", game, players, "--games", 3, "--format", "round-robin", code=1)
    matrix = {(at["player"], at["opponent"]): at for at in found["games"][0]["matrix"]}
    assert len(matrix) == 6
    assert matrix["greedy", "oracle"]["draws"] == matrix["fixed", "greedy"]["losses"] == meetings
    assert [row["match_points"] for row in found["results"]] == [*[1.5 * meetings] * 2, 0, None]
    assert [row["errors"] > 0 for row in found["results"]] == [False, False, False, True]
    assert f"0-{meetings}-0" in found["text"]


def cut_short(suite=None):
    """The last run's document as after a kill: no figures, and its last episode is missing."""
    with opened() as store:
        run = runs.find(store, "last")
        run.params["suite"] = suite and {"name": "s", "checksum": "0" * 64, "measure": suite}
        runs.save(store, run)
        with store.writing() as db:
            db.execute("DELETE FROM episodes WHERE slot = (SELECT max(slot) FROM episodes)")
        return reports.document(store, run)


def test_a_killed_run_is_ranked_on_the_seeds_that_all_finished(report):
    report("benchmark", "pick", ["greedy", "fixed"])
    found = cut_short()
    assert found["games"][0]["shared_seeds"] == 9
    assert [(row["n"], row["rank"]) for row in found["results"]] == [(10, 1), (9, 2)]
    assert found["overall"][1]["unranked"] == "it did not finish pick"


@pytest.mark.parametrize("measure", ["points", "mean", "win_rate"])
def test_an_incomplete_suite_gets_no_total(report, measure):
    report("benchmark", "duel", ["greedy", "fixed"])
    found = cut_short(measure)
    whole, short = found["results"]
    assert found["suite"]["complete"] is False
    assert (whole["total"], short["total"], short["n"]) == (whole[measure], None, 36)
    totals = [row["points"] for row in found["overall"]]
    assert totals == ([whole["points"], None] if measure == "points" else [])
    assert "incomplete" in printed(found)


def printed(document, width=80):
    console = Console(file=io.StringIO(), width=width, markup=False)
    leaderboards.show(console, document)
    return console.file.getvalue()


def test_figures_stay_whole_in_a_narrow_terminal(report):
    found = report("benchmark", "pick", ["[bold]a rather long label=fixed", picker("best")])
    text = printed(found, 60)
    assert max(map(len, text.splitlines())) <= 60
    assert "[bold]a rather long label" in text
    assert "last pick" in text
    assert text.count("[") - text.count("[bold]") == text.count("]") - text.count("[bold]")


def test_csv_keeps_labels_text_and_numbers_numbers(report):
    found = report("benchmark", "pick", ["=1+1=fixed", '+2,"x"=greedy'])
    rows = list(csv.DictReader(io.StringIO(exports.csv_text(found))))
    assert [(row["game"], row["player"]) for row in rows] == [
        ("pick", '\'+2,"x"'),
        ("pick", "'=1+1"),
        ("overall", '\'+2,"x"'),
        ("overall", "'=1+1"),
    ]
    assert float(rows[1]["points_ci_low"]) < float(rows[1]["points"]) < 0


def test_csv_of_an_exam_and_a_comparison():
    exam = {"results": [{"game": "g", "player": "@a", "skill_ci": None, "phases": [{"n": 1}]}]}
    assert exports.csv_text(exam) == "game,player,skill_ci_low,skill_ci_high\r\ng,'@a,,\r\n"
    verdict = {"params": {"seed": 0}, "verdict": "worse", "difference": -4.5}
    assert exports.csv_text(verdict) == "verdict,difference\r\nworse,-4.5\r\n"
