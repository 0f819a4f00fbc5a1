"""Runs that are interrupted, killed, or spread over processes end as unbroken ones do."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from decision_arcade.store import episodes
from tests.models.conftest import stub  # noqa: F401
from tests.plugins import COINS, PLAYERS
from tests.runs.outcomes import outcome


@pytest.fixture
def words(plugins):
    """Neither player has a label, so each is known by a name that is itself a spec."""
    doomed = plugins.player("doomed").removeprefix("doomed=")
    return ["benchmark", "--game", "coins,dino", "--players", doomed, "noisy:0"]


@pytest.fixture
def unbroken(arcade, words):
    return outcome(arcade(*words, "--no-save", "--json", "-").json)


@pytest.fixture
def killed(arcade_process, plugins, words):
    plugins.light_fuse(45, "SIGKILL")
    assert arcade_process(*words).code == -9


@pytest.mark.parametrize("calls", [0, 45])
def test_resume_after_a_kill(arcade, arcade_process, plugins, words, unbroken, calls):
    plugins.light_fuse(calls, "SIGKILL")
    assert arcade_process(*words).code == -9
    cut_short = arcade("runs", "export", "last").json
    assert cut_short["status"] == "interrupted"
    assert bool(cut_short["episodes"]) == bool(calls)

    resumed = arcade("runs", "resume", "last", "--json", "-")
    assert (resumed.code, outcome(resumed.json)) == (0, unbroken)
    kept = {episode["id"] for episode in cut_short["episodes"]}
    assert kept <= {episode["id"] for episode in resumed.json["episodes"]}


def test_ctrl_c_keeps_finished_episodes_and_exports(arcade_process, plugins, words, tmp_path):
    plugins.light_fuse(45, "SIGINT")
    ran = arcade_process(*words, "--json", tmp_path / "a.json", "--csv", tmp_path / "a.csv")
    exported = json.loads((tmp_path / "a.json").read_text())
    assert (ran.code, exported["status"]) == (130, "interrupted")
    assert 0 < len(exported["episodes"]) < 40
    assert all(episode["scores"] for episode in exported["episodes"])
    assert "doomed" in (tmp_path / "a.csv").read_text()
    assert "Traceback" not in ran.err


@pytest.mark.parametrize(
    ("file", "source", "cause"),
    [
        ("players.py", PLAYERS.replace("index == 0", "index == 1"), "doomed has changed"),
        ("enginecoins.py", COINS.replace("version = 1", "version = 2"), "is now version 2"),
        ("enginecoins.py", COINS.replace("toss == 10", "toss == 5"), "has been edited"),
    ],
    ids=["model", "game", "game without a new version"],
)
def test_resume_refuses_a_change(arcade_process, plugins, killed, file, source, cause):
    plugins.write(file, source)
    ran = arcade_process("runs", "resume", "last")
    assert ran.code == 2
    assert cause in ran.err


def test_jobs_give_a_serial_run_even_when_a_worker_dies(arcade_process, plugins, words, unbroken):
    plugins.light_fuse(30, "SIGKILL")
    ran = arcade_process(*words, "--jobs", 2, "--json", "-")
    assert not (plugins.folder / "fuse").exists()
    assert ran.err.count("expected time") == 1
    assert (ran.code, outcome(ran.json)) == (0, unbroken)


def test_several_benchmarks_write_to_a_new_store_at_once(arcade, arcade_process, words, unbroken):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: arcade_process(*words, "--json", "-"), range(4)))
    assert [outcome(ran.json) for ran in results] == [unbroken] * 4
    assert len(arcade("runs", "list", "--json", "-").json) == 4


def test_ctrl_c_just_after_the_last_game_still_exports(arcade, words, monkeypatch):
    def interrupt_once(*_):
        monkeypatch.setattr(episodes, "of_run", of_run)
        raise KeyboardInterrupt

    of_run = episodes.of_run
    monkeypatch.setattr(episodes, "of_run", interrupt_once)
    ran = arcade(*words, "--games", 1, "--no-save", "--json", "-")
    assert (ran.code, ran.json["status"], len(ran.json["episodes"])) == (130, "interrupted", 4)


def test_a_killed_run_is_exported_without_its_plugin(arcade, killed, monkeypatch):
    monkeypatch.setenv("ARCADE_PLUGINS", "")
    assert arcade("runs", "export", "last").json["episodes"][0]["game"] == "coins"
    assert "ARCADE_PLUGINS" in arcade("runs", "show", "last").out


def test_a_servers_player_does_not_wait_for_the_workers(arcade, plugins, stub):  # noqa: F811
    words = ["--game", "coins", "--players", plugins.player("slow"), f"served={stub.url}"]
    ran = arcade("benchmark", *words, "--games", 999, "--jobs", 2, "--minutes", 0.04, "--json", "-")
    assert ["served"] in [episode["players"] for episode in ran.json["episodes"]]


def test_resume_replaces_failed_episodes(arcade, plugins):
    words = ["benchmark", "--game", "coins", "--players", plugins.player("flaky"), "random"]
    unbroken = outcome(arcade(*words, "--no-save", "--json", "-").json)
    plugins.write("down", "")
    assert arcade(*words).code == 1
    (plugins.folder / "down").unlink()
    resumed = arcade("runs", "resume", "last", "--json", "-")
    assert (resumed.code, outcome(resumed.json)) == (0, unbroken)
