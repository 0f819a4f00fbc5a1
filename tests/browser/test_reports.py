"""The pages that read saved results: benchmarks, the ladder, traces and replays."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from decision_arcade.commands import main
from tests.browser.parts import PHONE, card, decision, overflows, press, run_id, stat

pytestmark = pytest.mark.needs("chromium")

DATASETS = "(canvas) => Chart.getChart(canvas).data.datasets.map((each) => [each.label, each.data])"


def open_run(visit, kind, game, **options):
    page = visit("/benchmarks", **options)
    page.get_by_role("link", name=run_id(page, kind, game)).click()
    return page


def plotted(page, caption):
    canvas = page.locator("figure", has_text=caption).locator("canvas[width]")
    return dict(canvas.evaluate(DATASETS))


def test_empty_pages_say_what_to_do_and_keep_the_game(visit):
    page = visit("/sudoku/play")
    for mode, title in [
        ("Benchmarks", "No runs yet"),
        ("Ladder", "Nobody is rated yet"),
        ("Traces", "No trace"),
    ]:
        page.get_by_role("link", name=mode).press("Enter")
        expect(page.locator(".empty")).to_contain_text(title)
        expect(page.locator("nav [aria-current]")).to_have_text([mode, "Sudoku"])


@pytest.mark.parametrize("path", ["/replay/0123456789abcdef", "/benchmarks?run=feed"])
def test_what_is_not_saved_is_named(visit, path):
    page = visit(path, refusals=1)
    expect(page.get_by_role("alert")).to_contain_text(re.split("[/=]", path)[-1])


def test_runs_are_filtered_by_game_and_kind(visit, saved):
    page = visit("/benchmarks")
    expect(page.locator("tbody tr")).to_have_count(6)
    page.locator("#games").get_by_role("link", name="Dino Run").click()
    expect(page.locator("tbody tr")).to_have_count(4)
    page.get_by_label("Kind").select_option("exam")
    expect(page.locator("tbody tr")).to_have_count(1)


def test_a_benchmark_shows_the_servers_figures(visit, saved):
    page = open_run(visit, "benchmark", "sudoku")
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    results = json.loads(Path(download.value.path()).read_text())["results"]
    dino = card(page, "Dino Run")
    expect(dino.locator("tbody:not(.references) .player b")).to_have_text(
        [row["player"] for row in results if row["game"] == "dino"]
    )
    expect(dino.locator("tbody tr").first).to_contain_text(re.compile("greedy31,000.*nothing"))
    expect(card(page, "Sudoku").locator(".references")).to_contain_text("extended state")
    own = [row["points"] for row in results if row["player"] == "greedy"]
    assert plotted(page, "gap in the line")["greedy"] == own
    assert list(plotted(page, "Up and to the left")) == ["first"]
    dino.locator("summary").click()
    expect(dino.locator("details tbody tr")).to_have_count(9)


def test_a_missing_game_is_a_gap_in_the_radar(visit):
    page = visit("/benchmarks")
    rows = [{"game": game, "player": "a", "points": 50} for game in "xyz"]
    rows += [
        {"game": "x", "player": "b", "points": 0},
        {"game": "y", "player": "b", "points": None},
    ]
    page.evaluate(
        """async (rows) => {
            const { radar } = await import("/static/reports/plots.js");
            document.body.append(radar(rows, "points", String));
        }""",
        rows,
    )
    assert plotted(page, "gap in the line")["b"] == [0, None, None]


def test_headings_explain_themselves_on_hover_and_focus(visit, saved):
    page = open_run(visit, "benchmark", "sudoku")
    headings, tip = card(page, "Dino Run").locator("th"), page.get_by_role("tooltip")
    headings.get_by_text("Points").hover()
    expect(tip).to_contain_text("0 is chance and 100 the oracle")
    headings.get_by_text("Skill").focus()
    expect(tip).to_contain_text("Single decisions")
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()


def test_null_points_and_errors_are_explained(visit, saved):
    page = visit("/benchmarks")
    page.locator("tr", has_text="broken").get_by_role("link").click()
    notes = card(page, "Flappy Bird").locator(".notes")
    expect(notes).to_contain_text("the guard flies the bird")
    expect(notes).to_contain_text("broken is unranked")


def test_chess_has_standings_and_games(visit, saved):
    page = open_run(visit, "benchmark", "chess")
    chess = card(page, "Chess")
    expect(chess.locator(".met")).to_have_count(2)
    chess.locator("summary").click()
    chess.locator("details").get_by_role("link").first.click()
    page.get_by_role("slider").press("End")
    expect(page.locator(".log li")).to_have_count(12)
    expect(page.locator(".verdict")).to_contain_text("censored")


def test_an_exam_plots_calibration_and_order_bias(visit, saved):
    page = open_run(visit, "exam", "dino")
    assert plotted(page, "Order bias")["first"] == [1, 0, 0]
    assert [point["x"] for point in plotted(page, "Calibration")["first"]] == [1]
    page.get_by_text("first: weakest phases").click()
    expect(page.locator("details[open] code").first).to_contain_text("arcade ask --game dino")


def test_a_comparison_gives_its_verdict(visit, saved):
    page = open_run(visit, "compare", "dino")
    expect(page.locator(".verdict")).to_contain_text("greedy is better than first")


def test_two_runs_side_by_side_warn_of_unequal_conditions(visit, saved):
    page = visit("/benchmarks?game=flappy")
    for row in (0, 1):
        page.get_by_role("checkbox").nth(row).check()
    page.get_by_role("button", name="side by side").click()
    expect(card(page, "Flappy Bird").locator("tbody tr")).to_have_count(5)
    expect(page.locator(".notice")).to_contain_text("The runs differ in control")


def test_two_runs_side_by_side_warn_of_other_seeds(visit):
    for seed in (0, 5):
        command = f"benchmark --game flappy --games 1 --players random --seed {seed}"
        assert main(command.split()) == 0
    page = visit("/benchmarks?game=flappy")
    for row in (0, 1):
        page.get_by_role("checkbox").nth(row).check()
    page.get_by_role("button", name="side by side").click()
    expect(page.locator(".notice")).to_contain_text("The runs differ in seed:")


def test_a_ladder_record_opens_two_replays_side_by_side(visit, saved):
    page = visit("/ladder")
    dino = card(page, "Dino Run")
    expect(card(page, "Overall").locator("tbody tr").first).to_contain_text("greedy")
    dino.get_by_role("button", name="3-0-0").first.click()
    dino.get_by_role("link", name="side by side").first.click()
    expect(page.locator(".pair canvas")).to_have_count(2)
    press(page, "Next blunder")
    expect(decision(page).last.locator(".badge.bad")).to_contain_text("blunder")
    page.get_by_role("slider").press("End")
    expect(stat(page, "Score").first).to_have_text("1,000")
    expect(page.locator(".verdict")).to_have_count(2)


def test_a_replay_plays_to_its_end(visit, saved):
    page = visit("/sudoku")
    card(page, "Top ten").get_by_role("link").first.click()
    page.get_by_label("Speed").select_option("max")
    press(page, "Play")
    expect(page.locator(".verdict")).to_contain_text("Solved")


def test_traces_are_filtered_and_open_their_moment(visit, saved):
    page = visit("/traces?game=flappy")
    rows = page.locator(".trace")
    page.get_by_label("Only errors").check()
    expect(rows).to_have_text([re.compile("broken.*error")])
    page.get_by_label("Only errors").uncheck()
    page.get_by_label("Text").fill("no such words")
    expect(page.locator(".empty")).to_contain_text("No trace matches")
    page.get_by_label("Text").fill("CEILING")
    page.get_by_label("Model").select_option("first")
    page.get_by_label("Only blunders").check()
    expect(rows.filter(has_not_text="blunder")).to_have_count(0)
    rows.first.locator("summary").press("Enter")
    expect(rows.first).to_contain_text(re.compile('Bird: row.*"choice"', re.DOTALL))
    page.get_by_role("link", name="Open this moment").click()
    expect(decision(page)).to_contain_text(re.compile("first played.*blunder"))
    expect(decision(page).locator(".chosen .probability")).to_have_text("100%")


def test_traces_page_back_and_arrive_live(visit, saved):
    page = visit("/traces")
    rows = page.locator(".trace")
    press(page, "Older")
    expect(rows).to_have_count(100)
    game = page.request.post("/api/sudoku/games", data={"model": "steady"}).json()["game_id"]
    page.request.post(f"/api/sudoku/games/{game}/step", data={})
    expect(rows.first).to_contain_text("steady")
    page.get_by_label("Game id").fill(game[3:11])
    expect(rows).to_have_count(1)


def test_no_page_is_wider_than_a_phone(visit, saved):
    page = visit("/traces", **PHONE)
    episode = page.request.get("/api/dino/results").json()["top"][0]["episode"]
    runs = [run_id(page, kind, "dino") for kind in ("benchmark", "exam", "compare", "ladder")]
    paths = ["/traces", "/dino", "/ladder", "/benchmarks", f"/replay/{episode}?vs={episode}"]
    for path in [*paths, *(f"/benchmarks?run={run}" for run in runs)]:
        page.goto(path)
        expect(page.locator("section.card").first).to_be_visible()
        expect(page.locator(".loading, .notice.bad")).to_have_count(0)
        assert not overflows(page), path
