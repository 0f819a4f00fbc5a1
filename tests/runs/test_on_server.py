import os

import pytest

from decision_arcade.players import specs
from decision_arcade.store.database import opened
from decision_arcade.web.app import running
from tests.runs.outcomes import outcome


@pytest.fixture
def url(plugins):
    with (
        opened(save=False) as store,
        running(store, specs.players(["baselines", plugins.player("reader")])) as address,
    ):
        yield address


def test_a_run_on_a_server_equals_a_local_one(arcade, plugins, url):
    words = [
        "benchmark",
        "--game",
        "coins,dino",
        "--games",
        3,
        "--json",
        "-",
        "--players",
        "greedy",
    ]
    remote = arcade(*words, "reader", "--server", url)
    assert arcade("runs", "list", "--json", "-").json == []
    local = arcade(*words, plugins.player("reader"))
    assert (remote.code, outcome(remote.json)) == (0, outcome(local.json))


def test_the_servers_refusal_is_bad_input(arcade, plugins, url):
    ran = arcade("benchmark", "--quick", "--players", plugins.player("first"), "--server", url)
    assert (ran.code, ran.err.count("\n")) == (2, 1)


def test_a_server_that_is_down(arcade):
    ran = arcade("benchmark", "--quick", "--server", os.environ["KEV_URL"])
    assert (ran.code, "no arcade answers" in ran.err) == (1, True)


def test_names_and_labels_are_read_as_in_a_local_run(arcade, url):
    words = ["--game", "coins", "--games", 1, "--players", "random fixed", "v1,v2=reader"]
    ran = arcade("benchmark", *words, "--server", url, "--json", "-")
    assert ran.json["params"]["players"] == ["random", "fixed", "v1,v2"]
    assert ran.json["run_id"] in ran.err
