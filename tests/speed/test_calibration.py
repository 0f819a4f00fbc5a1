"""The choice of a path, on a scripted model with a scripted clock."""

import math
from contextlib import nullcontext

import pytest

from decision_arcade.backends.base import Reply
from decision_arcade.backends.fast import calibration, runtime
from decision_arcade.backends.fast.paths import EXACT, ComputePath
from decision_arcade.players import specs
from decision_arcade.runner import speed
from decision_arcade.runner.watcher import Stop
from tests.models.support import question_of

QUESTIONS = [question_of("ab", state=str(index)) for index in range(16)]


def with_lead(lead):
    share = 1 / (1 + math.exp(-lead))
    return Reply({"a": share, "b": 1 - share})


class Scripted:
    """Its own call takes a second. `paths` gives each path's seconds and error in log odds."""

    device = "cpu"
    session = nullcontext

    def __init__(self, paths, lead):
        self.paths, self.lead, self.now, self.prepared = paths, lead, 0.0, {}

    def slowdown(self):
        """The machine is busy until the first path has been measured."""
        return 4 if self.now < 80 else 1

    def misfit(self, question):
        return None

    def reply(self, question):
        self.now += self.slowdown()
        return with_lead(self.lead)

    def fast_replies(self, path, questions):
        seconds, error = self.paths[path.name]
        self.now += seconds * len(questions) * self.slowdown()
        return [with_lead(self.lead + error) for _ in questions]


@pytest.fixture
def choose(monkeypatch):
    def calibrate(lead=2.0, **paths):
        model = Scripted(paths, lead)
        monkeypatch.setattr(calibration, "perf_counter", lambda: model.now)
        monkeypatch.setattr(runtime, "candidates", lambda device: list(paths))
        monkeypatch.setattr(runtime, "unchecked_replies", Scripted.fast_replies)
        return calibration.calibrate(model, QUESTIONS, lambda is_new: None)

    return calibrate


def test_the_quickest_path_wins_with_a_margin_over_its_error(choose):
    chosen = choose(steady=(0.5, 0.0), quick=(0.25, 0.01), slow=(0.8, 0.0))
    assert chosen == ComputePath("quick", margin=0.04, mean_error=0.001, speedup=4.0)


def test_a_path_gains_nothing_from_the_machine_falling_idle(choose):
    assert choose(quick=(0.25, 0.0), slower=(0.5, 0.0)).name == "quick"


def test_a_batched_path_is_judged_alike(choose):
    assert choose(batched=(0.1, 0.01)) == ComputePath("batched", 0.04, 0.001, 10.0)


@pytest.mark.parametrize(
    ("lead", "path"),
    [
        pytest.param(2, (0.95, 0.0), id="barely quicker"),
        pytest.param(2, (1.5, 0.0), id="slower"),
        pytest.param(2, (0.1, 0.06), id="moves the probabilities"),
        pytest.param(4.5, (0.1, -0.3), id="moves the odds"),
        pytest.param(2, (0.1, math.nan), id="gives NaN"),
        pytest.param(2, None, id="raises"),
        pytest.param(0.01, (0.1, 0.01), id="needs a recheck every time"),
    ],
)
def test_a_path_that_fails_leaves_the_next_one_or_the_package(choose, lead, path):
    assert choose(lead, bad=path) == EXACT
    assert choose(lead, bad=path, good=(0.5, 0.0)).name == "good"


@pytest.mark.parametrize(
    ("shares", "lead"),
    [
        ((0.2, 0.6, 0.2), 1.0984),
        ((0.5, 0.5), 0),
        ((0.5, 0.4999), 0),
        ((0.50005, 0.49995), 0.0002),
        ((1, math.nan), 0),
    ],
)
def test_a_lead_allows_for_rounding(shares, lead):
    assert runtime.lead(Reply(dict(enumerate(shares)))) == pytest.approx(lead, abs=1e-4)


def test_a_real_calibration_is_saved_for_those_weights_alone(small, monkeypatch):
    monkeypatch.setattr(runtime, "candidates", lambda device: ["float32"])
    # A small model gains nothing, so any speed has to do.
    monkeypatch.setattr(calibration, "_WORTHWHILE_GAIN", 0.001)
    player, other = specs.player(small("laya")), specs.player(small("laya", seed=1))
    speed.prepare([player], decisions=10**6)
    assert player.path.name == "float32"
    assert player.path.mean_error < 1e-4
    assert (calibration.recall(player.backend), calibration.recall(other.backend)) == (
        player.path,
        None,
    )


def test_a_stopped_calibration_saves_nothing(small):
    player, stop = specs.player(small("laya")), Stop()
    stop.request()
    speed.prepare([player], decisions=10**6, stop=stop)
    assert (player.path, calibration.recall(player.backend)) == (None, None)


def test_a_run_with_seconds_to_live_does_not_calibrate(small):
    player = specs.player(small("laya"))
    speed.prepare([player], decisions=10**6, stop=Stop(minutes=0.1))
    assert (player.path, calibration.recall(player.backend)) == (EXACT, None)
