"""The site in this process, and ways to read its pages."""

import html
import json
import re
from pathlib import Path

from click.testing import CliRunner

from website.arcade_site.__main__ import main
from website.arcade_site.app import create_app
from website.arcade_site.settings import Settings
from website.arcade_site.suggestions import Queue

ROOT = Path(__file__).parents[2]
MARKUP = '"><img src=x onerror=alert(1)>'
SUGGESTION = {
    "kind": "game",
    "name": "Nine men's morris",
    "author": "Traditional",
    "source_url": "https://example.org/morris",
    "description": "Three in a row\ntakes a piece.",
    "how_to_run": "pip install morris",
    "licence": "Public domain",
}


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section(page, name):
    return re.search(rf'<section[^>]* id="{name}">.*?</section>', page, re.S)[0]


def cells(page, name):
    """The text of each body row of a section's table."""
    rows = re.findall(r"<tr>.*?</tr>", section(page, name), re.S)[1:]
    return [[words(cell) for cell in re.findall(r"<td.*?</td>", row, re.S)] for row in rows]


def column(page, name, index=0):
    return [row[index] for row in cells(page, name)]


class Site:
    def __init__(self, folder):
        self.runs, self.data = folder / "runs", folder / "data"
        self.environment = {"BENCHMARK_DIR": str(self.runs), "DATA_DIR": str(self.data)}
        self.queue = Queue(self.data)
        self.restart()

    def restart(self, **settings):
        self.app = create_app(Settings.read(self.environment | settings))
        self.client = self.app.test_client()

    def page(self, path):
        response = self.client.get(path)
        assert response.status_code == 200
        return response.text

    def export(self, name):
        return json.loads((self.runs / f"{name}.json").read_text())

    def publish(self, name, document):
        (self.runs / f"{name}.json").write_text(json.dumps(document))

    def token(self, client=None):
        form = (client or self.client).get("/suggest").text
        return re.search(r'name="csrf_token"[^>]* value="([^"]+)"', form)[1]

    def suggest(self, peer="192.0.2.1", forwarded=None, **changes):
        return self.client.post(
            "/suggest",
            data={"csrf_token": self.token(), **SUGGESTION, **changes},
            environ_base={"REMOTE_ADDR": peer},
            headers={"X-Forwarded-For": forwarded} if forwarded else {},
        )

    def command(self, *arguments, **settings):
        return CliRunner().invoke(main, [*map(str, arguments)], env=self.environment | settings)
