// The arena's live cards: one small board for each player or pairing.

import { Board } from "../../lib/board.js";
import { badge } from "../../lib/controls.js";
import { fill, h } from "../../lib/dom.js";
import { duration, figure, known, number, percent, result } from "../../lib/format.js";

const BARS = 4;

function likeliest({ probabilities, action }) {
  const top = Object.entries(probabilities ?? { [action]: null })
    .sort(([, a], [, b]) => b - a)
    .slice(0, BARS);
  return top
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([key, share]) =>
      h(
        key === action ? "li.chosen" : "li",
        { vars: { share: share ?? 0 } },
        h("b", {}, key),
        percent(share),
      ),
    );
}

class Card {
  #name = h("h3");
  #score = h("strong");
  #bars = h("ol.odds");
  #footer = h("footer");
  #shown = null;

  constructor(game, renderer) {
    this.game = game;
    this.board = new Board(game, renderer);
    const header = h("header", {}, this.#name, this.#score);
    this.element = h(
      "article.card.cabinet.live",
      {},
      header,
      this.board.element,
      this.#bars,
      this.#footer,
    );
  }

  show(card, state, ms) {
    const { players, scores, over, last, episode_id: id, step } = card;
    const stamp = [id, step, over, state, ...players].join();
    if (stamp === this.#shown?.stamp) return;
    if (id !== this.#shown?.id) this.board.reset();
    if (id !== this.#shown?.id || step !== this.#shown.step)
      this.board.show(card, { ms, played: last?.action });
    this.#shown = { stamp, id, step };
    fill(this.#name, players.join(" vs "));
    fill(
      this.#score,
      this.game.seats === 1 ? figure(scores[0]) : over && !card.error && result(scores),
    );
    fill(this.#bars, last && likeliest(last));
    const timing = known(last?.ms) ? `, ${duration(last.ms)}` : "";
    fill(
      this.#footer,
      h("span", {}, `Seed ${card.seed}, step ${number(step)}${timing}`),
      this.#state(card, state),
    );
  }

  #state({ error, over, reason, episode_id }, state) {
    if (error) return badge("error, unscored", "bad", error);
    if (over) return h("a", { href: `/replay/${episode_id}` }, `${reason ?? "over"}: replay`);
    return state && badge(state, state === "loading" ? "warm" : "plain");
  }
}

export class Cards {
  #cards = [];

  constructor(game, renderer) {
    this.make = () => new Card(game, renderer);
    this.element = h(game.tick_seconds ? "div.cards.broad" : "div.cards");
  }

  /** `stateOf(card)` is a word for a card that is not moving, such as "loading". */
  show(cards, stateOf, ms = 0) {
    if (cards.length !== this.#cards.length) {
      this.#cards = cards.map((_, index) => this.#cards[index] ?? this.make());
      fill(
        this.element,
        this.#cards.map((each) => each.element),
      );
    }
    cards.forEach((card, index) => this.#cards[index].show(card, stateOf(card), ms));
  }
}
