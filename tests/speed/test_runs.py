"""How commands choose, record and keep a path, and use the cache."""

import pytest

from decision_arcade import catalog
from decision_arcade.backends.fast import calibration
from decision_arcade.backends.fast.paths import EXACT, ComputePath
from decision_arcade.episode import Conditions
from decision_arcade.players import shortcuts, specs
from decision_arcade.runner import play, speed, suites
from decision_arcade.runner.forecast import decisions_by_chance
from decision_arcade.runner.plan import Fixture
from decision_arcade.store.database import opened
from decision_arcade.web.app import running


@pytest.fixture
def laya(small):
    return f"m={small('laya')}"


@pytest.fixture
def flappy(arcade, laya):
    def run(*flags, games=3):
        ran = arcade(
            "benchmark",
            "--game",
            "flappy",
            "--players",
            laya,
            "--games",
            games,
            "--json",
            "-",
            *flags,
        )
        assert ran.code in (0, 130), ran.err
        return ran.json

    return run


def path_of(document):
    return ComputePath(**document["environment"]["players"]["m"]["path"])


def total(document, name):
    return sum(episode[name] for episode in document["episodes"])


def checksums(document):
    return {episode["seed"]: episode["checksum"] for episode in document["episodes"]}


def test_a_second_run_is_all_hits_and_has_no_latency(flappy):
    first, second = flappy("--no-save"), flappy("--no-save")
    assert total(second, "cache_hits") == total(second, "model_calls") > 0
    assert checksums(second) == checksums(first)
    assert first["results"][0]["ms_p50"] > 0
    assert second["results"][0]["ms_p50"] is None


@pytest.mark.parametrize("flags", [["--no-cache"], ["--clock", "realtime"]])
def test_the_cache_is_not_read(flappy, flags):
    flappy()
    assert total(flappy(*flags), "cache_hits") == 0


def test_no_cache_writes_nothing(flappy, home):
    flappy("--no-cache")
    assert not (home / "decisions.sqlite3").exists()


def test_a_bad_cache_size_is_refused_before_play(arcade, monkeypatch):
    monkeypatch.setenv("ARCADE_CACHE_MB", "lots")
    ran = arcade("benchmark", "--quick")
    assert (ran.code, "ARCADE_CACHE_MB must be a whole number" in ran.err) == (2, True)


def test_only_a_long_run_calibrates_and_only_once(arcade, laya, monkeypatch):
    def exam(positions):
        words = "exam", "--game", "flappy", "--players", laya, "--positions", positions
        return path_of(arcade(*words, "--json", "-").json)

    found, calls = ComputePath("float32", 0.01, 0.0001, 2.0), []
    monkeypatch.setattr(shortcuts, "_SECONDS_A_BYTE", 1e-7)
    monkeypatch.setattr(calibration, "calibrate", lambda *given: calls.append(given) or found)
    assert [exam(20), exam(120), exam(120), exam(20), exam(2)] == [EXACT, *[found] * 3, EXACT]
    assert len(calls) == 1


@pytest.mark.parametrize(
    "words",
    [
        ["benchmark", "--games", "2", "--players"],
        ["exam", "--positions", "10", "--players"],
        ["ladder", "--games", "2", "--players"],
        ["compare", "--max-decisions", "20", "random"],
        ["compare", "--max-decisions", "20", "--by", "points", "random"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("exact", [False, True])
def test_commands_take_the_calibrated_path_unless_exact(arcade, laya, calibrated, words, exact):
    path = calibrated(laya)
    ran = arcade(*words, laya, "--game", "flappy", "--json", "-", *["--exact"] * exact)
    assert path_of(ran.json) == (EXACT if exact else path)


def test_a_frozen_suite_is_exact(arcade, laya, calibrated, monkeypatch):
    calibrated(laya)
    monkeypatch.setattr(play.Session, "play", lambda self, slots: self.stop.request())
    name = suites.built_in("standard").name
    assert (
        path_of(arcade("benchmark", "--suite", name, "--players", laya, "--json", "-").json)
        == EXACT
    )


@pytest.mark.parametrize("flags", [[], ["--exact"]])
def test_a_servers_run_takes_the_flags(arcade, laya, calibrated, flags):
    path = calibrated(laya)
    with opened() as store, running(store, [specs.player(laya)]) as url:
        words = "--game", "flappy", "--games", 2, "--players", "m", "--server", url
        ran = arcade("benchmark", *words, "--json", "-", *flags)
    assert path_of(ran.json) == (EXACT if flags else path)


def test_workers_take_the_runs_path_and_give_the_packages_checksums(
    flappy, laya, calibrated, monkeypatch
):
    path = calibrated(laya)
    # Workers do not see the fixture's patch, so the run must look long to them.
    monkeypatch.setattr(speed, "expected_decisions", lambda fixtures, label: 10_000)
    spread = flappy("--jobs", 2, "--no-cache")
    assert path_of(spread) == path
    assert total(spread, "cache_hits") == 0
    assert checksums(spread) == checksums(flappy("--exact"))


def test_a_resumed_run_keeps_its_path(arcade, flappy, laya, calibrated, monkeypatch):
    path = calibrated(laya)
    with monkeypatch.context() as patch:
        patch.setattr(play.Session, "play", lambda self, slots: self.stop.request())
        assert flappy("--no-cache")["status"] == "interrupted"
    calibrated(laya, margin=0.4)
    refused = arcade("runs", "resume", "last", "--exact")
    assert (refused.code, "a run keeps its path" in refused.err) == (2, True)
    resumed = arcade("runs", "resume", "last", "--json", "-").json
    assert (resumed["status"], path_of(resumed)) == ("complete", path)
    assert resumed["environment"]["players"]["m"]["cache"] is False


def test_a_solo_game_is_expected_to_outlast_chance():
    conditions = Conditions.of(catalog.game("flappy"))
    expected = speed.expected_decisions([Fixture(conditions, 0, ("tuned",))], "tuned")
    assert 5 * decisions_by_chance(conditions) < expected < 600
