import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import MARKUP
from tests.browser.parts import card, press

pytestmark = pytest.mark.needs("chromium")


def games_played(page):
    return card(page, "All time").locator("tbody td:nth-child(3)")


def test_an_arena_fills_its_tables_and_a_repeat_counts_once(visit):
    page = visit("/flappy?players=greedy&count=2&pace_ms=0")
    expect(card(page, "All time")).to_contain_text("No scores yet")
    page.get_by_label("steady").check()
    expect(page.locator(".live h3")).to_have_text(["greedy", "steady"])
    for _ in range(2):
        with page.expect_response("**/api/benchmarks") as started:
            press(page, "Start")
        report = card(page, "This run").get_by_role("link", name="full report")
        expect(report).to_have_attribute("href", re.compile(started.value.json()["run_id"]))
        expect(page.locator(".progress")).to_have_text("The last arena is complete.")
        expect(games_played(page)).to_have_text(["2", "2"])
    expect(card(page, "This run").locator(".references b").first).to_have_text("chance")
    expect(card(page, "Top ten").locator("tbody tr")).to_have_count(4)
    card(page, "Top ten").get_by_role("link").first.click()
    expect(page.locator(".status")).to_have_text("greedy")


def test_an_arena_outlives_its_tab_and_stop_scores_nothing(visit, sleeper):
    page = visit("/dino?players=sleeper&control=raw")
    press(page, "Start")
    expect(page.locator(".live")).to_contain_text("loading")
    page.close()

    page = visit("/dino")
    expect(page.locator(".live h3")).to_have_text(["sleeper"])
    expect(page.get_by_label("raw", exact=True)).to_be_checked()
    expect(page.get_by_role("button", name="Start")).to_be_disabled()
    with page.expect_response("**/stop"):
        press(page, "Stop")
    sleeper.ready.set()
    expect(page.locator(".live")).to_contain_text("stopped, unscored")
    expect(card(page, "All time")).to_contain_text("No scores yet")


def test_two_seat_games_get_a_card_for_each_pairing(visit):
    page = visit("/santorini?players=random,fixed,steady&count=1&pace_ms=50")
    press(page, "Start")
    expect(page.locator(".odds li").first).to_be_visible()
    expect(page.locator(".live .board svg")).to_have_count(3)
    page.get_by_label("Pace").select_option("0")
    expect(games_played(page)).to_have_text(["4", "4", "4"])


def test_an_unavailable_player_is_grayed_and_its_reason_stays_text(visit):
    page = visit("/coins")
    expect(page.get_by_label("absent")).to_be_disabled()
    expect(page.locator(".entrant.out", has_text="absent")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    expect(page.locator(".live .board").first).to_contain_text("It shows")


def test_a_refusal_is_shown(visit):
    page = visit("/dino?count=5000", refusals=1)
    press(page, "Start")
    expect(page.get_by_role("alert")).to_contain_text("at most 1,000 seeds")
    expect(page.get_by_role("button", name="Start")).to_be_enabled()
