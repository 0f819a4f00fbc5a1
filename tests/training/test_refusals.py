"""Bad input gets one line, before training starts, and leaves nothing behind."""

import json

import pytest

from decision_arcade.training.folder import Folder
from tests.training.support import contents, ticket, write_rows


@pytest.fixture
def refused(arcade, out):
    def check(cause, *words):
        ran = arcade("train", *words, "--out", out)
        assert (ran.code, ran.out, ran.err.count("error:")) == (2, "", 1)
        assert cause in ran.err.splitlines()[-1]
        assert not out.exists()

    return check


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        ("--game --data --resume", ""),
        ("unknown game", "--game pong"),
        ("cannot read", "--data absent.jsonl"),
        ("--epochs goes with --data", "--game dino --epochs 2"),
        ("--control goes with --game", "--data rows.jsonl --control raw"),
        ("up to 0.9", "--data rows.jsonl --held-out 20"),
        ("neither a folder nor a hub id", "--game dino --base ./absent"),
        ("not of Laya's family", "--game dino --base bev"),
        ("give a --base", "--game dino --lora"),
    ],
)
def test_bad_arguments(refused, cause, words):
    refused(cause, *words.split())


def test_a_malformed_file_is_named_by_its_line(refused, tickets):
    write_rows(tickets, [ticket(0), ticket(1, expected={"team": "sales"})])
    refused("line 2: question 'team': expected 'sales'", "--data", tickets)


def test_a_file_that_cannot_be_split(refused, tickets):
    write_rows(tickets, (ticket(number, group="all") for number in range(50)))
    refused("at least 5 groups", "--data", tickets)
    write_rows(tickets, (ticket(0, group=number) for number in range(50)))
    refused("repeats itself", "--data", tickets)


def test_a_row_too_long_for_the_base_is_never_cut(refused, tickets):
    long = ticket(40, state=" ".join(map(str, range(5000))))
    write_rows(tickets, [*map(ticket, range(40)), long])
    refused("line 41: the question does not fit", "--data", tickets)


def test_a_base_too_large_is_refused_by_its_settings_alone(refused, tmp_path):
    sizes = {"hidden_size": 49_152, "intermediate_size": 2**20, "num_hidden_layers": 40}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert", **sizes}))
    refused("choose a smaller base", "--game", "dino", "--base", tmp_path)


def test_a_base_that_brings_code_is_not_run(refused, tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    refused("custom code", "--game", "dino", "--base", tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("flags", [(), ("--overwrite",)])
def test_a_folder_that_training_did_not_make_is_never_touched(arcade, out, flags):
    out.mkdir()
    (out / "model.safetensors").write_text("mine")
    ran = arcade("train", "--game", "dino", "--out", out, *flags)
    assert (ran.code, "was not made by" in ran.err) == (2, True)
    assert arcade("train", "--resume", out).code == 2
    assert contents(out) == {"model.safetensors": b"mine"}


def test_two_runs_cannot_share_a_folder(arcade, out):
    with Folder(out).held():
        ran = arcade("train", "--game", "dino", "--out", out)
    assert (ran.code, "another run" in ran.err) == (2, True)
