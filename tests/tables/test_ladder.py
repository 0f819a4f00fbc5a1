import pytest

from decision_arcade import catalog
from decision_arcade.episode import Conditions
from decision_arcade.runner import all_time, ladder
from decision_arcade.store import episodes
from decision_arcade.store.database import opened
from tests.plugins import COINS
from tests.tables.conftest import by_player, picker


def conditions(game):
    return Conditions.of(catalog.game(game))


def test_only_what_is_missing_is_played(report):
    report("benchmark", "pick", ["greedy"], "--games", 4)
    first = report("ladder", "pick", ["greedy"])
    again = report("ladder", "pick", ["greedy"])
    newcomer = report("ladder", "pick", ["greedy", "fixed"])
    counts = [(each["played"], each["reused"]) for each in (first, again, newcomer)]
    assert counts == [(16, 4), (0, 20), (10, 20)]
    assert again["ratings"] == first["ratings"]
    rows = by_player(newcomer["ratings"])
    assert rows["greedy"]["elo"] > rows["random"]["elo"] == 1500 > rows["fixed"]["elo"]
    assert rows["greedy"]["wins"] + rows["greedy"]["draws"] == 20
    with opened() as store:
        assert ladder.standing(store, [conditions("pick")])["ratings"] == newcomer["ratings"]


def test_two_seat_players_meet_in_both_seats(report):
    found = report("ladder", "duel", ["greedy", "fixed"], "--games", 3)
    assert found["played"] == 18
    pair = {"game": "duel", "player": "greedy", "opponent": "fixed"}
    assert pair | {"wins": 6, "draws": 0, "losses": 0} in found["matches"]
    assert report("ladder", "duel", ["greedy", "fixed", "oracle"], "--games", 3)["played"] == 18


def test_a_renamed_model_is_the_same_and_a_retrained_one_is_new(report):
    report("ladder", "pick", [picker("worst", "old name")])
    assert report("ladder", "pick", [picker("worst", "mine")])["played"] == 0
    found = report("ladder", "pick", [picker("best", "old name")])
    assert found["played"] == 10
    assert list(by_player(found["ratings"])) == ["old name", "random", "old name (earlier 1)"]


def test_overall_weighs_games_equally_and_needs_them_all(report):
    report("ladder", "pick", ["fixed", "oracle"], "--games", 20)
    found = report("ladder", "pick,duel", ["oracle"], "--games", 4)
    solo, duel = (by_player(found["ratings"], game)["oracle"] for game in ("pick", "duel"))
    overall = by_player(found["overall"])
    assert overall["oracle"]["elo"] == pytest.approx((solo["elo"] + duel["elo"]) / 2)
    assert (solo["provisional"], duel["provisional"]) == (False, True)
    assert [overall["fixed"][key] for key in ("elo", "coverage", "rank")] == [None, 0.5, None]
    assert "fixed is unranked: it has no rating in duel" in found["text"]


def test_a_game_that_nobody_has_played_does_not_hold_up_overall(report):
    report("ladder", "pick", ["fixed"], "--games", 2)
    with opened() as store:
        found = ladder.standing(store, [conditions("pick"), conditions("duel")])
    assert found["overall_games"] == ["pick"]
    assert [row["coverage"] for row in found["overall"]] == [1, 1]


def test_a_ladder_whose_players_all_sat_out_is_empty(report):
    report("ladder", "blind", ["fixed"], "--games", 2)
    found = report("ladder", "blind", ["oracle"], "--games", 2, code=1)
    assert found["status"] == "empty"
    assert "oracle was skipped: blind has no oracle" in found["text"]


def test_errors_are_unscored_and_tried_again(report):
    players = [picker("fails_on_seed_1", "shaky")]
    found = report("ladder", "pick", players, "--games", 3, code=1)
    row = by_player(found["ratings"])["shaky"]
    assert (found["status"], row["seeds"], row["losses"]) == ("partial", 2, 0)
    assert "out of memory" in found["text"]
    assert report("ladder", "pick", players, "--games", 3, code=1)["played"] == 1


def test_invalid_replies_unrank_here_too(report):
    found = report("ladder", "pick", [picker("garbles_first_pick", "garbled"), "fixed"])
    row = by_player(found["ratings"])["garbled"]
    assert (row["elo"], row["rank"]) == (None, None)
    assert row["unranked"] == "10 of 40 replies were invalid (over 5%)"


def test_stability_tells_a_reader_from_a_first_slot_picker(report, arcade):
    found = report("ladder", "pick", [picker("best"), picker("first_slot")], "--games", 2)
    rows = by_player(found["ratings"])
    assert rows["best"]["stability"] == 1
    assert rows["first_slot"]["stability"] < 0.7
    assert "first_slot" in arcade("runs", "show", "last").out


def test_an_empty_store_has_empty_tables():
    with opened() as store:
        for game in ("pick", "duel"):
            assert ladder.standing(store, [conditions(game)])["ratings"] == []
            assert all_time.leaderboard(store, conditions(game))["results"] == []


def test_all_time_counts_a_seed_once_and_links_its_best_games(report):
    report("benchmark", "pick", ["greedy", "fixed"], "--games", 8)
    report("benchmark", "pick", ["greedy"], "--games", 8, "--seed", 4)
    report("benchmark", "pick", ["greedy"], "--seed", 100, "--control", "raw")
    with opened() as store:
        board = all_time.leaderboard(store, conditions("pick"))
        assert episodes.find(store, board["top"][0]["episode"]).seed == 11
        met = all_time.meetings(store, conditions("pick"), "fixed", "greedy")
    table = [(row["player"], row["n"], row["mean"], row["rank"]) for row in board["results"]]
    assert table == [("greedy", 12, 25.5, 1), ("fixed", 8, 7.5, 2)]
    assert [each["score"] for each in board["top"]] == list(range(31, 21, -1))
    assert [each["scores"] for each in met] == [[seed + 4, seed + 20] for seed in range(8)]


def test_all_time_of_a_two_seat_game(report):
    report("benchmark", "duel", ["greedy", "fixed"], "--games", 6, "--format", "versus")
    with opened() as store:
        rows = all_time.leaderboard(store, conditions("duel"))["results"]
        met = all_time.meetings(store, conditions("duel"), "fixed", "greedy")
        unrated = ladder.standing(store, [conditions("duel")])["ratings"]
    assert [(row["wins"], row["losses"], row["rank"]) for row in rows] == [(12, 0, 1), (0, 12, 2)]
    assert [each["scores"] for each in met] == [[0, 1]] * 12
    assert [row["elo"] for row in unrated] == [None, None]


def test_an_edited_plugin_game_starts_a_new_ladder(arcade_process, plugins):
    words = ["ladder", "--game", "coins", "--players", "random", "--games", 2, "--json", "-"]
    assert arcade_process(*words).json["played"] == 2
    plugins.write("enginecoins.py", COINS.replace("toss == 10", "toss == 5"))
    assert arcade_process(*words).json["played"] == 2


def test_one_chess_opening_under_two_seeds_counts_once(report):
    flags = ["--format", "versus", "--games", 1, "--max-plies", 2]
    for seed in (1000, 0):
        report("benchmark", "chess", ["greedy", "fixed"], *flags, "--seed", seed)
    with opened() as store:
        board = all_time.leaderboard(store, Conditions.of(catalog.game("chess"), max_plies=2))
    assert [(row["n"], row["seeds"]) for row in board["results"]] == [(2, 1), (2, 1)]


def test_a_function_called_oracle_is_not_taken_for_the_games_oracle(report, tmp_path):
    (tmp_path / "mine.py").write_text("def oracle(_, __, criteria): return {min(criteria): 1}")
    players = [f"mine=py:{tmp_path / 'mine.py'}:oracle", "noisy:0.5"]
    report("benchmark", "sudoku", players, "--games", 1)
    with opened() as store:
        rows = by_player(all_time.leaderboard(store, conditions("sudoku"))["results"])
    assert (rows["mine"]["badges"], rows["noisy:0.5"]["badges"]) == ([], ["extended state"])
