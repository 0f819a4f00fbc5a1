"""What each renderer draws, and how a person plays on it."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from decision_arcade import catalog
from tests.browser.parts import PHONE, card, decision, press, stat

pytestmark = pytest.mark.needs("chromium")

COUNT_ANIMATIONS = """
    const animate = Element.prototype.animate;
    window.animated = 0;
    Element.prototype.animate = function (...given) {
      window.animated++;
      return animate.apply(this, given);
    };
    null
"""
DRAW = """async ([id, state, view]) => {
    const { Board, rendererOf } = await import("/static/lib/board.js");
    const game = { id, renderer: `/static/games/${id}.js` };
    const board = new Board(game, await rendererOf(game), (key) => (window.played = key));
    document.querySelector("main").replaceChildren(board.element);
    board.show({ state }, view);
}"""


def draw(page, game_id, position, playable=False):
    game = catalog.game(game_id)
    state = game.from_position(position, 0) if isinstance(position, str) else position
    keys = () if game.outcome(state).over else game.offered(state, "raw")
    view = {"options": [{"key": key} for key in keys], "playable": playable}
    page.evaluate(DRAW, [game_id, game.public(state), view])


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_2048_tiles_slide_unless_motion_is_reduced(visit, motion, moves):
    page = visit("/2048/play?model=human", reduced_motion=motion)
    page.evaluate(COUNT_ANIMATIONS)
    page.keyboard.press("ArrowLeft")
    expect(decision(page)).to_contain_text("You played left")
    expect(page.locator("[data-tile]")).to_have_count(3)
    assert (page.evaluate("animated") > 0) == moves


def test_arrow_keys_play_straight_after_a_setting_is_changed(visit):
    page = visit("/2048/play?model=human")
    with page.expect_response("**/candidates"):
        page.get_by_text("raw", exact=True).click()
    page.keyboard.press("ArrowLeft")
    expect(decision(page)).to_contain_text("You played left")
    expect(page.get_by_label("raw")).to_be_checked()


def test_2048_takes_a_swipe(visit):
    page = visit("/2048/play?model=human", **PHONE)
    page.locator(".board").scroll_into_view_if_needed()
    box = page.locator(".board").bounding_box()
    touch = page.context.new_cdp_session(page)
    for kind, down in (("touchStart", [50]), ("touchMove", [150]), ("touchEnd", [])):
        points = [{"x": box["x"] + 100, "y": box["y"] + y} for y in down]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(decision(page)).to_contain_text("You played down")


@pytest.mark.parametrize(("game", "action"), [("dino", "jump"), ("flappy", "flap")])
def test_a_tap_moves_the_canvas(visit, game, action):
    page = visit(f"/{game}/play?model=human", reduced_motion="reduce", **PHONE)
    canvas = page.locator("canvas")
    opening = canvas.screenshot()
    canvas.tap()
    expect(decision(page)).to_contain_text(f"You played {action}")
    assert canvas.screenshot() != opening


def test_the_real_time_clock_runs_on_without_a_person(visit):
    page = visit("/flappy/play?model=human&clock=realtime")
    page.wait_for_timeout(400)
    expect(stat(page, "Steps")).to_have_text("0")
    page.keyboard.press("ArrowUp")
    expect(page.locator(".verdict")).to_contain_text("Hit the floor")


def test_sudoku_marks_wrong_and_right_digits(visit):
    game = catalog.game("sudoku")
    state = game.reset(0)
    values = game.values(state, game.offered(state, "hinted"))
    page = visit("/sudoku/play?model=human")
    page.keyboard.press(min(values, key=values.get))
    expect(page.locator("[data-kind=wrong] rect")).to_have_attribute("fill", "#c81e28")
    expect(stat(page, "Mistakes")).to_have_text("1 / 3")
    page.locator(f".board [data-key='{max(values, key=values.get)}']").click()
    expect(page.locator("[data-kind=right] text")).to_have_attribute("fill", "#c2410c")
    expect(page.locator("[data-kind=auto] text").first).to_have_attribute("fill", "#80838c")


def test_a_person_plays_chess_against_a_model(visit):
    page = visit("/chess/play?white=human&black=steady&speed=max")
    page.locator("[data-square=b1]").click()
    page.locator("[data-square=c3]").click()
    expect(stat(page, "Steps")).to_have_text("2")
    expect(decision(page)).to_contain_text(["steady played", "You played Nc3"])
    expect(page.locator("[data-mark=last]")).to_have_count(2)
    expect(page.locator(".log")).to_contain_text("5. Nc3")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download PGN").click()
    assert "5. Nc3" in Path(download.value.path()).read_text()


def test_chess_marks_candidates_captures_and_mate(visit):
    page = visit("/chess/play")
    draw(page, "chess", "k7/8/8/8/8/8/p7/K7 w - - 0 1")
    expect(page.locator("[data-mark=capture]")).to_have_count(1)
    expect(page.locator("[data-mark=move]")).to_have_count(1)
    chess = catalog.game("chess")
    draw(page, "chess", chess.step(chess.from_position("k7/8/1K6/8/8/8/8/7R w - - 0 1", 0), "h1h8"))
    expect(page.locator("[data-mark=mated]")).to_have_count(1)


def test_chess_asks_what_a_pawn_becomes(visit):
    page = visit("/chess/play")
    draw(page, "chess", "8/4P3/8/8/8/8/8/k1K5 w - - 0 1", playable=True)
    for target in ("[data-square=e7]", "[data-square=e8]", "[data-key=e7e8n]"):
        page.locator(target).click()
    assert page.evaluate("played") == "e7e8n"


@pytest.mark.parametrize(("game", "key"), [("drop7", "3"), ("santorini", "c3")])
def test_a_tap_on_the_board_plays_that_place(visit, game, key):
    page = visit(f"/{game}/play", **PHONE)
    press(page, "Play it yourself")
    page.locator(f".board.playable [data-key='{key}']").tap()
    expect(decision(page).last).to_contain_text(f"You played {key}")


def test_air_land_sea_shows_a_person_only_their_own_hand(visit):
    page = visit("/airlandsea/play?white=human&black=steady&speed=max")
    expect(card(page, "Your move")).to_contain_text("Your hand:")
    expect(page.locator("[data-card]")).to_have_count(6)
    page.locator("[data-card]").first.click()
    page.locator(".board [data-key$=-down]").first.click()
    expect(stat(page, "Steps")).not_to_have_text(re.compile("^[01]$"))
    expect(decision(page)).to_have_count(1)
    expect(decision(page)).to_contain_text("You played")
