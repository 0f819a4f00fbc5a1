import json
import subprocess
import sys

import pytest

from decision_arcade.errors import BackendError, InputError
from decision_arcade.players.facts import facts
from decision_arcade.players.specs import player, players
from tests.models.support import FIRE

SERVER = "http://127.0.0.1:1"


@pytest.mark.parametrize(
    ("text", "label", "spec"),
    [
        (" NLI ", "nli", "nli"),
        ("Mine=Laya", "Mine", "laya"),
        ("=1+1=random", "=1+1", "random"),
        ("half=Noisy:0.5", "half", "noisy:0.5"),
        ("LAYA:me/Tuned@v2", "LAYA:me/Tuned@v2", "laya:me/Tuned@v2"),
        ("dm:large", "dm:large", "dm:leobitz/decision-master-large"),
        (f"{SERVER}?key_env=KEV", f"{SERVER}?key_env=KEV", f"{SERVER}?key_env=KEV"),
        (f"lr=1={SERVER}?max_options=9#m", "lr=1", f"{SERVER}?max_options=9#m"),
        (f"gpt=chat:{SERVER}/v1#a=b", "gpt", f"chat:{SERVER}/v1#a=b"),
    ],
)
def test_labels_and_specs(text, label, spec):
    made = player(text)
    assert (made.label, made.spec) == (label, spec)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lyaa", "did you mean 'laya'"),
        ("a=glinner:x/y", "did you mean 'gliner'"),
        ("", "unknown player ''"),
        ("a=", "neither part empty"),
        ("human", "seat in the browser"),
        ("Human=random", "kept for people"),
        ("a\x1b=random", "cannot be printed"),
        ("x=all", "is a group"),
        ("laya:", "names no model"),
        ("laya:./missing", "neither a folder nor a hub id"),
        ("laya:tests/tuned", "there is no folder tests/tuned"),
        ("bev:tests", "not a checkpoint of this family: no config.json"),
        ("py:missing.py:f", "cannot read missing.py"),
        ("py:mine.py", "should read py:FILE.py:NAME"),
        ("http://", "should read http://HOST:PORT"),
        ("http://127.0.0.1:port", "should read http://HOST:PORT"),
        (f"{SERVER}?max_options=1", "max_options must be a whole number from 2"),
        (f"{SERVER}#m?max_options=4", "options before the model"),
        (f"chat:{SERVER}", "names its model"),
    ],
)
def test_bad_specs(text, message):
    with pytest.raises(InputError, match=message):
        player(text)


@pytest.mark.parametrize(
    "text",
    [
        "http://me:sk-secret@127.0.0.1:1",
        f"{SERVER}?key=sk-secret",
        f"{SERVER}?key_env=sk-secret",
        "htp://127.0.0.1:1?key=sk-secret",
    ],
)
def test_a_key_in_a_url_is_refused_and_not_repeated(text):
    with pytest.raises(InputError) as refusal:
        player(text)
    assert "sk-secret" not in str(refusal.value)


def test_groups_mix_with_names_and_all_leaves_out_the_paid_model():
    labels = [each.label for each in players(["greedy,nli", "Baselines"])]
    assert labels == ["greedy", "nli", "random", "fixed", "oracle"]
    notes = []
    labels = [each.label for each in players(["all"], notes.append)]
    assert {"laya", "jev", "kev", "gliner", "bev", "dm", "nli", "lm", "random"} <= set(labels)
    assert "drex" not in labels
    assert notes == ["all leaves out drex, a paid hosted model: name it to include it"]
    assert [each.label for each in players(["all", "drex"], notes.append)][-1] == "drex"
    assert len(notes) == 1


def test_labels_must_differ():
    with pytest.raises(InputError, match="two players are called 'A'"):
        players(["a=random", "A=greedy"])


def test_a_py_spec_makes_the_player_again_from_any_folder(function_file, monkeypatch):
    monkeypatch.chdir(function_file.parent)
    made = player("py:mine.py:longest")
    monkeypatch.chdir("/")
    assert player(made.spec).ask(FIRE).probabilities == {"sleep": 6 / 17, "extinguish": 11 / 17}
    with pytest.raises(InputError, match="did you mean 'longest'"):
        player(made.spec + "t")


def test_a_py_fingerprint_follows_the_source_and_its_neighbours_not_the_folder(tmp_path):
    def fingerprint(folder, weight):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "weights.py").write_text(f"WEIGHT = {weight}\n")
        (tmp_path / folder / "f.py").write_text("from weights import WEIGHT\ndef f(*a): pass\n")
        return player(f"py:{tmp_path / folder}/f.py:f").fingerprint()

    assert fingerprint("a", 1) == fingerprint("b", 1) != fingerprint("c", 2)


def test_a_py_file_is_read_as_saved_and_run_only_on_first_use(tmp_path):
    file = tmp_path / "f.py"
    file.write_bytes(b"\xef\xbb\xbfdef f(*a): pass\r\nraise OSError('no weights')\r\n")
    made = player(f"py:{file}:f")
    with pytest.raises(BackendError, match="OSError: no weights"):
        made.ask(FIRE)
    file.write_text("def f(:")
    with pytest.raises(InputError, match="not valid Python"):
        player(f"py:{file}:f")


PLUGGED_IN = """
from pathlib import Path
from decision_arcade.backends.base import Backend, Reply
from decision_arcade.players.roster import Entry

class Always(Backend):
    def __init__(self, key):
        super().__init__(f"always:{key}")
        self.key = key
    def reply(self, question):
        return Reply({self.key: 1})
    def fingerprint(self):
        return self.spec

FAMILIES = {"always": Always}
MODELS = {
    "Sleepy": Entry("always:sleep", licence="MIT", badges=("trained on these games",)),
    "lost": Entry(f"laya:{Path(__file__).parent / 'gone'}"),
}
"""


def test_a_plugin_adds_a_family_and_models(tmp_path, monkeypatch, arcade):
    (tmp_path / "models.py").write_text(PLUGGED_IN)
    monkeypatch.setenv("ARCADE_PLUGINS", str(tmp_path))
    assert player("always:extinguish").ask(FIRE).choice == "extinguish"
    assert player("sleepy").ask(FIRE).choice == "sleep"
    assert player("sleepy").badges() == ("trained on these games",)
    listed = {
        each["id"]: each for each in json.loads(arcade("models", "--json", "-").out)["models"]
    }
    assert (listed["sleepy"]["available"], listed["sleepy"]["licence"]) == (True, "MIT")
    assert "gone is neither a folder" in listed["lost"]["reason"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("MODELS = {'Random': 1}", "the name 'Random' is taken"),
        ("MODELS = {'mine': 'laya:a/b'}", "'mine' must be an Entry"),
        ("MODELS = {'a=b': 1}", "is not a name"),
        ("MODELS = []", "must be a dict"),
    ],
)
def test_a_bad_roster_is_refused(code, message, tmp_path, monkeypatch):
    (tmp_path / "models.py").write_text(code)
    monkeypatch.setenv("ARCADE_PLUGINS", str(tmp_path))
    with pytest.raises(InputError, match=message):
        player("nli")


def test_models_gives_each_reason_with_its_fix(arcade):
    ran = arcade("models")
    assert ran.code == 0
    assert "CC-BY-NC-4.0 (non-commercial)" in ran.out
    assert "drex: no key: set DREX_API_KEY" in ran.out
    assert "is down: set KEV_URL" in ran.out
    assert "pip install 'jev-berta @ git+https://github.com/leobitz/jev-berta.git@0bb8" in ran.out
    assert "arcade host dm --port 8010, then set DECISION_MASTER_URL" in ran.out


def test_listing_imports_no_model_package_and_knows_when_it_is_offline(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    code = (
        "import sys; from decision_arcade.commands import main; main(['models']);"
        "print({'torch', 'transformers', 'laya', 'gliner2', 'bev_decider'} & set(sys.modules))"
    )
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "laya: offline, and convaiinnovations/laya is not downloaded" in out
    assert out.endswith("set()\n")


def test_listing_never_contacts_a_paid_host(stub, monkeypatch, arcade):
    monkeypatch.setenv("DREX_URL", stub.url)
    monkeypatch.setenv("DREX_API_KEY", "sk-drex-secret")
    ran = arcade("models", "--json", "-")
    drex = next(each for each in json.loads(ran.out)["models"] if each["id"] == "drex")
    assert (drex["available"], drex["paid"]) == (True, True)
    assert stub.gets == stub.posts == []
    assert "sk-drex-secret" not in ran.out + ran.err


def test_facts_say_whether_text_leaves_the_machine(monkeypatch):
    monkeypatch.setenv("DREX_URL", "")
    assert facts(player("drex"))["text_leaves_machine"]
    assert not facts(player("kev"))["text_leaves_machine"]
    assert not facts(player("nli"))["text_leaves_machine"]
