import json
import sqlite3

import pytest

from decision_arcade.store.database import FILE_NAME


@pytest.fixture
def saved(arcade, plugins):
    words = ["--game", "coins", "--games", 3, "--players", plugins.player("reader")]
    return arcade("benchmark", *words, "--json", "-").json


def test_list_show_and_export(arcade, saved):
    assert saved["run_id"] in arcade("runs", "list").out
    assert "reader" in arcade("runs", "show", saved["run_id"][:4].upper()).out
    assert arcade("runs", "export", "last").json == saved


def test_delete_leaves_no_row_behind(arcade, saved, home):
    assert arcade("runs", "delete", "last").code == 0
    db = sqlite3.connect(home / FILE_NAME)
    for table in ("runs", "episodes", "traces", "reference_scores"):
        assert db.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)
    assert arcade("runs", "show", "last").code == 2


def test_a_newer_or_damaged_store_is_refused_untouched(arcade, saved, home):
    with sqlite3.connect(home / FILE_NAME) as db:
        db.execute("PRAGMA user_version = 99")
    db.close()
    assert "newer Decision Arcade" in arcade("runs", "list").err
    (home / FILE_NAME).write_text("not a database, " * 100)
    ran = arcade("runs", "list")
    assert (ran.code, "not a database" in ran.err) == (1, True)
    assert (home / FILE_NAME).read_text() == "not a database, " * 100


def test_replay_of_an_episode_and_a_run(arcade, saved):
    assert "ten tosses" in arcade("replay", saved["episodes"][0]["id"]).out
    assert arcade("replay", "last", "--verify") == (0, "3 of 3 episodes verified\n", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_verify_finds_the_altered_episode_of_an_export(arcade, saved, tmp_path, encoding):
    saved["episodes"][1]["scores"] = [3]
    file = tmp_path / "run.json"
    file.write_text(json.dumps(saved, indent=2), encoding, newline="\r\n")
    ran = arcade("replay", file, "--verify")
    assert ran.code == 1
    assert saved["episodes"][1]["id"] in ran.out
    assert "2 of 3" in ran.out


def test_a_malformed_export_names_its_field(arcade, saved, tmp_path):
    saved["episodes"][2]["actions"] = 5
    (tmp_path / "run.json").write_text(json.dumps(saved))
    ran = arcade("replay", tmp_path / "run.json")
    assert (ran.code, "episodes.2.actions" in ran.err) == (2, True)


def test_chess_games_export_as_pgn(arcade):
    words = "--game chess --players fixed greedy --format versus --games 1 --max-plies 4"
    arcade("benchmark", *words.split())
    record = arcade("replay", "last", "--record", "-").out
    assert (record.count('[White "fixed"]'), record.count('[White "greedy"]')) == (1, 1)


def test_points_need_the_references_of_every_scored_seed(arcade, saved, home):
    with sqlite3.connect(home / FILE_NAME) as db:
        db.execute("DELETE FROM reference_scores WHERE seed = 2")
        db.execute("UPDATE runs SET report = NULL")
    db.close()
    (row,) = arcade("runs", "export", "last").json["results"]
    assert (row["mean"], row["points"]) == (10, None)
    assert "stopped before" in row["no_points"]


def test_an_episode_whose_scores_were_removed_is_not_verified(arcade, saved, tmp_path):
    saved["episodes"][0]["scores"] = None
    (tmp_path / "run.json").write_text(json.dumps(saved))
    ran = arcade("replay", tmp_path / "run.json", "--verify")
    assert (ran.code, "2 of 3" in ran.out) == (1, True)


@pytest.mark.parametrize("command", ["benchmark", "exam", "ladder"])
def test_a_run_records_its_command_without_the_exports(arcade, plugins, command):
    ran = arcade(command, "--game", "coins", "--json", "-", "--players", "my own=fixed")
    assert (
        ran.json["params"]["command"] == f"arcade {command} --game coins --players 'my own=fixed'"
    )
