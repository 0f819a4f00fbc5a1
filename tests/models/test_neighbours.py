def test_two_copies_of_a_project_never_pass_for_each_other(arcade_process, tmp_path):
    for copy, key in (("old", "flap"), ("new", "none")):
        (tmp_path / copy).mkdir()
        (tmp_path / copy / "player.py").write_text("from model import decide")
        (tmp_path / copy / "model.py").write_text(f"def decide(*_): return {{{key!r}: 1}}")
    players = [f"{copy}=py:{tmp_path / copy}/player.py:decide" for copy in ("old", "new")]
    words = ["--game", "flappy", "--games", 1, "--players", *players, "--json", "-"]
    old, new = arcade_process("benchmark", *words).json["episodes"]
    assert (set(old["actions"]), new["scores"]) == ({"flap"}, None)
    assert "each have a module 'model'" in new["error"]
