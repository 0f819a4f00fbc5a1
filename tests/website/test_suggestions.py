"""The form, the queue and the command that manages it."""

import csv
import io
import json
import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.website.parts import MARKUP, SUGGESTION, words
from website.arcade_site.suggestions import TooManyError

FIVE_THEN_REFUSED = [303] * 5 + [429]


@pytest.fixture
def site(bare_site):
    return bare_site


def reference_of(response):
    assert response.status_code == 303
    return response.location.removeprefix("/suggest/")


def test_a_suggestion_is_private_and_outlives_a_restart(site):
    reference = reference_of(site.suggest(description=" Three in a row\r\ntakes a piece.\r\n"))
    site.restart()
    assert reference_of(site.suggest()) == reference
    (saved,) = site.queue.listed()
    assert saved.items() >= {**SUGGESTION, "reference": reference, "status": "new"}.items()
    assert reference in site.page(f"/suggest/{reference}")
    for path in (f"/suggest/{reference}", "/suggest", "/", "/benchmarks", "/contribute"):
        assert "morris" not in site.page(path)
    assert site.client.get("/suggest/0123456789ab").status_code == 404
    assert {stat.S_IMODE(file.stat().st_mode) for file in site.data.iterdir()} == {0o600}


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        *((field, "  ", "Please fill this in.") for field in SUGGESTION if field != "kind"),
        ("kind", "poem", "Not a valid choice."),
        ("name", "n" * 121, "Please keep this to 120 characters."),
        ("author", "two\nlines", "Please use plain text, on one line."),
        ("description", "bell \x07", "Please use plain text."),
        ("how_to_run", "h" * 4001, "Please keep this to 4,000 characters."),
        ("source_url", "javascript:alert(1)", "Please give a full web address"),
        ("source_url", "example.org/morris", "Please give a full web address"),
        ("source_url", "https://example.org/a b", "Please give a full web address"),
        ("source_url", "https://me:secret@example.org", "Please give a full web address"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_field_is_named_and_the_rest_is_kept(site, field, value, message):
    response = site.suggest(**{field: value})
    assert response.status_code == 400
    assert response.text.count('class="fault"') == 1
    assert message in response.text
    for name in ("author", "source_url", "description", "how_to_run", "licence"):
        assert ({**SUGGESTION, field: value.strip()})[name] in response.text
    assert site.queue.listed() == []


def test_typed_markup_comes_back_as_text(site):
    page = site.suggest(name=MARKUP, description=f"</textarea>{MARKUP}", licence="").text
    assert (page.count("&lt;img src=x"), page.count("<img src=x")) == (2, 0)


def test_a_form_needs_its_own_browsers_token(site):
    for token in ("", "guess", site.token(site.app.test_client())):
        response = site.suggest(csrf_token=token)
        assert response.status_code == 400
        assert "Please send it again" in response.text
        assert "pip install morris" in response.text
    assert site.client.post("/suggest", json={"name": [1]}).status_code == 400
    assert site.queue.listed() == []


def test_an_open_form_outlives_a_restart(site):
    client, token = site.client, site.token()
    site.restart()
    site.client.set_cookie("arcade-site", client.get_cookie("arcade-site").value)
    assert site.suggest(csrf_token=token).status_code == 303


def test_the_size_limit_leaves_room_for_the_longest_suggestion(site):
    wide = "\N{VIDEO GAME}"
    short = dict.fromkeys(["name", "author", "licence"], wide * 120)
    assert site.suggest(description=wide * 4000, how_to_run=wide * 4000, **short).status_code == 303
    response = site.suggest(description="x" * 200_000)
    assert response.status_code == 413
    assert "nothing was saved" in response.text


def test_five_an_hour(site, monkeypatch):
    assert [site.suggest(name=str(n)).status_code for n in range(6)] == FIVE_THEN_REFUSED
    site.restart()
    site.queue.delete(site.queue.listed()[0]["reference"])
    refused = site.suggest()
    assert "Try again in 60 minutes." in refused.text
    assert "pip install morris" in refused.text
    assert 3500 < int(refused.headers["Retry-After"]) <= 3600
    assert site.suggest("192.0.2.2", name="neighbour").status_code == 303
    assert b"192.0.2" not in site.queue.file.read_bytes()
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert site.suggest().status_code == 303


@pytest.mark.parametrize(
    ("proxy", "peer", "forwarded", "codes"),
    [
        ("", "127.0.0.1", "192.0.2.{}", FIVE_THEN_REFUSED),
        ("10.0.0.0/8", "127.0.0.1", "192.0.2.{}", FIVE_THEN_REFUSED),
        ("10.0.0.0/8", "10.1.2.3", "192.0.2.{}", [303] * 6),
        ("10.1.2.3", "::ffff:10.1.2.3", "192.0.2.{}", [303] * 6),
        ("10.1.2.3", "10.1.2.3", "192.0.2.{}, 198.51.100.1", FIVE_THEN_REFUSED),
        ("10.1.2.3", "10.1.2.3", "nonsense{}", FIVE_THEN_REFUSED),
        ("10.1.2.3", "10.1.2.3", "2001:db8::{}", FIVE_THEN_REFUSED),
    ],
)
def test_only_the_proxy_can_name_the_sender(site, proxy, peer, forwarded, codes):
    site.restart(TRUSTED_PROXY=proxy)
    sent = [site.suggest(peer, forwarded.format(n), name=str(n)) for n in range(6)]
    assert [each.status_code for each in sent] == codes


def test_requests_at_once_make_no_duplicate_and_pass_no_limit(site):
    def send(name):
        try:
            return site.queue.add({**SUGGESTION, "name": name}, "192.0.2.1", b"key")
        except TooManyError:
            return None

    with ThreadPoolExecutor(8) as pool:
        (reference,) = set(pool.map(send, ["same"] * 8))
        assert list(pool.map(send, "abcdefgh")).count(None) == 4
    assert send("same") == reference
    assert len(site.queue.listed()) == 5


def test_a_lost_queue_is_unhealthy_and_the_sender_keeps_their_text(site):
    assert site.client.get("/healthz").json == {"status": "ok"}
    site.queue.file.unlink()
    assert site.client.get("/healthz").status_code == 503
    response = site.suggest()
    assert response.status_code == 503
    assert "pip install morris" in words(response.text)


def test_the_command_lists_shows_decides_and_deletes(site):
    assert site.command("list").output == "No suggestions.\n"
    first = reference_of(site.suggest(name="back\N{RIGHT-TO-LEFT OVERRIDE}wards"))
    second = reference_of(site.suggest(description="a private remark"))
    assert site.command("list").output.splitlines()[0].endswith("game   back\\u202ewards")
    site.command("status", first.upper(), "Reviewing", "--note", "Has an oracle")
    site.command("status", first, "accepted")
    shown = site.command("show", first).output
    assert "status       accepted\nnote         Has an oracle\n" in shown
    assert site.command("list", "--status", "new").output.split()[0] == second
    assert site.command("delete", second).exit_code == 0
    assert [row["reference"] for row in site.queue.listed()] == [first]
    assert b"a private remark" not in site.queue.file.read_bytes()
    for arguments in (["show", second], ["delete", second], ["status", first, "lost"]):
        assert site.command(*arguments).exit_code == 2


def test_the_command_exports(site):
    site.suggest(name="=1+1")
    (as_json,) = json.loads(site.command("export").output)
    (as_csv,) = csv.DictReader(io.StringIO(site.command("export", "--csv").output))
    assert as_json["name"] == "=1+1"
    assert as_csv == {**as_json, "name": "'=1+1"}


def test_a_backup_restores_and_never_replaces_a_file(site, tmp_path):
    reference, copy = reference_of(site.suggest()), tmp_path / "copy.sqlite3"
    assert site.command("backup", copy).exit_code == 0
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    site.command("delete", reference)
    assert site.command("backup", copy).exit_code == 2
    shutil.copy(copy, site.queue.file)
    assert "morris" in site.command("show", reference).output


def test_the_command_makes_no_queue_in_the_wrong_folder(site, tmp_path):
    ran = site.command("list", DATA_DIR=str(tmp_path))
    assert (ran.exit_code, "check DATA_DIR" in ran.output) == (2, True)
    assert not list(tmp_path.glob("*.sqlite3"))
