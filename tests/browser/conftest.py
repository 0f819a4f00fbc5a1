"""A real server and a real Chromium. Any console error fails the test."""

import shutil
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from decision_arcade.commands import main
from decision_arcade.players import specs
from decision_arcade.players.base import Model
from decision_arcade.store.database import opened
from decision_arcade.turn import Answer
from decision_arcade.web.app import running
from scripts.screenshots import chromium
from tests.plugins import Plugins

PATIENCE_MS = 60_000
MARKUP = "<img src=x onerror=alert(1)>"


class Scripted(Model):
    """Gives 70% to the key that sorts first. It can be unavailable, or wait to be let go."""

    def __init__(self, label, reason=None, held=False):
        super().__init__(label, label)
        self.reason = reason
        self.ready = threading.Event()
        if not held:
            self.ready.set()

    def fingerprint(self, game=None):
        return self.label

    def unavailable(self, game=None):
        return self.reason

    @property
    def loading(self):
        return not self.ready.is_set()

    def ask(self, question):
        self.ready.wait(PATIENCE_MS / 1000)
        first, *rest = sorted(question.keys)
        return Answer(first, {first: 0.7, **dict.fromkeys(rest, 0.3 / len(rest))}, ms=2.0)


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def saved_home(tmp_path_factory):
    """A data folder with one run of each kind, made by the commands."""
    folder = tmp_path_factory.mktemp("saved")
    made = Plugins(folder / "plugins")
    first, broken = made.player("first"), made.player("broken")
    commands = [
        f"benchmark --game dino,flappy,sudoku --games 3 --players greedy random {first}",
        f"benchmark --game flappy --games 1 --control assisted --players fixed {broken}",
        "benchmark --game chess --games 1 --max-plies 4 --format versus --players greedy fixed",
        f"exam --game dino --positions 60 --orders 2 --players greedy {first}",
        f"compare greedy {first} --game dino",
        "ladder --game dino --games 3 --players greedy random",
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARCADE_HOME", str(folder / "home"))
        codes = [main(command.split()) for command in commands]
    assert codes == [0, 1, 0, 0, 0, 0]
    return folder / "home"


@pytest.fixture
def saved(saved_home, home):
    shutil.copytree(saved_home, home)


@pytest.fixture
def sleeper():
    return Scripted("sleeper", held=True)


@pytest.fixture
def visit(browser, plugins, sleeper):
    """Opens a path in a new tab. `refusals` is how many failed requests the test provokes."""
    errors, allowed = [], []
    with ExitStack() as stack:
        server = []

        def start():
            models = [Scripted("steady"), Scripted("absent", f"no weights {MARKUP}"), sleeper]
            players = [*specs.players(["baselines", plugins.player("broken")]), *models]
            server.append(stack.enter_context(running(stack.enter_context(opened()), players)))
            stack.callback(sleeper.ready.set)

        def open_tab(path, refusals=0, **options):
            if not server:
                start()
            context = stack.enter_context(browser.new_context(base_url=server[0], **options))
            context.set_default_timeout(PATIENCE_MS)
            page = context.new_page()
            page.on("console", lambda line: line.type == "error" and errors.append(line.text))
            page.on("pageerror", lambda error: errors.append(error.stack))
            allowed.extend(["Failed to load resource"] * refusals)
            page.goto(path)
            page.locator("h1, [role=alert]").first.wait_for()
            return page

        yield open_tab
        seen = list(errors)
    assert [error.partition(":")[0] for error in seen] == allowed, seen
