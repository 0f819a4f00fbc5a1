import re

import pytest
from playwright.sync_api import expect

from decision_arcade import catalog
from tests.browser.parts import PHONE, card, decision, overflows, press, stat

pytestmark = pytest.mark.needs("chromium")


@pytest.mark.parametrize("game", catalog.games(), ids=lambda game: game.id)
def test_each_game_shows_a_model_deciding(visit, game):
    page = visit(f"/{game.id}/play?model=steady&white=steady&black=steady&speed=8")
    expect(page.locator(".board > :is(svg, canvas)")).to_be_visible()
    expect(decision(page).locator(".value b").first).to_have_text("\N{EN DASH}")

    press(page, "Step")
    expect(stat(page, "Steps")).to_have_text("1")
    expect(decision(page).locator(".chosen .probability")).to_have_text("70%")
    if not game.oracle_unavailable():
        expect(decision(page).locator(".chosen .value")).to_have_text(re.compile(r"[01]\.\d\d"))
    decision(page).locator("summary").click()
    sent = game.observe(game.reset(0), "hinted")
    assert decision(page).locator("pre").all_text_contents()[:2] == [sent.state, sent.instructions]

    press(page, "Auto-play")
    expect(stat(page, "Steps")).not_to_have_text(re.compile("^[12]$"))
    page.set_viewport_size(PHONE["viewport"])
    assert not overflows(page)


def test_settings_live_in_the_url(visit):
    page = visit("/dino/play")
    page.get_by_label("Player").select_option("oracle")
    page.get_by_text("assisted", exact=True).click()
    page.get_by_label("Clock").select_option("delay:2")
    page.get_by_label("Speed").select_option("4")
    page.get_by_label("Seed").fill("7")
    page.get_by_label("Seed").press("Enter")
    page.reload()
    fields = [page.get_by_label(name) for name in ("Player", "Clock", "Speed", "Seed")]
    assert [field.input_value() for field in fields] == ["oracle", "delay:2", "4", "7"]
    expect(page.get_by_label("assisted")).to_be_checked()


def test_pause_holds_the_game(visit):
    page = visit("/dino/play?model=oracle&auto=1&speed=8")
    expect(stat(page, "Steps")).not_to_have_text("0")
    press(page, "Pause")
    page.wait_for_load_state("networkidle")
    page.wait_for_timeout(600)
    held = stat(page, "Steps").inner_text()
    page.wait_for_timeout(400)
    assert stat(page, "Steps").inner_text() == held
    assert "auto" not in page.url


def test_a_finished_game_opens_its_replay(visit):
    page = visit("/flappy/play?model=steady&auto=1&speed=max")
    expect(page.locator(".verdict")).to_contain_text("Hit the ceiling")
    page.get_by_role("link", name="Replay").click()
    expect(page.locator("output")).to_have_text("0 / 3")


def test_a_late_action_says_so(visit):
    page = visit("/dino/play?model=steady&clock=delay:2&speed=max")
    press(page, "Step")
    expect(decision(page)).to_contain_text("2 ticks late, applied")
    expect(stat(page, "Steps")).to_have_text("3")


def test_a_loading_model_says_so(visit, sleeper):
    page = visit("/dino/play?model=sleeper")
    press(page, "Step")
    expect(page.locator(".status")).to_have_text("sleeper is loading")
    sleeper.ready.set()
    expect(page.locator(".status")).to_have_text("sleeper")


def test_a_failing_model_leaves_the_game_unscored(visit):
    page = visit("/dino/play?model=broken&auto=1")
    expect(page.locator(".cabinet [role=alert]")).to_contain_text(re.compile("Unscored.*no luck"))
    page.goto(page.request.get("/api/traces").json()[0]["replay"])
    expect(decision(page)).to_contain_text("no luck")


def test_a_link_alone_never_calls_a_paid_model(visit):
    def as_paid(route):
        route.fulfill(json=[{**each, "paid": True} for each in route.fetch().json()])

    page = visit("/traces")
    page.route("**/models", as_paid)
    for path in ("/dino/play?model=steady&auto=1", "/chess/play?white=steady&black=human"):
        page.goto(path)
        expect(page.get_by_role("button", name="Auto-play")).to_be_enabled()
        expect(stat(page, "Steps")).to_have_text("0")
    page.goto("/dino?players=steady")
    expect(page.get_by_label("steady")).not_to_be_checked()


def test_a_bad_link_is_explained_and_can_be_mended(visit):
    page = visit("/dino/play?model=gredy", refusals=1)
    expect(page.get_by_role("alert")).to_contain_text("greedy")
    page.get_by_label("Player").select_option("random")
    expect(stat(page, "Steps")).to_have_text("0")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_assisted_flappy_says_why_it_has_no_points(visit):
    page = visit("/flappy/play?control=assisted&model=human")
    expect(page.locator(".notice")).to_contain_text("the guard flies the bird")
    page.keyboard.press("ArrowRight")
    expect(decision(page).locator(".chosen .key")).to_have_text(re.compile("^none-"))


def test_a_game_with_no_renderer_is_played_from_its_text(visit):
    page = visit("/coins/play?model=human")
    for toss in range(10):
        expect(stat(page, "Steps")).to_have_text(str(toss))
        face = page.locator(".board").inner_text().removeprefix("It shows ").strip(".\n")
        card(page, "Your move").get_by_role("button", name=face).press("Enter")
    expect(page.locator(".verdict strong")).to_have_text("10")
    expect(card(page, "Recent choices")).to_contain_text("You 100")
    assert page.request.get("/api/coins/results").json()["results"] == []


def test_a_plug_in_brings_its_own_renderer(visit, plugins):
    (plugins.folder / "games").mkdir()
    renderer = """
        import { board, fill, label } from "/static/lib/draw.js";
        export const keys = { h: "heads" };
        export function mount(root) {
          const picture = board(root, 100, 100);
          return ({ played }) => fill(picture, label(played ?? "call it", 20, { x: 50, y: 50 }));
        }
    """
    plugins.write("games/coins.js", renderer)
    page = visit("/coins/play?model=human")
    expect(page.locator(".board svg")).to_have_text("call it")
    page.keyboard.press("h")
    expect(page.locator(".board svg")).to_have_text("heads")


def test_a_players_caveat_is_shown_in_play_and_in_its_replay(visit):
    page = visit("/sudoku/play?model=oracle&speed=max&auto=1")
    expect(page.locator(".caveat")).to_contain_text("extended state")
    page.locator(".verdict a").click()
    expect(page).to_have_url(re.compile("/replay/"))
    expect(page.locator(".caveat")).to_contain_text("extended state")
