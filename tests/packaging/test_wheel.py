import os
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel as pip builds it from the source archive, unpacked."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True, cwd=folder)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def elsewhere(installed, tmp_path, monkeypatch):
    """A user's project, with a models.py of its own and no torch."""
    for name in ("models", "torch"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported the wrong module')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.fspath(installed))


def test_it_installs_one_name(installed):
    assert {path.name.partition("-")[0] for path in installed.iterdir()} == {"decision_arcade"}
    (entry_points,) = installed.glob("*.dist-info/entry_points.txt")
    assert "arcade = decision_arcade.commands:main" in entry_points.read_text()


def test_it_carries_every_data_file(installed):
    def files(package):
        return {path.relative_to(package) for path in (package / "data").rglob("*")}

    assert files(installed / "decision_arcade") == files(ROOT / "decision_arcade")


def test_it_plays_from_any_folder(installed, elsewhere, arcade_process):
    code = "from decision_arcade import catalog; print(catalog.rosters()[0].__file__)"
    assert str(installed) in subprocess.check_output([sys.executable, "-c", code], text=True)
    ran = arcade_process("benchmark", "--quick", "--json", "-")
    assert (ran.code, ran.json["status"]) == (0, "complete")


def test_it_serves_its_pages(elsewhere):
    command = [sys.executable, "-m", "decision_arcade", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as server:
        try:
            url = next(word for word in server.stdout.readline().split() if "://" in word)
            with httpx.Client(base_url=url, trust_env=False) as client:
                assert "<html" in client.get("/chess/play").text
                assert client.get("/static/games/chess.js").status_code == 200
        finally:
            server.terminate()
