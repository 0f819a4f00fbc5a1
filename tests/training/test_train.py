import json

import pytest

from decision_arcade.training.learner import Learner
from tests.training.support import TEAMS, contents, ticket, write_rows

CHECKPOINT = {
    "arcade-training.json",
    "encoder",
    "model.safetensors",
    "rl_agent_config.json",
    "tokenizer",
}


def stock_choice(folder, number):
    import laya

    row = ticket(number)
    return laya.load(str(folder)).system_one(row["state"], row["questions"])["answers"]["team"]


def interrupt_at(monkeypatch, step, error=KeyboardInterrupt):
    learn, steps = Learner.learn, iter(range(1, 10**6))

    def learn_until(*arguments):
        if next(steps) == step:
            raise error
        return learn(*arguments)

    monkeypatch.setattr(Learner, "learn", learn_until)


def test_training_on_a_real_game_raises_held_out_skill(arcade, out):
    ran = arcade(
        *("train", "--game", "dino:raw", "--rows", 8000, "--rounds", 2, "--out", out),
        *("--minutes", 60, "--verdict-minutes", 60, "--json", "-"),
    )
    assert ran.code == 0, ran.err
    assert ran.json["progress"]["rounds"] == 3
    skill, points = ran.json["comparisons"]
    assert (skill["by"], skill["verdict"], points["by"]) == ("skill", "better", "points")
    assert {file.name for file in out.iterdir()} == CHECKPOINT
    exam = arcade(
        "exam", "--game", "dino", "--control", "raw", "--players", f"laya:{out}", "--json", "-"
    )
    assert exam.json["results"][0]["skill"] > 80


def test_a_plugged_in_game_is_learnt_and_judged_on_whole_games(arcade, coins, out):
    ran = arcade("train", "--game", "coins", "--rows", 4000, "--out", out, "--json", "-")
    assert [each["verdict"] for each in ran.json["comparisons"]] == ["better", "better"]
    assert ran.json["comparisons"][1]["sides"][0]["points"] == pytest.approx(100)


def test_a_file_is_learnt_and_stock_laya_loads_the_result(arcade, tickets, out):
    ran = arcade("train", "--data", tickets, "--epochs", 20, "--out", out, "--json", "-")
    assert ran.code == 0, ran.err
    assert "216 questions to learn from, 24 to calibrate on and 60 held out" in ran.err
    (report,) = ran.json["comparisons"]
    assert (report["verdict"], report["sides"][0]["skill"]) == ("better", pytest.approx(100))
    assert stock_choice(out, 5000)["choice"] == ticket(5000)["expected"]["team"]


@pytest.mark.parametrize("stopped_by", [KeyboardInterrupt, SystemExit])
def test_a_stopped_run_plays_and_resumes(arcade, coins, out, monkeypatch, stopped_by):
    """SystemExit stands in for a kill, which leaves no time to save."""
    monkeypatch.setattr("decision_arcade.training.run._CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr("decision_arcade.training.run._TIME_FOR_CHECKPOINTS", 10**9)
    words = "train", "--game", "coins", "--rows", 800, "--out", out, "--no-verdict"
    with monkeypatch.context() as patch:
        interrupt_at(patch, 10, stopped_by)
        if stopped_by is SystemExit:
            with pytest.raises(SystemExit):
                arcade(*words)
        else:
            ran = arcade(*words)
            assert ran.code == 130
            assert f"arcade train --resume {out}" in ran.out
    assert json.loads((out / "arcade-training.json").read_text())["progress"]["steps"] == 9
    assert arcade("ask", "--game", "coins", "--player", f"laya:{out}").code == 0
    assert "unfinished run" in arcade(*words).err
    assert "leave out --rows" in arcade("train", "--resume", out, "--rows", 5).err

    weights, restore = {}, Learner.restore

    def watched(learner, state):
        restore(learner, state)
        weights.update({name: each.clone() for name, each in learner.state()["weights"].items()})

    from safetensors.torch import load

    saved = load((out / "model.safetensors").read_bytes())
    monkeypatch.setattr(Learner, "restore", watched)
    ran = arcade("train", "--resume", out, "--no-verdict", "--json", "-")
    assert (ran.code, ran.json["progress"]["steps"], ran.json["progress"]["finished"]) == (
        0,
        13,
        True,
    )
    assert weights
    assert all(each.half().equal(saved[name]) for name, each in weights.items())
    assert {file.name for file in out.iterdir()} == CHECKPOINT
    assert "is finished" in arcade("train", "--resume", out).err


def test_resuming_on_changed_data_is_refused(arcade, tickets, out, monkeypatch):
    interrupt_at(monkeypatch, 2)
    assert arcade("train", "--data", tickets, "--out", out).code == 130
    write_rows(tickets, map(ticket, range(200)))
    ran = arcade("train", "--resume", out)
    assert (ran.code, "has changed since this run began" in ran.err) == (2, True)


def test_time_ends_a_run_that_has_rows_to_go(arcade, tickets, out):
    words = "--epochs", 1000, "--minutes", 0.005, "--no-verdict", "--json", "-"
    progress = arcade("train", "--data", tickets, "--out", out, *words).json["progress"]
    assert progress["finished"]
    assert 0 < progress["rows"] < 216_000


def test_overwriting_replaces_the_model_and_keeps_a_users_files(arcade, tickets, out):
    words = "train", "--data", tickets, "--rows", 64, "--out", out, "--no-verdict"
    assert arcade(*words).code == 0
    (out / "notes.txt").write_text("mine")
    first = contents(out)
    assert "add --overwrite" in arcade(*words).err
    assert "is the base itself" in arcade(*words, "--overwrite", "--base", out).err
    assert arcade(*words, "--overwrite", "--base", out / "absent").code == 2
    assert contents(out) == first
    assert arcade(*words, "--overwrite", "--seed", 1).code == 0
    assert contents(out)["model.safetensors"] != first["model.safetensors"]
    assert (out / "notes.txt").read_text() == "mine"


@pytest.fixture
def encoder(tmp_path):
    """A plain BERT with random weights, as a hub repository would hold it."""
    from transformers import BertConfig, BertModel, BertTokenizer

    words = " ".join([*TEAMS, *TEAMS.values(), "[PAD] [UNK] [CLS] [SEP] [MASK]"]).split()
    vocabulary = {word: at for at, word in enumerate(dict.fromkeys(words))}
    folder = tmp_path / "encoder"
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(
        BertConfig(vocab_size=len(vocabulary), intermediate_size=64, **sizes)
    ).save_pretrained(folder)
    return folder


def test_an_encoder_then_lora_on_the_result(arcade, tickets, encoder, out, tmp_path, monkeypatch):
    from safetensors.torch import load_file

    words = "train", "--data", tickets, "--no-verdict", "--rows", 300
    assert arcade(*words, "--base", encoder, "--out", out).code == 0
    base, adapted, live = contents(out), tmp_path / "adapted", []
    release = Learner.release

    def ask_then_release(learner):
        from decision_arcade.runner.exams.labelled_file import read_examples

        question = read_examples(tickets)[0].question
        (scores,) = learner.scores(list(learner.reader.unlabelled(question)))
        live.extend(scores)
        release(learner)

    monkeypatch.setattr(Learner, "release", ask_then_release)
    monkeypatch.setattr(Learner, "calibrate", lambda *_: None)
    ran = arcade(*words, "--base", f"laya:{out}", "--lora", "--out", adapted)
    assert (ran.code, "with LoRA" in ran.err) == (0, True)
    assert contents(out)["model.safetensors"] == base["model.safetensors"]
    before, after = (load_file(folder / "model.safetensors") for folder in (out, adapted))
    changed = {name for name in before if not before[name].equal(after[name])}
    assert before.keys() == after.keys()
    assert "encoder.encoder.layer.0.attention.self.value.weight" in changed
    assert not any("embeddings" in name for name in changed)

    import laya
    import torch

    question = {"type": "choice", "instructions": "Which team?", "criteria": sorted(TEAMS)}
    answer = laya.load(str(adapted)).system_one(ticket(0)["state"], {"q": question})["answers"]["q"]
    unmerged = torch.tensor(live).softmax(0).tolist()
    assert list(answer["probabilities"].values()) == pytest.approx(unmerged, abs=2e-3)
