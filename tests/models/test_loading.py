"""Sharing, fingerprints, the GPU lock and unloading."""

import hashlib
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from decision_arcade.backends import checkpoint, device, local
from decision_arcade.backends.laya import Laya
from decision_arcade.errors import BackendError
from decision_arcade.players.specs import player
from tests.models.support import FIRE


@pytest.fixture
def copy(tiny, tmp_path):
    """`copy("a")` is the spec of a Laya checkpoint that nothing has loaded yet."""
    return lambda name: f"laya:{shutil.copytree(tiny('laya'), tmp_path / name)}"


@pytest.fixture
def opened(monkeypatch):
    folders, real = [], Laya.open
    monkeypatch.setattr(Laya, "open", lambda self, at: folders.append(at.name) or real(self, at))
    return folders


def test_weights_load_on_first_use_once_for_all_labels_and_threads(
    copy, opened, monkeypatch, tmp_path
):
    spec = copy("a")
    monkeypatch.chdir(tmp_path)
    labelled = [player(f"p{index}={spec if index else 'laya:a'}") for index in range(6)]
    assert labelled[0].spec == spec
    assert labelled[0].unavailable() is None and labelled[0].fingerprint()
    assert opened == []
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda each: each.ask(FIRE).probabilities, labelled))
    assert answers == [player(spec).ask(FIRE).probabilities] * 6
    assert opened == ["a"]


def test_a_fingerprint_is_the_content_and_a_retrained_folder_is_a_new_model(copy, tiny, tmp_path):
    spec = copy("a")
    before, unloaded = player(spec), player(copy("b"))
    answer = before.ask(FIRE)
    assert before.fingerprint() == unloaded.fingerprint()
    assert list(before.describe()["packages"]) == ["laya"]
    for name in "ab":
        shutil.copy(tiny("laya", seed=1) / "model.safetensors", tmp_path / name)
    after = player(spec)
    assert after.fingerprint() != before.fingerprint()
    assert after.ask(FIRE).probabilities != answer.probabilities
    with pytest.raises(BackendError, match="changed while in use"):
        unloaded.ask(FIRE)


def test_a_large_file_is_hashed_again_only_when_touched(tmp_path, monkeypatch):
    reads, real = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda *a: reads.append(1) or real(*a))
    file = tmp_path / "weights"
    file.write_bytes(b"a" * 2**20)
    first = checkpoint.content_hash(tmp_path, [file])
    assert (checkpoint.content_hash(tmp_path, [file]), len(reads)) == (first, 1)
    file.write_bytes(b"b" * (2**20 + 1))
    assert checkpoint.content_hash(tmp_path, [file]) != first


def test_a_broken_checkpoint_fails_once_and_then_says_why(copy, opened, tmp_path):
    spec = copy("a")
    (tmp_path / "a" / "model.safetensors").write_bytes(b"half a download")
    for _ in range(2):
        with pytest.raises(BackendError, match=f"cannot load {spec}: SafetensorError"):
            player(spec).ask(FIRE)
    assert player(spec).unavailable().startswith("cannot load")
    assert opened == ["a"]


def test_a_gliner_checkpoint_may_not_bring_code(tiny, tmp_path):
    folder = shutil.copytree(tiny("gliner"), tmp_path / "gliner")
    (folder / "encoder_config" / "config.json").write_text('{"auto_map": {"AutoModel": "m.M"}}')
    with pytest.raises(BackendError, match="asks to run code of its own"):
        player(f"gliner:{folder}").load()


def test_loading_one_model_does_not_stall_another(copy, monkeypatch):
    ready, slow = player(copy("a")), player(copy("b"))
    ready.load()
    started, finish, real = threading.Event(), threading.Event(), Laya.open

    def open_slowly(self, folder):
        started.set()
        assert finish.wait(60)
        return real(self, folder)

    monkeypatch.setattr(Laya, "open", open_slowly)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(slow.ask, FIRE)
        assert started.wait(60)
        assert ready.ask(FIRE).choice and slow.loading and not ready.loading
        finish.set()
        assert waiting.result().choice and not slow.loading


def test_all_work_on_the_gpu_holds_its_one_lock(copy, monkeypatch):
    held, real = [], Laya.reply

    def note_the_lock():
        with ThreadPoolExecutor(1) as pool:
            held.append(not pool.submit(device._gpu.acquire, blocking=False).result())

    monkeypatch.setenv("ARCADE_DEVICE", "mps")
    monkeypatch.setattr(local, "_loaded", set())
    monkeypatch.setattr(Laya, "move", lambda *args: note_the_lock())
    monkeypatch.setattr(Laya, "reply", lambda *args: note_the_lock() or real(*args))
    player(copy("a")).ask(FIRE)
    assert held == [True, True]


def test_idle_models_unload_when_memory_runs_short_and_come_back(copy, opened, monkeypatch):
    monkeypatch.setattr(local, "_loaded", set())
    idle, busy, new = (player(copy(name)) for name in "abc")
    answer = idle.ask(FIRE)
    with busy.backend.session():
        assert idle.backend.model is not None
        monkeypatch.setattr(local, "_IDLE_SECONDS", 0)
        with monkeypatch.context() as short:
            short.setattr(device, "free_bytes", lambda target: 0)
            new.load()
        assert idle.backend.model is None and busy.backend.model is not None
    assert idle.uncached().ask(FIRE).probabilities == answer.probabilities
    assert opened == ["a", "b", "c", "a"]


def test_gated_weights_ask_for_a_token(monkeypatch):
    import huggingface_hub

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(huggingface_hub, "get_token", lambda: None)
    gated = checkpoint.Checkpoint("me/gated", Laya.layout, ["me/gated"])
    assert gated.unavailable().endswith("https://huggingface.co/me/gated, then set HF_TOKEN")
    monkeypatch.setattr(huggingface_hub, "get_token", lambda: "hf_token")
    assert gated.unavailable() is None
