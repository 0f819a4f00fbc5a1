"""Gunicorn behind the shipped nginx configuration, in Chromium; and the files of the image."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect
from tenacity import Retrying, stop_after_delay, wait_fixed

from scripts.screenshots import chromium
from tests.website.parts import ROOT, SUGGESTION
from website.arcade_site.app import SHARED_FILES
from website.arcade_site.suggestions import Queue

WEBSITE = ROOT / "website"
PATIENCE = 60


def needs_the_stack(test):
    return pytest.mark.needs("nginx")(pytest.mark.needs("openssl")(test))


@contextmanager
def started(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def gunicorn(command, environment, **options):
    """Yields its address, on a port that the system picks."""
    with started(command, env={**os.environ, **environment, "PORT": "0"}, **options) as process:
        yield process.stdout.readline().split()[-1]


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return a.getsockname()[1], b.getsockname()[1]


def nginx_command(folder, http_port, https_port, upstream):
    """The shipped file, on IPv4 loopback, with a throwaway certificate."""
    certificate = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
        "-subj /CN=localhost -addext subjectAltName=DNS:localhost "
        "-keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(certificate.split(), cwd=folder, check=True, capture_output=True)
    shipped = re.sub(r"listen \[::\].*", "", (WEBSITE / "nginx.conf").read_text())
    for old, new in {
        "listen 80": f"listen 127.0.0.1:{http_port}",
        "listen 443": f"listen 127.0.0.1:{https_port}",
        "/etc/letsencrypt/live/example.org": str(folder),
        "https://example.org": f"https://localhost:{https_port}",
        "example.org": "localhost",
        "http://127.0.0.1:28481": upstream,
    }.items():
        assert old in shipped
        shipped = shipped.replace(old, new)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = " ".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder / 'nginx.pid'}; events {{}}\n"
        f"http {{ {scratch}\n{shipped} }}"
    )
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    return [nginx, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]


class Stack:
    def __init__(self, folder):
        self.folder, self.queue = folder, Queue(folder / "data")
        self.http_port, self.https_port = free_ports()
        self.url = f"https://localhost:{self.https_port}"

    def client(self, address="127.0.0.1"):
        trust = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        transport = httpx.HTTPTransport(verify=trust, local_address=address)
        return httpx.Client(base_url=self.url, transport=transport, timeout=PATIENCE)


@pytest.fixture(scope="module")
def stack(exported, tmp_path_factory):
    made = Stack(folder := tmp_path_factory.mktemp("stack"))
    shutil.copytree(exported, folder / "runs")
    settings = {
        "SITE_PYTHON": sys.executable,
        "BENCHMARK_DIR": "runs",
        "DATA_DIR": "data",
        "PUBLIC_URL": made.url,
        "TRUSTED_PROXY": "127.0.0.1",
    }
    with (
        gunicorn([WEBSITE / "run"], settings, cwd=folder) as upstream,
        started(nginx_command(folder, made.http_port, made.https_port, upstream)),
        made.client() as client,
    ):
        patiently = Retrying(stop=stop_after_delay(PATIENCE), wait=wait_fixed(0.1), reraise=True)
        assert patiently(client.get, "/healthz").json() == {"status": "ok"}
        yield made


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE * 1000)
    with chromium() as launched:
        yield launched


@pytest.fixture
def tab(stack, browser):
    """Opens a tab. A file that fails to load, or that the policy refuses, fails the test."""
    errors = []

    def open_tab(**options):
        page = browser.new_page(base_url=stack.url, ignore_https_errors=True, **options)
        page.set_default_timeout(PATIENCE * 1000)
        page.on("console", lambda line: line.type == "error" and errors.append(line))
        return page

    yield open_tab
    assert [line.text for line in errors if line.location["url"] != f"{stack.url}/suggest"] == []
    assert not any("Content Security Policy" in line.text for line in errors)
    for context in browser.contexts:
        context.close()


@needs_the_stack
@pytest.mark.needs("chromium")
def test_a_visitor_explores_without_javascript(stack, tab):
    page = tab(java_script_enabled=False)
    page.goto(f"http://localhost:{stack.http_port}/")
    expect(page).to_have_url(f"{stack.url}/")
    page.get_by_role("link", name="See the results").click()
    page.locator("select[name=player]").select_option("reader")
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("link", name="coins", exact=True).click()
    expect(page).to_have_url(f"{stack.url}/benchmarks?player=reader&game=coins")
    page.reload()
    expect(page.locator("select[name=player]")).to_have_value("reader")
    page.locator("#runs").get_by_role("link", name="Run", exact=True).click()
    expect(page.locator("#runs tbody a")).to_have_text(["exam", "ladder", "main"])

    page.locator("#runs").get_by_role("link", name="main").click()
    page.locator("#results").get_by_role("link", name="Player").click()
    players = page.locator("#results tbody:not(.references) .player b")
    expect(players).to_have_text(["fixed", "random", "reader"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download JSON").click()
    published = stack.folder / "runs" / "main.json"
    assert Path(download.value.path()).read_bytes() == published.read_bytes()

    shutil.copy(published, published.with_name("fresh.json"))
    published.with_name("cut.json").write_text("{")
    page.goto("/benchmarks?q=fresh")
    expect(page.locator("#runs tbody a")).to_have_text(["fresh"])
    expect(page.get_by_role("alert")).to_contain_text("cut.json was skipped")


@needs_the_stack
@pytest.mark.needs("chromium")
def test_a_visitor_mends_a_suggestion_and_clicks_twice(stack, tab):
    page = tab()
    page.goto("/suggest")
    page.get_by_text("a game", exact=True).click()
    for name, value in list(SUGGESTION.items())[1:]:
        page.locator(f"#{name}").fill("ftp://example.org" if name == "source_url" else value)
    page.get_by_role("button", name="Send").click()
    expect(page.locator("[aria-invalid]")).to_have_value("ftp://example.org")
    page.get_by_label("Source URL").fill(SUGGESTION["source_url"])
    page.get_by_role("button", name="Send").dblclick()
    reference = page.locator("#reference").inner_text()
    (saved,) = (row for row in stack.queue.listed() if row["name"] == SUGGESTION["name"])
    assert saved.items() >= {**SUGGESTION, "reference": reference}.items()
    (cookie,) = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Lax")


@needs_the_stack
@pytest.mark.needs("chromium")
def test_every_page_wears_the_arcades_look_and_fits_a_phone(tab):
    page = tab(viewport={"width": 360, "height": 740})
    runs = ("/benchmarks", "/benchmarks/later?game=coins", "/benchmarks/versus")
    for path in ("/", *runs, "/method", "/suggest", "/contribute"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    fonts = "document.fonts.ready.then((all) => [...all].map((font) => font.status))"
    assert page.evaluate(fonts) == ["loaded"]


@needs_the_stack
def test_behind_nginx_each_visitor_has_their_own_limit(stack):
    def send(client, name, **headers):
        token = re.search(r'name="csrf_token"[^>]* value="([^"]+)"', client.get("/suggest").text)
        form = {**SUGGESTION, "name": name, "csrf_token": token[1]}
        return client.post("/suggest", data=form, headers=headers)

    with stack.client("127.0.0.2") as eager, stack.client("127.0.0.3") as other:
        sent = [send(eager, f"#{n}", **{"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(6)]
        assert [each.status_code for each in sent] == [303] * 5 + [429]
        assert send(other, "mine").status_code == 303
        for size in range(200_000, 1_000_000, 50_000):
            assert "nothing was saved" in send(other, "x" * size).text
        assert other.get("/").headers["Strict-Transport-Security"] == "max-age=31536000"


def test_the_files_of_the_image_are_enough_without_the_arcade(tmp_path):
    dockerfile = (WEBSITE / "Dockerfile").read_text()
    sent = re.findall(r"^!(.+)", (WEBSITE / "Dockerfile.dockerignore").read_text(), re.M)
    copied = []
    for *sources, target in map(str.split, re.findall(r"^COPY (.+)", dockerfile, re.M)):
        copied += sources
        for source in sources:
            place = tmp_path / target[1:] / (Path(source).name if target.endswith("/") else "")
            place.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / source).is_dir() else shutil.copy)(ROOT / source, place)
    assert sorted(copied) == sorted(sent)
    workdir = tmp_path / "app" / "website"
    for name in ("decision_arcade", "numpy", "torch"):
        (workdir / f"{name}.py").write_text("raise SystemExit('the site must not import this')")

    command = [sys.executable, "-m", "arcade_site"]
    with (
        gunicorn(command, {"DATA_DIR": str(tmp_path / "data")}, cwd=workdir) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE) as client,
    ):
        for path in ("/", "/benchmarks", "/suggest", *(f"/arcade/{at}" for at in SHARED_FILES)):
            assert client.get(path).status_code == 200, path
        probe = re.search(r'CMD \["python", "-c", "(.+)"\]', dockerfile)[1]
        port = {**os.environ, "PORT": url.rpartition(":")[2]}
        assert subprocess.run([sys.executable, "-c", probe], env=port).returncode == 0
        (tmp_path / "data" / "suggestions.sqlite3").unlink()
        assert subprocess.run([sys.executable, "-c", probe], env=port).returncode == 1
