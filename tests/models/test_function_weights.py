import pytest

SOURCE = """
WEIGHTS, LOG, TEXT = {name!r}, "calls.log", "~nobody \\0" + "x" * 500

def decide(state, instructions, criteria):
    return {{next(iter(criteria)): 1.0}}
"""


@pytest.mark.parametrize("name", ["tuned", "./tuned/model.pt"])
def test_retrained_weights_make_a_new_model_and_a_log_does_not(arcade_process, tmp_path, name):
    def fingerprint():
        words = ["--game", "flappy", "--games", 1, "--players", f"py:{tmp_path}/mine.py:decide"]
        return arcade_process("benchmark", *words, "--json", "-").json["episodes"][0][
            "fingerprints"
        ]

    (tmp_path / "mine.py").write_text(SOURCE.format(name=name))
    (tmp_path / "tuned").mkdir()
    (tmp_path / "tuned/model.pt").write_text("before")
    first = fingerprint()
    (tmp_path / "calls.log").write_text("one call")
    assert fingerprint() == first
    (tmp_path / "tuned/model.pt").write_text("after")
    assert fingerprint() != first
