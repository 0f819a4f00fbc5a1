"""What the explorer shows of real exports."""

import csv
import io
import re

import pytest

from tests.website.parts import MARKUP, cells, column, section, words

EVERY_RUN = {"main", "later", "raw", "duel", "exam", "versus", "ladder"}


def test_every_link_of_every_run_opens(site):
    queue, seen = ["/"], {"/"}
    for path in queue:
        links = set(re.findall(r'(?:href|src)="(/[^"#]*)"(?! rel="nofollow")', site.page(path)))
        queue += sorted(links - seen)
        seen |= links
    assert {f"/benchmarks/{name}/results.csv" for name in EVERY_RUN} < seen
    assert {"/method", "/suggest", "/contribute", "/benchmarks/main?game=flappy"} < seen


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", EVERY_RUN),
        ("player=reader", {"main", "exam", "ladder"}),
        ("player=reader&kind=exam", {"exam"}),
        ("control=raw", {"raw"}),
        ("status=partial", {"later"}),
        ("game=flappy", {"main", "later"}),
        ("q=ORACLE+du", {"duel"}),
    ],
)
def test_filters_come_from_the_url(site, query, names):
    assert set(column(site.page(f"/benchmarks?{query}"), "runs")) == names


def test_odd_queries_are_harmless(site):
    assert "No run fits these filters" in site.page("/benchmarks?game=tennis&player=nobody")
    assert site.page("/benchmarks?sort=__class__&order=-file&all=x")
    assert site.client.get("/benchmarks/main?game=tennis").status_code == 404
    assert site.client.get("/benchmarks/absent").status_code == 404


def test_figures_are_shown_as_exported_and_never_worked_out(site):
    run = site.export("raw")
    run["references"] = []
    run["results"][0] |= {"points": 12.34, "points_ci": [-25.0, 100.0], "mean": 4321.0}
    site.publish("raw", run)
    page = site.page("/benchmarks/raw?game=coins")
    row = cells(page, "results")[0]
    assert row[:3] == ["1", "fixed", "12.3 \N{MINUS SIGN}25.0 to 100.0"]
    assert row[4].startswith("4,321 ")
    assert '<rect x="20.0%" width="9.87%"' in page
    assert 'class="interval" x1="0.0%" x2="100.0%"' in page


def test_tables_sort_either_way_with_missing_values_last(site):
    def players(sort):
        return column(site.page(f"/benchmarks/main?game=coins&sort={sort}"), "results", 1)[:3]

    assert players("player") == ["fixed", "random", "reader"]
    assert players("-player") == ["reader", "random", "fixed"]
    assert (players("-points")[0], players("points")[-1]) == ("reader", "reader")
    assert players("ms_p50")[0] == players("-ms_p50")[0] == "reader"
    assert column(site.page("/benchmarks?order=name"), "runs") == sorted(EVERY_RUN)


def test_only_runs_under_equal_conditions_share_a_table(site):
    page = site.page("/benchmarks?game=coins")
    assert set(column(page, "results-1", -1)) == {"main", "later", "duel", "reference"}
    assert set(column(page, "results-2", -1)) == {"raw", "reference"}
    listed = [name for name in column(page, "results-1") if name not in ("chance", "fixed")]
    assert listed[-2:] == ["broken unranked", "oracle"]


@pytest.mark.parametrize(
    "change",
    [
        lambda run: run["params"]["contests"][0].update(seeds=[*range(1, 9)]),
        lambda run: run["params"]["contests"][0].update(tapes={"0": {"toss": [1]}}),
        lambda run: run["games"][0].update(version=2),
        lambda run: run["games"][0].update(clock="realtime"),
        lambda run: run["games"][0].update(max_steps=5),
        lambda run: run["environment"]["games"]["coins"].update(oracle="stronger"),
    ],
)
def test_any_other_condition_gets_its_own_table(site, change):
    run = site.export("raw")
    site.publish("same", run)
    change(run)
    site.publish("other", run)
    for tab in ("", "coins"):
        page = site.page(f"/benchmarks?control=raw&game={tab}")
        assert set(column(page, "results-1", -1)) - {"reference"} == {"raw", "same"}
        assert column(page, "results-2", -1)[0] == "other"


def test_the_matrix_holds_records_or_else_who_is_ahead(site):
    none = "\N{EN DASH}"
    assert cells(site.page("/benchmarks/duel?game=coins"), "pairs") == [
        ["oracle", none, "8-0-0"],
        ["random", "0-0-8", none],
    ]
    first, second, _ = cells(site.page("/benchmarks/main?game=coins"), "pairs")
    assert first == ["reader", none, "ahead", "ahead"]
    assert second[1:] == ["behind", none, "not separated"]


def test_coverage_shows_what_was_finished_failed_and_skipped(site):
    page = site.page("/benchmarks/main")
    assert cells(page, "coverage")[::3] == [
        ["reader", "8 of 8", "8 of 8"],
        ["kev", "skipped", "skipped"],
    ]
    assert "kev was skipped: the server" in words(page)
    page = site.page("/benchmarks/later?game=coins")
    assert cells(page, "coverage")[1][:2] == ["broken", "0 of 8 8 errors"]
    assert "This run is partial" in page
    assert "RuntimeError: no luck" in page


def test_a_run_shows_its_command_and_environment(site):
    run, page = site.export("main"), site.page("/benchmarks/main")
    assert run["params"]["command"] in words(section(page, "repeat"))
    shown = words(section(page, "environment"))
    assert f"python {run['environment']['python']}" in shown
    assert "oracle coins-v1" in shown


def test_exams_comparisons_and_ladders_are_shown_too(site):
    assert cells(site.page("/benchmarks/exam"), "results")[0][1].split()[0] == "100.0"
    assert "better oracle against random, by skill" in words(site.page("/benchmarks/versus"))
    ladder = cells(site.page("/benchmarks/ladder?game=coins"), "results")
    assert ["random provisional", "1,500"] in [row[1:3] for row in ladder]


def test_downloads(site):
    whole = site.client.get("/benchmarks/main/run.json")
    assert whole.data == (site.runs / "main.json").read_bytes()
    assert whole.headers["Content-Disposition"] == "attachment; filename=main.json"
    rows = list(csv.DictReader(io.StringIO(site.page("/benchmarks/main/results.csv"))))
    assert [row["game"] for row in rows] == ["coins"] * 3 + ["flappy"] * 3 + ["overall"] * 3
    assert (rows[0]["player"], rows[0]["mean"], rows[0]["mean_ci_high"]) == (
        "reader",
        *["10.0"] * 2,
    )
    *_, gap = csv.DictReader(io.StringIO(site.page("/benchmarks/versus/results.csv")))
    assert (gap["player"], gap["verdict"]) == ("oracle minus random", "better")


def test_exported_text_stays_text(site):
    def marked(value):
        if isinstance(value, dict):
            kept = ("kind", "created", "verdict", "by")
            return {key: each if key in kept else marked(each) for key, each in value.items()}
        if isinstance(value, list):
            return [marked(each) for each in value]
        return f"={value}{MARKUP}" if isinstance(value, str) else value

    pages = []
    for name in EVERY_RUN:
        site.publish(name + MARKUP, marked(site.export(name)))
        pages.append(site.page(f"/benchmarks/{name}{MARKUP}"))
    pages.append(site.page(f"/benchmarks/main{MARKUP}?game==coins{MARKUP}"))
    pages += [site.page(f"/benchmarks?{name}={MARKUP}") for name in ("q", "player", "sort")]
    assert all("&lt;img src=x" in page and "<img src=x" not in page for page in pages)
    assert "\"'=reader" in site.page(f"/benchmarks/main{MARKUP}/results.csv")


def test_long_lists_are_cut_with_a_way_to_see_the_rest(site):
    run = site.export("raw")
    for index in range(30):
        site.publish(f"copy{index}", run)
    assert len(cells(page := site.page("/benchmarks?control=raw"), "results-1")) == 25
    assert "25 of 31 rows" in page
    assert len(cells(site.page("/benchmarks?control=raw&all=1"), "results-1")) == 31
