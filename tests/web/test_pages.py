import re
import signal
import subprocess
import sys

import httpx
import pytest

from decision_arcade.toplevel import ROOT

COUNTING_GAME = """
from decision_arcade.game import Game, Option, Outcome, Question

class Count(Game):
    id = "count"

    def reset(self, seed):
        return 0

    def observe(self, state, control):
        return Question(f"At {state}.", "Add.", (Option("1", "one"), Option("2", "two")))

    def step(self, state, action):
        return state + int(action)

    def outcome(self, state):
        return Outcome((state,), state > 2, "done" if state > 2 else None)
"""


@pytest.mark.parametrize(
    "path", ["/", "/dino", "/chess/play?seed=1", "/benchmarks", "/ladder", "/traces", "/replay/0a"]
)
def test_each_page_is_served_under_a_strict_policy(api, path):
    page = api.get(path, follow_redirects=True)
    assert page.content == (ROOT / "static" / "index.html").read_bytes()
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_a_game_typed_in_capitals_is_found(api):
    assert api.get("/Dino/play?seed=1").headers["location"] == "/dino/play?seed=1"


def test_an_unchanged_file_is_not_sent_again(api):
    script = api.get("/static/app.js")
    assert script.headers["content-type"].startswith("text/javascript")
    again = api.get("/static/app.js", headers={"If-None-Match": script.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")
    assert api.get("/static/app.js").content == script.content


@pytest.mark.parametrize(
    "name",
    ["..%2Fstatic%2Fapp.js", f"%2F{ROOT}/static/app.js", "a%00.js", "a" * 5000 + ".js", "games"],
)
def test_only_files_under_static_are_served(api, name):
    assert api.refusal(f"/static/{name}")[0] == 404


def test_a_plug_in_shows_its_text_until_it_brings_a_renderer(api, tmp_path, monkeypatch):
    (tmp_path / "enginecount.py").write_text(COUNTING_GAME)
    (tmp_path / "notes.txt").write_text("private")
    monkeypatch.setenv("ARCADE_PLUGINS", str(tmp_path))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    steps = api.play_out(api.start("count", model="fixed"))
    assert [step["text"] for step in steps] == ["At 1.", "At 2.", None]
    assert steps[0]["move"]["grade"] is None
    assert api.ok(f"/api/episodes/{steps[0]['game_id']}/frames")["frames"][0]["text"] == "At 0."
    assert not api.ok(f"/api/episodes/{steps[0]['game_id']}/grades")["available"]

    (tmp_path / "games").mkdir()
    (tmp_path / "games" / "count.js").write_text("export default {};")
    (listed,) = (game for game in api.ok("/api/games") if game["id"] == "count")
    assert api.get(listed["renderer"]).text == "export default {};"
    assert api.refusal("/static/notes.txt")[0] == 404


def test_the_command_serves_with_no_model_imported_and_stops_cleanly():
    command = [sys.executable, "-X", "importtime", ROOT / "server.py", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            before = b""
            while not (url := re.search(rb"http://127\.0\.0\.1:\d+", before[-200:])):
                line = server.stdout.readline()
                assert line, before[-2000:]
                before += line
            page = httpx.get(url[0].decode(), follow_redirects=True, trust_env=False)
        finally:
            server.send_signal(signal.SIGTERM)
            after = server.stdout.read()
    assert (page.status_code, page.url.path, server.returncode) == (200, "/2048", 130)
    assert not re.search(rb"\| +(torch|transformers|numba)\n|Traceback", before + after)
