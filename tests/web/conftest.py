import time

import httpx
import pytest

from decision_arcade.players import specs
from decision_arcade.players.wrap import wrap
from decision_arcade.store.database import opened
from decision_arcade.web.app import running


def first(state, instructions, criteria):
    """Always the key that sorts first."""
    return {key: float(key == min(criteria)) for key in criteria}


def broken(state, instructions, criteria):
    raise RuntimeError("<b>out of memory</b>")


def babbler(state, instructions, criteria):
    return {"no such key": 1.0}


class Api(httpx.Client):
    def ok(self, path, body=None, **query):
        reply = self.get(path, params=query) if body is None else self.post(path, json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def refusal(self, path, body=None):
        reply = self.get(path) if body is None else self.post(path, json=body)
        return reply.status_code, reply.json()["error"]

    def start(self, game, **body):
        """The new game's URL."""
        path = f"/api/{game}/{'matches' if 'white' in body else 'games'}"
        return f"{path}/{self.ok(path, body)['game_id']}"

    def play_out(self, url):
        steps = [self.ok(f"{url}/step", {})]
        while not steps[-1]["over"]:
            steps.append(self.ok(f"{url}/step", {}))
        return steps

    def wait_for(self, run_id, until=lambda live: live["status"] != "running"):
        deadline = time.monotonic() + 120
        while not until(live := self.ok(f"/api/benchmarks/{run_id}/live")):
            assert time.monotonic() < deadline, live
            time.sleep(0.02)
        return live

    def run(self, **body):
        run_id = self.ok("/api/benchmarks", body)["run_id"]
        self.wait_for(run_id)
        return self.ok(f"/api/benchmarks/{run_id}")


@pytest.fixture
def store():
    with opened() as made:
        yield made


@pytest.fixture
def players():
    models = [wrap(each, each.__name__) for each in (first, broken, babbler)]
    return [*specs.players(["baselines", "noisy:0.5"]), *models]


@pytest.fixture
def api(store, players):
    with running(store, players) as url, Api(base_url=url, trust_env=False, timeout=120) as client:
        yield client
