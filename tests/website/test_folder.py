"""The folder of exports, as it changes and as people really fill it."""

import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from decision_arcade.store.runs import FORMAT_VERSION
from tests.website.parts import ROOT, cells, column, words
from website.arcade_site import exports
from website.arcade_site.library import Library


def test_the_shipped_runs_load():
    assert exports.FORMAT_VERSION == FORMAT_VERSION
    assert Library(ROOT / "website" / "runs").shelf().problems == []


def test_an_empty_folder_says_how_to_fill_it(bare_site):
    assert "arcade runs export last" in bare_site.page("/benchmarks")
    assert "See the results" in bare_site.page("/")


def test_files_come_change_and_go_without_a_restart(site):
    run, file = site.export("raw"), site.runs / "new.json"
    file.write_text(json.dumps(run)[:500])
    assert "new.json was skipped" in words(site.page("/benchmarks"))
    site.publish("new", run)
    assert column(page := site.page("/benchmarks?q=new"), "runs", 5) == ["complete"]
    assert "was skipped" not in page
    site.publish("new", run | {"status": "failed"})
    assert column(site.page("/benchmarks?q=new"), "runs", 5) == ["failed"]
    file.unlink()
    assert site.client.get("/benchmarks/new").status_code == 404


def test_an_unchanged_file_is_not_read_again(site):
    library = Library(site.runs)
    assert library.shelf().runs["main"] is library.shelf().runs["main"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "it is not valid JSON"),
        (b'{"format_version": 1, "x": ' + b"[" * 100_000, "it is not valid JSON"),
        (b'{"format_version": 1, "difference": NaN}', "it is not valid JSON"),
        (b"[1, 2]", "it is not an exported run"),
        (b'{"format_version": 1}', "missing required field `run_id`"),
        (b'{"run_id": 7, "format_version": 2}', "it has format 2, and this site reads 1"),
        ("{}".encode("utf-16"), "it is not UTF-8 text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_skipped_with_a_warning(site, content, reason):
    (site.runs / "bad.json").write_bytes(content)
    page = site.page("/benchmarks")
    assert "bad.json was skipped: " in words(page)
    assert reason in words(page)
    assert len(cells(page, "runs")) == 7
    assert site.client.get("/benchmarks/bad/run.json").status_code == 404


def test_other_things_in_the_folder_stop_nothing(site):
    os.mkfifo(site.runs / "pipe.json")
    (site.runs / "gone.json").symlink_to("nowhere")
    (site.runs / os.fsdecode(b"\xff.json")).touch()
    with (site.runs / "huge.json").open("wb") as huge:
        huge.truncate(exports.MAX_BYTES + 1)
    for ignored in ("notes.txt", ".copying.json"):
        (site.runs / ignored).touch()
    text = words(site.page("/benchmarks"))
    assert text.count("was skipped") == 4
    assert "huge.json was skipped: it is over the limit of 512 MB" in text
    site.runs.rename(site.runs.with_name("moved"))
    assert "The folder was skipped: it cannot be read" in words(site.page("/benchmarks"))


def test_a_file_saved_on_windows_reads_the_same(site):
    text = json.dumps(site.export("main"), indent=2).replace("\n", "\r\n")
    (site.runs / "Résumé #1.JSON").write_bytes(text.encode("utf-8-sig"))
    url = "/benchmarks/R%C3%A9sum%C3%A9%20%231.JSON"
    assert url in site.page("/benchmarks")
    assert site.page(f"{url}/results.csv") == site.page("/benchmarks/main/results.csv")


def test_a_run_that_was_killed_before_its_report_still_opens(site):
    header = ("format_version", "run_id", "kind", "created", "params")
    run = {key: site.export("exam")[key] for key in header}
    site.publish("killed", run | {"status": "interrupted", "environment": {}})
    assert "No figures" in site.page("/benchmarks/killed")


def places(value):
    for key, each in value.items() if isinstance(value, dict) else enumerate(value[:1]):
        yield value, key
        if isinstance(each, dict | list) and key != "episodes":
            yield from places(each)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    name=st.sampled_from(["main", "duel", "exam", "versus", "ladder"]),
    value=st.sampled_from([None, "", "x", -1, 0, 10**400, 1e308, True, [], {}, [[1]], {"a": []}]),
    data=st.data(),
)
def test_no_damaged_field_breaks_a_page(site, name, value, data):
    run = site.export(name)
    found = list(places(run))
    holder, key = found[data.draw(st.integers(0, len(found) - 1))]
    holder[key] = value
    site.publish("damaged", run)
    assert "damaged" in site.page("/benchmarks?q=damaged&sort=-points")
    for path in ("/damaged", "/damaged?game=coins", "/damaged/results.csv", "?game=coins&q=dam"):
        assert site.client.get(f"/benchmarks{path}").status_code in (200, 404)
