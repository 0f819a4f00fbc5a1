// /<game>: players side by side on identical seeds. The server runs the arena; this page watches.

import { get, poll, post } from "../lib/api.js";
import { rendererOf } from "../lib/board.js";
import {
  button,
  clockPicker,
  controlPicker,
  CONTROLS,
  field,
  heading,
  numberInput,
  seedInput,
  select,
} from "../lib/controls.js";
import { fill, h, setVars } from "../lib/dom.js";
import { number, sentence } from "../lib/format.js";
import { gameNotes, summary } from "../lib/game-notes.js";
import { failure, load } from "../lib/states.js";
import { oneOf, params, setParams } from "../lib/url.js";
import { Cards } from "./arena/cards.js";
import { allTime, thisRun } from "./arena/records.js";
import { roster } from "./arena/roster.js";

const PACES = { 600: "Slow", 180: "Normal", 50: "Fast", 0: "Flat out" };
const USUAL = ["random", "greedy", "oracle"];
const ENDINGS = {
  complete: "is complete",
  partial: "ended with games unscored",
  interrupted: "was stopped",
  empty: "had no players",
};
const WATCH_MS = 150;
const IDLE_MS = 2500;
const TABLES_MS = 2000;

/** The opening position of a seed, for the cards to show before an arena starts. */
async function opening(game, { seed, control }) {
  const url = `/api/${game.id}/${game.path}`;
  const seats = game.seats === 1 ? { model: "human" } : { white: "human", black: "human" };
  const snapshot = await post(url, { ...seats, seed, control });
  await post(`${url}/${snapshot.game_id}/close`);
  return { ...snapshot, episode_id: snapshot.game_id };
}

function lineUp(game, labels) {
  if (game.seats === 1 || labels.length === 1) return labels.map((label) => [label]);
  return labels.flatMap((label, index) => labels.slice(index + 1).map((other) => [label, other]));
}

class Arena {
  #progress = h("div.progress", { role: "status" });
  #problem = h("div.stack");
  #outage = h("div.stack");
  #notes = h("div.stack");
  #roster = h("div");
  #thisRun = h("div.stack");
  #allTime = h("div.stack");
  #start = button("Start", () => this.#attempt(() => this.#begin()));
  #stop = button("Stop", () => this.#attempt(() => post(`${this.#url}/stop`)), "button.quiet");
  #tabled = { stamp: null, at: -Infinity };
  #polled = 0;
  #previews = 0;
  live = null;

  constructor(game, models, renderer, live) {
    Object.assign(this, { game, models, cards: new Cards(game, renderer) });
    // A page opened on a running arena takes over its settings.
    const playing = live?.status === "running" ? live : null;
    const { control = "hinted", clock = "wait" } = playing?.params.contests[0] ?? {};
    const given = params();
    const usual = live?.params.players ?? [...USUAL, models.find((each) => each.default)?.id];
    // A link alone never ticks a paid model.
    const wanted = given.players?.split(",") ?? usual;
    this.ticked = new Set(
      models
        .filter((each) => each.available && !each.paid && wanted.includes(each.id))
        .map((each) => each.id),
    );
    this.settings = {
      count: Number(given.count ?? 3),
      seed: Number(given.seed ?? 0),
      control: oneOf("control", CONTROLS, control),
      clock: (game.tick_seconds && given.clock) || clock,
      pace_ms: Number(
        oneOf("pace_ms", Object.keys(PACES), playing?.pace_ms in PACES ? playing.pace_ms : 180),
      ),
    };
    this.#drawRoster();
    this.#change({});
    this.#show(live);
    if (!live?.cards.length) this.#preview();
    poll(
      WATCH_MS,
      () => this.#watch(),
      (error) => fill(this.#outage, failure(error)),
    );
  }

  get #running() {
    return this.live?.status === "running";
  }

  get #url() {
    return `/api/benchmarks/${this.live.run_id}`;
  }

  elements() {
    const { game, settings } = this;
    const paces = Object.entries(PACES)
      .reverse()
      .map(([value, text]) => ({ value, text }));
    const pace = select("pace", paces, String(settings.pace_ms), (value) => {
      setParams({ pace_ms: (settings.pace_ms = Number(value)) });
      if (this.#running) this.#attempt(() => post(`${this.#url}/pace`, { ms: settings.pace_ms }));
    });
    const set = (name) => (value) => (this.#change({ [name]: value }), this.#preview());
    const toolbar = h(
      "div.toolbar.padded",
      {},
      field(
        game.seats === 1 ? "Games each" : "Seeds a pairing",
        numberInput("count", settings.count, { min: 1 }, set("count")),
      ),
      field("First seed", seedInput(settings.seed, set("seed"))),
      controlPicker(settings.control, set("control")),
      clockPicker(game, settings.clock, set("clock")),
      field("Pace", pace),
      h("div.toolbar.end", {}, this.#stop, this.#start),
    );
    const setUp = h("section.card", {}, this.#roster, toolbar, this.#progress);
    return [
      setUp,
      this.#problem,
      this.#outage,
      this.#notes,
      this.cards.element,
      this.#thisRun,
      this.#allTime,
    ];
  }

  #drawRoster() {
    const onChange = (id, on) => {
      this.ticked[on ? "add" : "delete"](id);
      setParams({ players: [...this.ticked].join() });
      this.#change({});
      this.#preview();
    };
    fill(this.#roster, roster(this.models, this.ticked, onChange));
  }

  #change(changes) {
    setParams(changes);
    Object.assign(this.settings, changes);
    const entrants = this.models.filter((each) => this.ticked.has(each.id));
    fill(this.#notes, gameNotes(this.game, this.settings.control, entrants));
    this.#start.disabled = this.#running || !this.ticked.size;
    if (changes.control || changes.clock)
      load(this.#allTime, () => allTime(this.game, this.settings));
  }

  #preview() {
    const mine = ++this.#previews;
    if (this.#running) return;
    this.#attempt(async () => {
      const board = await opening(this.game, this.settings);
      if (this.#running || mine !== this.#previews) return;
      const cards = lineUp(this.game, [...this.ticked]).map((players) => ({ ...board, players }));
      this.cards.show(cards, () => "ready");
    });
  }

  async #attempt(action) {
    fill(this.#problem);
    await action().catch((error) => fill(this.#problem, failure(error)));
  }

  async #begin() {
    const paired = this.game.seats === 2 && this.ticked.size > 1;
    const entry = {
      games: [this.game.id],
      players: [...this.ticked],
      format: paired ? "round-robin" : "average",
    };
    this.#start.disabled = true;
    try {
      await post("/api/benchmarks", { ...entry, ...this.settings, arena: true });
    } finally {
      this.#show(await get(`/api/${this.game.id}/arena`));
    }
  }

  async #watch() {
    if (!this.#running && performance.now() - this.#polled < IDLE_MS) return;
    const wasLoading = String(this.live?.loading ?? "");
    const live = await get(`/api/${this.game.id}/arena`);
    fill(this.#outage);
    this.#show(live);
    if (String(live?.loading ?? "") === wasLoading) return;
    this.models = await get(`/api/${this.game.id}/models`);
    this.#drawRoster();
  }

  #show(live) {
    const moving =
      this.#running || live?.status === "running" || live?.run_id !== this.live?.run_id;
    this.#polled = performance.now();
    this.live = live;
    this.#start.disabled = this.#running || !this.ticked.size;
    this.#stop.disabled = !this.#running;
    this.#progress.hidden = !live;
    this.#showTables();
    if (!live || !moving) return;
    this.#showProgress(live);
    const isLoading = (card) => card.players.some((label) => live.loading.includes(label));
    const stateOf = (card) =>
      !this.#running ? "stopped, unscored" : isLoading(card) ? "loading" : null;
    const ms = this.#running ? Math.max(live.pace_ms, WATCH_MS) : 0;
    if (live.cards.length) this.cards.show(live.cards, stateOf, ms);
  }

  #showProgress({ status, stage, done, total, loading, error }) {
    const doing = loading.length ? `Loading ${loading.join(", ")}` : sentence(stage ?? status);
    const text = this.#running
      ? `${doing}${total ? `: ${number(done)} of ${number(total)}` : ""}. It goes on if you close this tab.`
      : `The last arena ${ENDINGS[status] ?? status}${error ? `: ${error}` : "."}`;
    if (text !== this.#progress.textContent) fill(this.#progress, text);
    setVars(this.#progress, { share: this.#running && total ? done / total : 0 });
  }

  #showTables() {
    const { live } = this;
    const stamp = [live?.run_id, live?.status, live?.stage, live?.done].join();
    const reading = [this.#thisRun, this.#allTime].some((part) =>
      part.querySelector("[open], :focus-visible"),
    );
    const tooSoon = this.#running && (reading || performance.now() - this.#tabled.at < TABLES_MS);
    if (stamp === this.#tabled.stamp || tooSoon) return;
    this.#tabled = { stamp, at: performance.now() };
    if (live) load(this.#thisRun, () => thisRun(live.run_id));
    load(this.#allTime, () => allTime(this.game, this.settings));
  }
}

export async function render({ game }) {
  const requests = [get(`/api/${game.id}/models`), rendererOf(game), get(`/api/${game.id}/arena`)];
  const arena = new Arena(game, ...(await Promise.all(requests)));
  return [heading("Arena", game.title, summary(game)), arena.elements()];
}
