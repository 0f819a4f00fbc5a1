"""Jev-BERTa and DecisionMaster, on stand-ins with their packages' interfaces.

Those packages install only from git, so this shows our side alone: limits, settings and calls.
"""

import sys
import tomllib
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest

from decision_arcade.backends import jev
from decision_arcade.errors import BackendError
from decision_arcade.players.specs import player
from decision_arcade.toplevel import ROOT
from tests.models.support import FIRE, many, question_of


@pytest.fixture(scope="module")
def tokenizer(tiny):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(tiny("laya") / "tokenizer")


def install(monkeypatch, name, **members):
    monkeypatch.setitem(
        sys.modules, name, SimpleNamespace(__spec__=ModuleSpec(name, None), **members)
    )


def last_wins(payload):
    keys = list(payload["questions"]["q"]["criteria"])
    return {"q": {"choice": keys[-1], "probabilities": {keys[-1]: 1.0}}}


def test_jev(tmp_path, monkeypatch, tokenizer):
    import torch

    batches = []

    class Encoder(torch.nn.Module):
        def forward(self, input_ids):
            batches.append(len(input_ids))
            return SimpleNamespace(last_hidden_state=input_ids)

    class JevBerta:
        @classmethod
        def from_pretrained(cls, folder, device):
            made = cls()
            made.model, made.tokenizer, made.max_length = (
                torch.nn.Linear(1, 1).half(),
                tokenizer,
                40,
            )
            made.model.bert = Encoder()
            return made

        def predict_jev(self, payload):
            rows = torch.arange(len(payload["questions"]["q"]["criteria"]))
            assert self.model.bert(input_ids=rows).last_hidden_state.equal(rows)
            return {"predictions": last_wins(payload)}

    saved = {"weight": torch.tensor([[0.1234567]]), "bias": torch.zeros(1)}
    torch.save({"state_dict": saved}, tmp_path / "model.pt")
    (tmp_path / "config.json").write_text("{}")
    install(monkeypatch, "jev_berta", JevBerta=JevBerta)
    monkeypatch.setenv("JEV_BATCH_SIZE", "3")
    model = player(f"jev:{tmp_path}")
    assert (model.ask(many(7)).choice, batches) == ("k6", [3, 3, 1])
    assert model.backend.network.weight.equal(saved["weight"])
    state = "word " * 30
    row = tokenizer(f"Context: {state}\nQuery: Pick one.", "Candidate: a")["input_ids"]
    with pytest.raises(BackendError, match=f"{len(row)} tokens, and the limit is 40"):
        model.ask(question_of("ab", state=state))


def test_the_jev_extra_pins_the_commit_that_the_advice_names():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert jev.REQUIREMENT in extras["jev"]


def test_dm(tmp_path, monkeypatch, tokenizer):
    import torch

    class DecisionMaster:
        def __init__(self, folder, device):
            self.model, self.tokenizer = torch.nn.Linear(1, 1), tokenizer
            self.model.config = SimpleNamespace(max_length=40, max_label_length=10)

        def decide_jev(self, payload):
            return {"answers": last_wins(payload)}

    for name in ("config.json", "model.pt"):
        (tmp_path / name).write_text("{}")
    install(monkeypatch, "decision_master", DecisionMaster=DecisionMaster)
    install(monkeypatch, "decision_master.batching", format_prefix=lambda *parts: " ".join(parts))
    monkeypatch.setenv("DECISION_MASTER_MODEL", str(tmp_path))
    monkeypatch.setenv("DECISION_MASTER_DEVICE", "CPU")
    monkeypatch.setenv("ARCADE_DEVICE", "cuda")
    model = player("dm")
    assert (model.ask(FIRE).choice, model.describe()["device"]) == ("extinguish", "cpu")
    with pytest.raises(BackendError, match=r"option 'k0': 10 tokens, and the limit is 9"):
        model.ask(many(2, "a" + " a" * 6))
    with pytest.raises(BackendError, match="the limit is 40"):
        model.ask(FIRE._replace(state="a " * 40))
