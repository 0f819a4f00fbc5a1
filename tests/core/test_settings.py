import os

from decision_arcade import settings


def test_the_environment_wins_then_the_folder_then_the_checkout(tmp_path, monkeypatch):
    (tmp_path / "checkout").mkdir()
    (tmp_path / "checkout/.env").write_text("SET=checkout\nBOTH=checkout\nBLANK=checkout\n")
    (tmp_path / ".env").write_text("SET=here\nBOTH=here\nBLANK=\n", "utf-8-sig", newline="\r\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(settings, "ROOT", tmp_path / "checkout")
    monkeypatch.setattr(os, "environ", {"SET": "shell"})
    settings.load()
    found = [settings.text(name) for name in ("SET", "BOTH", "BLANK")]
    assert found == ["shell", "here", "checkout"]
