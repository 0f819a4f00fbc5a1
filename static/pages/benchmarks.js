// /benchmarks: saved runs; with ?run= one report, and with &vs= two side by side.

import { get, link, poll } from "../lib/api.js";
import {
  badge,
  button,
  card,
  disclosure,
  download,
  field,
  heading,
  select,
} from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { moment, sentence } from "../lib/format.js";
import { titles } from "../lib/game-notes.js";
import { empty, load, notice } from "../lib/states.js";
import { paged, table } from "../lib/table.js";
import { params, setParams } from "../lib/url.js";
import { gameCard, overallCard, suiteNotice } from "../reports/benchmark.js";
import { comparisonCards } from "../reports/comparison.js";
import { examCards, runNotes } from "../reports/exam.js";
import { ladderCards } from "../reports/ladder.js";
import { plotRow, radar, skillAgainstLatency } from "../reports/plots.js";
import { runLetter, sideBySide } from "../reports/side-by-side.js";

const KINDS = ["benchmark", "exam", "compare", "ladder"];
const TONES = { complete: "good", running: "warm", failed: "bad" };
const RUNS_SHOWN = 25;
const RUNS_FETCHED = 500;

const status = (run) => badge(run.status, TONES[run.status]);
const address = (run, vs) => link("/benchmarks", { run, vs, game: params().game });
const fetchRun = (id) => get(`/api/benchmarks/${encodeURIComponent(id)}`, { episodes: 0 });
const kindOf = (run) => sentence(run.arena || run.params?.arena ? "arena" : run.kind);

function runList(runs, titleOf) {
  const ticked = new Set();
  const compare = button("Tick two to set side by side", () => location.assign(address(...ticked)));
  compare.disabled = true;

  function tick({ run_id }) {
    function onchange({ target }) {
      ticked[target.checked ? "add" : "delete"](run_id);
      compare.disabled = ticked.size !== 2;
    }
    return h("input", {
      type: "checkbox",
      "aria-label": `Tick run ${run_id}`,
      checked: ticked.has(run_id),
      onchange,
    });
  }
  const columns = [
    ["", tick],
    [
      "Run",
      (run) =>
        h(
          "a",
          { href: address(run.run_id) },
          h("b", {}, kindOf(run)),
          " ",
          h("code", {}, run.run_id),
        ),
    ],
    ["When", (run) => moment(run.created)],
    ["Games", (run) => h("span.wraps", {}, run.games.map(titleOf).join(", "))],
    ["Players", (run) => h("span.wraps", {}, run.players.join(", "))],
    ["Control", (run) => run.control],
    ["Status", status],
  ].map(([title, cell]) => ({ title, cell, left: true }));
  return card(
    "Saved runs",
    compare,
    paged(runs, RUNS_SHOWN, (some) => table(columns, some)),
  );
}

function listPage(titleOf) {
  const list = h("div.stack");
  const refresh = () =>
    load(list, async () => {
      const { game, kind } = params();
      const runs = await get("/api/benchmarks", { game, kind, limit: RUNS_FETCHED });
      if (runs.length) return runList(runs, titleOf);
      const command = `./benchmark --game ${game ?? "all"} --players baselines`;
      return empty(
        "No runs yet",
        "Benchmarks, exams, comparisons and arenas all land here. Start an arena, or run:",
        command,
      );
    });
  const kinds = [{ value: "", text: "Every kind" }, ...KINDS];
  const picker = select(
    "kind",
    kinds,
    params().kind ?? "",
    (kind) => (setParams({ kind }), refresh()),
  );
  refresh();
  const lede = "Every saved run, from the command line and from the arenas.";
  return [
    heading("Results", "Benchmarks", lede),
    h("div.toolbar", {}, field("Kind", picker)),
    list,
  ];
}

function report(run, only, titleOf) {
  if (run.kind === "compare" && run.verdict) return comparisonCards(run, titleOf);
  if (run.kind === "ladder" && run.ratings) return ladderCards(run, only, titleOf);
  const results = (run.results ?? []).filter((row) => !only || row.game === only);
  if (!results.length) {
    const why = run.results?.length
      ? `This run did not play ${titleOf(only)}.`
      : `This run is ${run.status}, and has no figures.`;
    return empty("Nothing to show", why);
  }
  const plots = plotRow(
    radar(results, run.kind === "exam" ? "skill" : "points", titleOf),
    skillAgainstLatency(results, titleOf),
  );
  if (run.kind === "exam") return [examCards(run, results, titleOf), plots];
  let whole;
  const episodes = async () => (await (whole ??= get(`/api/benchmarks/${run.run_id}`))).episodes;
  const cards = run.games
    .filter(({ game }) => !only || game === only)
    .map((about) => gameCard(run, about, episodes));
  const overall = !only && overallCard(run, titleOf);
  return [suiteNotice(run), overall ? [overall, plots, cards] : [cards, plots]];
}

async function runPage(id, titleOf) {
  const run = await fetchRun(id);
  const base = `/api/benchmarks/${run.run_id}`;
  const body = h("div.stack");
  const toolbar = h("div.toolbar");
  function show(now) {
    const traces = h("a.button.quiet", { href: link("/traces", { run_id: now.run_id }) }, "Traces");
    fill(
      toolbar,
      h("a.button.quiet", { href: address() }, "All runs"),
      h("span.end"),
      traces,
      download("JSON", `${base}/export.json`),
      download("CSV", `${base}/export.csv`),
    );
    const unfinished =
      now.status !== "complete" &&
      notice(`This run is ${now.status}: its figures cover only what was finished.`);
    const settings = h(
      "pre.padded",
      {},
      JSON.stringify({ params: now.params, environment: now.environment }, null, 2),
    );
    const repeat = h("section.card", {}, disclosure("What it takes to repeat this run", settings));
    fill(
      body,
      unfinished,
      runNotes(now).map((text) => notice(text)),
      report(now, params().game, titleOf),
      repeat,
    );
  }
  show(run);
  if (run.status === "running") {
    const check = async () => {
      const now = await fetchRun(id);
      if (now.status !== "running") show(now);
      return now.status === "running";
    };
    poll(3000, check, () => {});
  }
  return [heading(`Run ${run.run_id}`, kindOf(run), moment(run.created)), toolbar, body];
}

async function pairPage(ids, titleOf) {
  const runs = await Promise.all(ids.map(fetchRun));
  const name = (run, index) =>
    h(
      "a.button.quiet",
      { href: address(run.run_id) },
      runLetter(index),
      `${kindOf(run)} ${run.run_id}, ${moment(run.created)}`,
    );
  const toolbar = h(
    "div.toolbar",
    {},
    runs.map(name),
    h("a.button.quiet.end", { href: address() }, "All runs"),
  );
  return [heading("Results", "Side by side"), toolbar, sideBySide(runs, params().game, titleOf)];
}

export function render({ games }) {
  const { run, vs } = params();
  if (run && vs) return pairPage([run, vs], titles(games));
  return run ? runPage(run, titles(games)) : listPage(titles(games));
}
