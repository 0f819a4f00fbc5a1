// One episode of a replay: its board, its decision at each step, and where it blundered.

import { get } from "../../lib/api.js";
import { Board, showLog } from "../../lib/board.js";
import { card, stats } from "../../lib/controls.js";
import { DecisionPanel, moveTitle, namer, playerName } from "../../lib/decision.js";
import { fill, h } from "../../lib/dom.js";
import { factsOf, recordLink, verdict } from "../../lib/scoreline.js";

const CHUNK = 200;

export class Reel {
  #chunks = new Map();
  #decision = new DecisionPanel();
  #stats = h("div");
  #ending = h("div");
  #log = h("ol.log", { tabindex: 0, "aria-label": "Moves" });
  #step = null;

  constructor(game, renderer, episode) {
    Object.assign(this, { game, renderer, episode, board: new Board(game, renderer) });
    this.url = `/api/episodes/${episode.id}`;
    this.name = episode.players.map(playerName).join(" vs ");
    const header = h("header", {}, h("span.status", {}, this.name), this.#stats);
    this.cabinet = h("section.card.cabinet", {}, header, this.board.element, this.#ending);
    const log = renderer.log && card("Moves", recordLink(game, this.url), this.#log);
    this.details = h("div.stack", {}, this.#decision.element, log);
  }

  grades() {
    return get(`${this.url}/grades`);
  }

  async #frame(step) {
    const start = step - (step % CHUNK);
    if (!this.#chunks.has(start)) {
      const request = get(`${this.url}/frames`, { start, count: CHUNK });
      request.catch(() => this.#chunks.delete(start));
      this.#chunks.set(start, request);
    }
    return (await this.#chunks.get(start)).frames[step - start];
  }

  /** Shows the position after `wanted` actions, or the last, with the decision made from it. */
  async show(wanted, ms) {
    const { game, renderer, episode } = this;
    const step = Math.min(wanted, episode.steps);
    if (step === this.#step) return;
    const over = step === episode.steps;
    // The last frame keeps the last decision, or shows the call that failed.
    const decided = over && !episode.error ? step - 1 : step;
    const [frame, move] = await Promise.all([
      this.#frame(step),
      decided >= 0 && get(`${this.url}/moves/${decided}`),
    ]);
    const movedFrom = move ? await this.#frame(decided) : frame;
    this.#step = step;
    const marks = over ? {} : { options: move.question.options, chosen: move.action };
    this.board.show(frame, { ...marks, played: episode.actions[step - 1], ms });
    fill(this.#stats, stats(factsOf(game, renderer, frame)));
    fill(this.#ending, over && verdict(episode));
    showLog(this.#log, renderer, frame.state);
    const name = namer(renderer, movedFrom.state);
    if (move) this.#decision.show(moveTitle(move, name), move, name);
  }
}
