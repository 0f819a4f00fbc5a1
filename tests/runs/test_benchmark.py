import csv
import json
import subprocess
import sys
import time

import pytest

from decision_arcade import api, catalog
from decision_arcade.commands.presets import preset
from decision_arcade.episode import Episode
from decision_arcade.players import specs
from decision_arcade.runner import benchmark
from decision_arcade.runner.plan import make_plan
from decision_arcade.runner.references import measure
from decision_arcade.runner.watcher import Stop, Watcher
from decision_arcade.store import references
from decision_arcade.store.database import opened


def coins(arcade, *players, flags=()):
    return arcade("benchmark", "--game", "coins", "--players", *players, "--json", "-", *flags)


def test_quick_plays_baselines_without_torch():
    code = (
        "import sys; from decision_arcade.commands import main\n"
        "assert main(['benchmark', '--quick']) == 0 and 'torch' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "Dino Run" in done.stdout
    assert "Flappy Bird" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_references_are_measured_unasked_and_kept_apart(arcade, plugins):
    ran = coins(arcade, plugins.player("reader"))
    assert (ran.code, ran.json["status"]) == (0, "complete")
    assert [episode["players"] for episode in ran.json["episodes"]] == [["reader"]] * 10
    (row,) = ran.json["results"]
    assert (row["mean"], row["points"], row["skill"]) == (10, 100, 100)
    lines = {line["player"]: line for line in ran.json["references"]}
    assert [lines[name]["n"] for name in ("chance", "fixed", "oracle")] == [320, 10, 10]
    assert 4.7 < lines["chance"]["mean"] < 5.3


def test_references_are_the_same_when_the_run_plays_them_itself(arcade, plugins):
    alone = coins(arcade, "random", flags=["--no-save"]).json["references"]
    assert coins(arcade, "x=fixed", "oracle").json["references"] == alone


def test_every_model_decision_is_traced(arcade, plugins):
    coins(arcade, plugins.player("reader"), "random")
    with opened() as store, store.reading() as db:
        assert db.execute("SELECT count(*) FROM traces").fetchone()[0] == 100


def test_what_a_player_prints_stays_out_of_the_export(arcade, plugins):
    ran = coins(arcade, plugins.player("chatty"))
    assert ran.json["status"] == "complete"
    assert "thinking" in ran.err


def test_two_seat_games_meet_the_panel_or_each_other(arcade):
    words = ["benchmark", "--game", "chess", "--games", 1, "--max-plies", 2, "--json", "-"]
    tables = [each["players"] for each in arcade(*words, "--players", "fixed").json["episodes"]]
    assert sorted(tables) == [
        ["fixed", "panel:greedy"],
        ["fixed", "panel:random"],
        ["panel:greedy", "fixed"],
        ["panel:random", "fixed"],
    ]
    ran = arcade(*words, "--players", "fixed", "greedy", "--format", "round-robin", "--rounds", 2)
    assert [(each["seed"], *each["players"]) for each in ran.json["episodes"]] == [
        (0, "fixed", "greedy"),
        (0, "greedy", "fixed"),
        (1, "fixed", "greedy"),
        (1, "greedy", "fixed"),
    ]


def test_without_stockfish_the_oracle_sits_out_chess(arcade_process, monkeypatch, tmp_path):
    monkeypatch.setenv("STOCKFISH_PATH", str(tmp_path / "absent"))
    words = "--game chess,dino --players greedy oracle --games 1 --max-plies 4 --json -"
    ran = arcade_process("benchmark", *words.split())
    assert (ran.code, ran.json["status"]) == (0, "complete")
    (skip,) = ran.json["skipped"]
    assert (skip["game"], skip["player"]) == ("chess", "oracle")
    assert "stockfish" in skip["reason"].lower()


def test_a_run_in_which_nobody_can_play_is_empty(arcade, plugins):
    ran = coins(arcade, "greedy")
    assert (ran.code, ran.json["status"]) == (1, "empty")
    assert "no greedy rule" in ran.err


def test_a_failing_player_is_unscored_while_the_others_go_on(arcade, plugins):
    ran = coins(arcade, plugins.player("broken"), "oracle")
    rows = {row["player"]: row for row in ran.json["results"]}
    assert (ran.code, ran.json["status"]) == (1, "partial")
    assert (rows["broken"]["n"], rows["broken"]["errors"], rows["broken"]["mean"]) == (0, 10, None)
    assert rows["oracle"]["n"] == 10
    assert "no luck" in ran.err


def test_fail_fast_stops_at_the_first_error(arcade, plugins):
    ran = coins(arcade, plugins.player("broken"), "oracle", flags=["--fail-fast"])
    assert (ran.code, ran.json["status"], len(ran.json["episodes"])) == (1, "failed", 1)


def test_a_time_limit_reports_what_there_is(arcade, plugins):
    ran = coins(arcade, plugins.player("slow"), flags=["--games", 5000, "--minutes", 0.04])
    assert (ran.code, ran.json["status"]) == (1, "partial")
    assert 0 < ran.json["results"][0]["n"] < 5000
    assert ran.json["results"][0]["points"] is not None
    assert "expected time" in ran.err


@pytest.mark.parametrize("command", ["benchmark", "exam", "ladder"])
def test_an_export_names_no_folder_that_was_not_typed(arcade, plugins, monkeypatch, command):
    plugins.player("reader")
    monkeypatch.chdir(plugins.folder)
    ran = arcade(command, "--game", "coins", "--players", "a=py:players.py:reader", "--json", "-")
    assert ran.json["params"]["specs"]["a"] == "py:.../players.py:reader"
    assert str(plugins.folder) not in json.dumps(ran.json)


def test_a_formula_stays_text_in_a_csv(arcade, plugins, tmp_path):
    coins(arcade, "=1+1=random", flags=["--csv", tmp_path / "out.csv"])
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0]["player"] == "'=1+1"


def test_no_save_leaves_nothing(arcade, plugins):
    assert coins(arcade, "random", flags=["--no-save"]).code == 0
    assert arcade("runs", "list", "--json", "-").json == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "say what to play"),
        ("--game flapy", "did you mean 'flappy'"),
        ("--players gredy", "did you mean 'greedy'"),
        ("--players noisy:2", "from 0 to 1"),
        ("--players noisy:nan", "from 0 to 1"),
        ("--games 0", "--games"),
        ("--games many", "--games"),
        ("--seed -1", "--seed"),
        ("--seed 999999999 --games 2", "do not fit"),
        ("--minutes inf", "--minutes"),
        ("--control easy", "--control"),
        ("--clock delay:x", "delay:N"),
        ("--game chess --games 5000", "twice"),
        ("--format versus --players random", "two players"),
        ("--players panel:random=greedy", "panel"),
        ("--json /no/such/folder/out.json", "cannot write"),
        ("--json - --csv -", "both"),
        ("--suite standard --games 3", "leave out --games"),
        ("--suite standrd", "did you mean 'standard'"),
        ("--quick --ray nowhere", "no Ray cluster"),
    ],
)
def test_bad_input_is_one_line_before_any_work(arcade, words, cause):
    ran = arcade("benchmark", *words.split())
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err
    assert arcade("runs", "list", "--json", "-").json == []


def test_a_refused_command_leaves_an_earlier_export_alone(arcade, tmp_path):
    (tmp_path / "out.json").write_text("earlier")
    assert arcade("benchmark", "--json", tmp_path / "out.json", "--game", "nope").code == 2
    assert (tmp_path / "out.json").read_text() == "earlier"


def test_a_preset_reads_a_count_and_players(capsys):
    assert preset(["2", "fixed", "greedy", "--json", "-"], "dino", always=["random", "greedy"]) == 0
    params = json.loads(capsys.readouterr().out)["params"]
    assert params["players"] == ["fixed", "greedy", "random"]
    assert params["contests"][0]["seeds"] == [0, 1]


def test_references_are_measured_when_the_time_runs_out_just_after_play(plugins):
    class Dawdler(Watcher):
        def stage(self, name, total=0):
            if name == "reference games":
                time.sleep(max(stop.seconds_left, 0) + 0.01)

    players = specs.players(["random"])
    with opened(save=False) as store:
        run = benchmark.start(store, make_plan(catalog.select("coins"), players, count=1))
        stop = Stop(minutes=1 / 60)
        document = benchmark.execute(store, run, players, watcher=Dawdler(), stop=stop)
    assert document["status"] == "complete"


@pytest.mark.parametrize("players", [["fixed,random"], ["fixed", "--players", "random"]])
def test_a_preset_adds_no_player_twice(capsys, players):
    assert preset(["1", *players, "--json", "-"], "flappy", always=["random"]) == 0
    assert json.loads(capsys.readouterr().out)["params"]["players"] == ["fixed", "random"]


@pytest.mark.parametrize(
    ("flag", "value"), [("--clock", "realtime"), ("--max-plies", 4), ("--rounds", 2)]
)
def test_a_flag_that_reaches_no_game_says_so(arcade, plugins, flag, value):
    assert f"{flag} has no effect" in coins(arcade, "random", flags=[flag, value]).err


def test_an_error_with_half_a_character_is_still_reported(arcade, plugins, tmp_path):
    ran = coins(arcade, plugins.player("garbled"), flags=["--csv", tmp_path / "out.csv"])
    assert "cut in half" in ran.err
    assert "cut in half: ?" in (tmp_path / "out.csv").read_text("utf-8")


def test_a_slow_player_gets_its_references_before_a_quick_one(plugins):
    def only_the_first_six(work, tasks, stop):
        yield [work(task) for task in tasks[:6]]

    quick = [api.play("coins", "random", seed=seed) for seed in range(5)]
    slow = [api.play("coins", "noisy:0.5", seed=seed) for seed in range(2)]
    played = [Episode.from_json(each) for each in quick + slow]
    plan = make_plan(catalog.select("coins"), specs.players(["random"]), count=5)
    with opened(save=False) as store:
        run = benchmark.start(store, plan)
        measure(store, run.id, plan.contests, Watcher(), Stop(), only_the_first_six, played)
        saved = references.of_run(store, run.id, "coins")
    assert {name: list(seeds) for name, seeds in saved.items()} == {
        name: [0, 1] for name in ("chance", "fixed", "oracle")
    }
