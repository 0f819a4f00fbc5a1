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


def test_a_dot_env_from_windows_fills_in_what_the_environment_lacks(tmp_path, monkeypatch):
    (tmp_path / ".env").write_bytes(b'\xef\xbb\xbfFIRST=1\r\n\r\nSECOND = "two"\r\nTHIRD=file\r\n')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"THIRD": "environment"})
    settings.load()
    found = [settings.text(name) for name in ("FIRST", "SECOND", "THIRD")]
    assert found == ["1", "two", "environment"]
