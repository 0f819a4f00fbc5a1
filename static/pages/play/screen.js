// What the play page shows of a Table: the board, the last decision, and a person's options.

import { get } from "../../lib/api.js";
import { Board, showLog } from "../../lib/board.js";
import { button, card, stats } from "../../lib/controls.js";
import {
  allEqual,
  DecisionPanel,
  inReadingOrder,
  moveTitle,
  namer,
  playerName,
} from "../../lib/decision.js";
import { fill, h, sleep } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { explained } from "../../lib/measures.js";
import { factsOf, recordLink, verdict } from "../../lib/scoreline.js";
import { failure } from "../../lib/states.js";
import { HUMAN } from "./table.js";

const RECENT = 60;
const SLOW_MS = 350;

export class Screen {
  /** The second is for a person's own moves, which a rival's reply would otherwise replace. */
  #panels = [new DecisionPanel(), new DecisionPanel()];
  #status = h("span.status");
  #stats = h("div");
  #ending = h("div", { role: "status" });
  #choices = h("div.choices");
  #hand = h("pre");
  #recent = h("div.recent", { role: "img", "aria-label": "The oracle's value of recent choices" });
  #skill = h("span");
  #log = h("ol.log", { tabindex: 0, "aria-label": "Moves" });
  #record = h("span");
  #view = {};
  #answered = new Set();

  /** `controls` has the `transport` element, `onTransport(table)`, and `play(key)`. */
  constructor(game, renderer, controls) {
    Object.assign(this, { game, renderer, play: controls.play, transport: controls.onTransport });
    this.board = new Board(game, renderer, controls.play);
    this.board.element.tabIndex = 0;
    const help = renderer.help && h("p.quiet-text", {}, renderer.help);
    this.yours = card("Your move", null, help, game.hidden_hands && this.#hand, this.#choices);
    const header = h("header", {}, this.#status, this.#stats);
    const grades = card("Recent choices", this.#skill, this.#recent);
    grades.hidden = Boolean(game.oracle_unavailable);
    this.element = h(
      game.tick_seconds ? "div.stage.broad" : "div.stage",
      {},
      h("section.card.cabinet", {}, header, this.board.element, this.#ending, controls.transport),
      h(
        "div.stack",
        {},
        this.yours,
        this.#panels.map((panel) => panel.element),
        grades,
        renderer.log && card("Moves", this.#record, this.#log),
      ),
    );
  }

  async opened(table) {
    this.board.reset();
    this.yours.hidden = !table.seated;
    for (const panel of this.#panels) panel.clear();
    fill(this.#recent);
    fill(this.#record, recordLink(this.game, table.url));
    this.moved(table, null, 0);
    if (table.seated) return;
    const title = [h("small", {}, "Step 1"), `${table.player} to choose`];
    this.#panels[0].show(title, { question: await table.candidates() }, this.#name(table));
  }

  /** Says that a slow player is thinking, or still loading, until `request` settles. */
  async thinking(table, request) {
    let waiting = true;
    const done = () => (waiting = false);
    request.then(done, done);
    await sleep(SLOW_MS);
    while (waiting && table === this.table) {
      const loading = !this.#answered.has(table.player) && (await this.#isLoading(table.player));
      if (waiting) this.#say(`${table.player} is ${loading ? "loading" : "thinking"}`, true);
      await sleep(3 * SLOW_MS);
    }
  }

  decided(table, move) {
    const name = this.#name(table);
    if (move.answer) this.#answered.add(move.player);
    // Coasting would otherwise wipe the last real decision off the panel at once.
    const coasting = move.forced && this.game.tick_seconds;
    if (!coasting && !move.hidden) {
      this.#panels[Number(move.player === HUMAN)].show(moveTitle(move, name), move, name);
    }
    if (!this.game.tick_seconds && move.player !== HUMAN) {
      const options = move.question?.options ?? [];
      this.board.show(table.snapshot, { ...this.#view, options, chosen: move.action });
    }
    if (!move.grade) return;
    const { blunder, loss } = move.grade;
    const tone = blunder ? "bad" : loss ? "warm" : allEqual(move) ? "plain" : "good";
    this.#recent.append(h(`i.${tone}`, { vars: { share: move.grade.value } }));
    if (this.#recent.childElementCount > RECENT) this.#recent.firstChild.remove();
  }

  moved(table, move, ms) {
    const { snapshot, personToMove } = table;
    const { state, players, keys, over, skill } = snapshot;
    this.table = table;
    this.#view = { side: Math.max(players.indexOf(HUMAN), 0), played: move?.action };
    const options = (keys ?? []).map((key) => ({ key }));
    this.board.show(snapshot, { ...this.#view, options, playable: personToMove, ms });
    fill(this.#stats, stats(factsOf(this.game, this.renderer, snapshot)));
    const skills = players.map((player, seat) => [
      ` ${playerName(player)} `,
      h("b", {}, number(skill[seat])),
    ]);
    fill(this.#skill, explained("skill"), " so far:", skills);
    showLog(this.#log, this.renderer, state);
    const seat = this.game.seats > 1 ? ` (${this.game.seat_names[snapshot.seat]})` : "";
    this.#say(over ? players.map(playerName).join(" vs ") : playerName(table.player) + seat);
    const replay =
      snapshot.saved && h("a.button", { href: `/replay/${snapshot.game_id}` }, "Replay");
    fill(this.#ending, over && verdict(snapshot, replay));
    if (table.seated) this.#offer(table).catch((error) => this.failed(error));
  }

  focus() {
    this.board.element.focus({ preventScroll: true });
  }

  failed(error) {
    fill(this.#ending, failure(error));
  }

  async #isLoading(player) {
    const models = await get(`/api/${this.game.id}/models`).catch(() => []);
    return models.some((model) => model.id === player && model.loading);
  }

  #name(table) {
    return namer(this.renderer, table.snapshot.state);
  }

  #say(text, busy = false) {
    fill(this.#status, text).classList.toggle("busy", busy);
  }

  async #offer(table) {
    const { snapshot } = table;
    this.#choices.classList.toggle("waiting", !table.personToMove);
    if (snapshot.over) fill(this.#choices);
    if (!table.personToMove) return;
    const question = await table.candidates();
    if (snapshot !== this.table.snapshot) return;
    const name = this.#name(table);
    const focused = this.#choices.contains(document.activeElement) && document.activeElement.value;
    const buttons = inReadingOrder(question.options).map(({ key, text }) => {
      const content = [h("span.key", {}, name(key)), h("span.hint", {}, text)];
      return Object.assign(
        button(content, () => this.play(key), "button.quiet"),
        { value: key },
      );
    });
    fill(this.#choices, buttons);
    fill(this.#hand, question.state);
    if (focused) (buttons.find((each) => each.value === focused) ?? buttons[0])?.focus();
  }
}
