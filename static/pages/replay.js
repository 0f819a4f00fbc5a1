// /replay/<episode>: scrub through a saved game; with ?vs= beside another on the same seed.

import { get, link } from "../lib/api.js";
import { rendererOf } from "../lib/board.js";
import { button, card, field, heading, select, speedPicker } from "../lib/controls.js";
import { playerName } from "../lib/decision.js";
import { fill, h, sleep } from "../lib/dom.js";
import { number, result } from "../lib/format.js";
import { caveats } from "../lib/game-notes.js";
import { failure, loaded } from "../lib/states.js";
import { params, setParams } from "../lib/url.js";
import { Reel } from "./replay/reel.js";
import { lossStrip, slider } from "./replay/scrubber.js";

const BEAT_MS = 600;
const URL_MS = 400;

class Projector {
  speed = 1;
  blunders = [];
  #playing = false;
  #showing = null;
  #urlTimer;
  #counter = h("output");
  #problem = h("div");
  #toggle = button("Play", () => this.#play(!this.#playing));

  constructor(game, reels) {
    Object.assign(this, { game, reels, step: 0 });
    this.last = Math.max(...reels.map((reel) => reel.episode.steps));
    this.slider = slider(this.last, (step) => this.jump(step));
  }

  /** Moves there by hand, which pauses. */
  jump(step, ms = 0) {
    this.#play(false);
    return this.#seek(step, ms);
  }

  #seek(step, ms) {
    this.slider.value = this.step = Math.min(Math.max(step, 0), this.last);
    fill(this.#counter, `${number(this.step)} / ${number(this.last)}`);
    // Browsers limit how often a page may change its address.
    clearTimeout(this.#urlTimer);
    this.#urlTimer = setTimeout(() => setParams({ step: this.step }), URL_MS);
    return (this.#showing ??= this.#catchUp(ms).finally(() => (this.#showing = null)));
  }

  /** One request at a time: a fast scrub skips to wherever the slider is by then. */
  async #catchUp(ms) {
    try {
      for (let shown; shown !== this.step;) {
        shown = this.step;
        await Promise.all(this.reels.map((reel) => reel.show(shown, ms)));
      }
      fill(this.#problem);
    } catch (error) {
      this.#play(false);
      fill(this.#problem, failure(error));
    }
  }

  async #play(on) {
    const mine = (this.#playing = on && {});
    this.#toggle.textContent = on ? "Pause" : "Play";
    if (on && this.step === this.last) await this.#seek(0, 0);
    while (on && this.#playing === mine) {
      if (this.step === this.last) return this.#play(false);
      const beat = (this.game.tick_seconds * 1000 || BEAT_MS) / this.speed;
      await Promise.all([this.#seek(this.step + 1, beat), sleep(beat)]);
    }
  }

  element() {
    const toBlunder = (text, title, find) => {
      const onclick = () => this.jump(find() ?? this.step);
      return h(
        "button.quiet",
        { type: "button", "aria-label": title, disabled: true, onclick },
        text,
      );
    };
    const seekers = [
      toBlunder("‹", "Previous blunder", () => this.blunders.findLast((step) => step < this.step)),
      toBlunder("›", "Next blunder", () => this.blunders.find((step) => step > this.step)),
    ];
    const strips = this.reels.map((reel) =>
      loaded(async () => {
        const grades = await reel.grades();
        this.blunders = [...this.blunders, ...grades.blunders].sort((a, b) => a - b);
        for (const each of seekers) each.disabled = !this.blunders.length;
        return lossStrip(reel.name, grades, this.last || 1, (step) => this.jump(step));
      }),
    );
    const transport = h(
      "footer.transport",
      {},
      this.#toggle,
      button("Back", () => this.jump(this.step - 1), "button.quiet"),
      button("Step", () => this.jump(this.step + 1, 200), "button.quiet"),
      speedPicker((speed) => (this.speed = speed)),
    );
    const blunders = ["Blunders", seekers];
    return card(
      ["Step ", this.#counter],
      blunders,
      this.#problem,
      h("div.scrubber", {}, strips, this.slider),
      transport,
    );
  }
}

function toolbar(game, episode, other) {
  const describe = ({ id, players, scores }) => ({
    value: id,
    text: `${players.map(playerName).join(" vs ")}: ${result(scores)}`,
  });
  const others = new Map(
    [...episode.same_seed, ...(other ? [other] : [])].map((each) => [each.id, describe(each)]),
  );
  const choices = [
    { value: "", text: others.size ? "Nobody" : "Nobody else has played it" },
    ...others.values(),
  ];
  const picker = select("vs", choices, other?.id ?? "", (vs) =>
    location.assign(link(location.pathname, { ...params(), vs })),
  );
  const seat = game.seats === 1 ? "model" : "white";
  const again = link(`/${game.id}/play`, {
    [seat]: "human",
    seed: episode.seed,
    control: episode.control,
  });
  const links = [
    ["Play this seed yourself", again],
    episode.model_calls > 0 && ["Traces", link("/traces", { game_id: episode.id })],
    episode.run_id && ["Its run", link("/benchmarks", { run: episode.run_id })],
  ].filter(Boolean);
  return h(
    "div.toolbar",
    {},
    field("Beside it, on this seed", picker),
    links.map(([text, href]) => h("a.button.quiet", { href }, text)),
  );
}

export async function render({ games, id }) {
  const ids = [id, params().vs].filter(Boolean);
  const episodes = await Promise.all(
    ids.map((each) => get(`/api/episodes/${encodeURIComponent(each)}`)),
  );
  const [episode, other] = episodes;
  const game = games.find((each) => each.id === episode.game);
  if (!game)
    throw new Error(`This episode is of ${episode.game}, which this server does not have.`);
  if (other && other.game !== game.id)
    throw new Error("These two episodes are of different games.");
  const renderer = await rendererOf(game);
  const reels = episodes.map((each) => new Reel(game, renderer, each));
  const projector = new Projector(game, reels);
  const controls = projector.element();
  await projector.jump(Math.trunc(params().step) || 0);
  setParams({ game: game.id });
  const [cabinets, details] = ["cabinet", "details"].map((part) => reels.map((reel) => reel[part]));
  const stage = other
    ? [h("div.pair", {}, cabinets), controls, h("div.stage", {}, details)]
    : h("div.stage", {}, cabinets, h("div.stack", {}, controls, details));
  const clock = episode.clock !== "wait" && `clock ${episode.clock}`;
  const about = ["Replay", `seed ${episode.seed}`, episode.control, clock].filter(Boolean);
  const seats = episodes.flatMap(({ players, badges }) =>
    players.map((label, seat) => ({ label, badges: badges[seat] })),
  );
  const title = heading(about.join(" · "), game.title, toolbar(game, episode, other));
  return [title, caveats(seats), stage];
}
