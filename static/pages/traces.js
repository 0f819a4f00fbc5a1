// /traces: every model decision, newest first, filtered and kept up to date.

import { get, poll } from "../lib/api.js";
import {
  badge,
  button,
  card,
  checkbox,
  disclosure,
  field,
  heading,
  select,
} from "../lib/controls.js";
import { gradeBadge, optionList, request } from "../lib/decision.js";
import { fill, h } from "../lib/dom.js";
import { count, duration, known, moment, number, percent } from "../lib/format.js";
import { titles } from "../lib/game-notes.js";
import { explained } from "../lib/measures.js";
import { empty, failure, load } from "../lib/states.js";
import { params, setParams } from "../lib/url.js";

const FILTERS = ["game", "model", "game_id", "run_id", "q", "errors", "blunders"];
const PAGE = 50;
const MOST_ROWS = 500;
const LIVE_MS = 1500;
const TYPING_MS = 250;

const filters = () => Object.fromEntries(FILTERS.map((name) => [name, params()[name]]));
const fetchTraces = (range) => get("/api/traces", { ...filters(), limit: PAGE, ...range });

function exchange(trace) {
  const { question, answer, error, action } = trace;
  const options = question.options.map((option) => ({
    ...option,
    probability: answer?.probabilities?.[option.key],
  }));
  const reply = h(
    "dl.request",
    {},
    h("dt", {}, "Reply"),
    h("dd", {}, h("pre", {}, error ?? JSON.stringify(answer, null, 2))),
  );
  const where = `Game ${trace.game_id}, seed ${trace.seed}, ${trace.control}`;
  const replay = trace.replay && h("a.button", { href: trace.replay }, "Open this moment");
  return [
    h(
      "div.columns",
      {},
      request(question),
      h("div", {}, answer && optionList(options, { action }), reply),
    ),
    h("div.toolbar.padded", {}, replay, h("span.quiet-text", {}, where)),
  ];
}

function outcome({ error, answer, loss, blunder }) {
  if (error) return badge("error", "bad");
  if (answer.invalid) return badge("invalid reply", "bad");
  return known(loss) && gradeBadge({ loss, blunder });
}

function row(trace, titleOf) {
  const { answer, action } = trace;
  const cells = [
    moment(trace.created, "medium"),
    h("b", {}, trace.model),
    `${titleOf(trace.game)}, step ${number(trace.step + 1)}`,
    h("b", {}, action),
    percent(answer?.probabilities?.[action]),
    answer?.cached ? "cached" : duration(answer?.ms),
    outcome(trace),
  ];
  const element = disclosure(
    cells.map((cell) => h("span", {}, cell)),
    async () => exchange(trace),
  );
  element.classList.add("trace");
  element.dataset.id = trace.id;
  return element;
}

function search(name, placeholder, onChange) {
  let timer;
  function oninput({ target }) {
    clearTimeout(timer);
    timer = setTimeout(() => onChange({ [name]: target.value.trim() }), TYPING_MS);
  }
  return h("input", { type: "search", name, placeholder, value: params()[name], oninput });
}

function toolbar(games, models, change) {
  const now = params();
  const named = (name, all, choices) =>
    select(name, [{ value: "", text: all }, ...choices], now[name] ?? "", (value) =>
      change({ [name]: value }),
    );
  const only = (name) =>
    checkbox(name, `Only ${name}`, Boolean(now[name]), (on) => change({ [name]: on ? 1 : null }));
  const text = field("Text", search("q", "In the request, reply or error", change));
  text.classList.add("wide");
  const run =
    now.run_id &&
    button(`Run ${now.run_id} ×`, () => (change({ run_id: null }), run.remove()), "button.quiet");
  return h(
    "div.toolbar",
    {},
    field("Game", named("game", "All games", games)),
    field("Model", named("model", "All models", [...new Set([...models, now.model ?? []].flat())])),
    field("Game id", search("game_id", "Any part of it", change)),
    text,
    only("errors"),
    only("blunders"),
    run,
  );
}

export async function render({ games }) {
  const titleOf = titles(games);
  const summary = await get("/api/traces/summary");
  const [list, problem, kept] = [h("div.traces"), h("div"), h("span")];
  const older = button("Older", () => extend().catch(report), "button.quiet");
  const report = (error) => fill(problem, failure(error));
  const ids = () => [...list.querySelectorAll(".trace")].map((each) => each.dataset.id);
  const rows = (traces) => traces.map((trace) => row(trace, titleOf));
  let live = true;
  let searches = 0;

  function nothing() {
    if (Object.values(filters()).some(Boolean))
      return empty(
        "No trace matches",
        "Loosen a filter. New matches appear here as they are made.",
      );
    return empty(
      "No traces yet",
      "Each decision of a model leaves one; baselines leave none. Watch a model play, or run:",
      "./benchmark --game flappy --players nli --games 1",
    );
  }

  function refresh() {
    const mine = ++searches;
    load(list, async () => {
      const traces = await fetchTraces();
      if (mine === searches) older.hidden = traces.length < PAGE;
      return traces.length ? rows(traces) : nothing();
    });
  }

  async function extend() {
    const mine = searches;
    older.disabled = true;
    const traces = await fetchTraces({ before: ids().at(-1) }).finally(
      () => (older.disabled = false),
    );
    if (mine !== searches) return;
    list.append(...rows(traces));
    older.hidden = traces.length < PAGE;
  }

  async function catchUp() {
    // Rows must not move under someone who is reading one.
    const reading = () => list.querySelector("[open]") || list.hasAttribute("aria-busy");
    if (!live || reading()) return;
    const [mine, shown] = [searches, ids()];
    const traces = await fetchTraces({ after: shown[0] });
    fill(problem);
    if (!traces.length || mine !== searches || reading()) return;
    // A full page may not reach back to what is shown, and the list must have no gap.
    if (traces.length === PAGE || !shown.length) fill(list);
    list.prepend(...rows(traces));
    const surplus = [...list.children].slice(Math.max(MOST_ROWS, shown.length));
    for (const each of surplus) each.remove();
    older.hidden &&= traces.length < PAGE && !surplus.length;
    showCount(await get("/api/traces/summary"));
  }

  const showCount = (now) => fill(kept, count(now.count, "trace"), " kept");
  showCount(summary);
  older.hidden = true;
  refresh();
  poll(LIVE_MS, catchUp, report);

  const gameIds = [...new Set([...games.map((game) => game.id), ...summary.games])];
  const controls = toolbar(
    gameIds.map((id) => ({ value: id, text: titleOf(id) })),
    summary.models,
    (changes) => (setParams(changes), refresh()),
  );
  const head = h(
    "div.titles.trace-titles",
    {},
    [
      "When",
      "Model",
      "Game",
      "Played",
      explained("probability"),
      explained("ms"),
      explained("grade"),
    ].map((each) => h("span", {}, each)),
  );
  const lede = `Every model decision, from the pages and the command line. The newest ${number(summary.retention)} are kept; dropping older ones never deletes a result.`;
  const aside = [kept, checkbox("live", "Live", live, (on) => (live = on))];
  return [
    heading("Decisions", "Traces", lede),
    controls,
    card("Newest first", aside, problem, head, list),
    h("div", {}, older),
  ];
}
