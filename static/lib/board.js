// A game's picture: its renderer if it has one, else its text. docs/pages.md has the contract.

import { fill, h } from "./dom.js";

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** The game's renderer module, or an empty one. */
export const rendererOf = async (game) => (game.renderer ? import(game.renderer) : {});

export class Board {
  #draw;
  #state = null;
  #before = null;

  constructor(game, renderer, play = () => {}) {
    this.element = h("div.board", { "data-game": game.id });
    if (!renderer.mount) return;
    this.element.setAttribute("role", "img");
    this.element.setAttribute("aria-label", `The ${game.title} board`);
    this.#draw = renderer.mount(this.element, play);
  }

  /** Draws a snapshot, frame or live card. The same `state` object again changes only the marks. */
  show({ state, text }, { ms = 0, ...view } = {}) {
    this.element.classList.toggle("playable", Boolean(view.playable));
    if (!this.#draw) {
      // A finished game has no text, so the last one stays.
      fill(this.element, h("pre", {}, text ?? (this.element.textContent || "The game is over.")));
      return;
    }
    const changed = state !== this.#state;
    if (changed) [this.#before, this.#state] = [this.#state, state];
    const defaults = { options: [], chosen: null, played: null, playable: false, side: 0 };
    const motion = { before: this.#before, changed, ms: stillness.matches ? 0 : ms };
    this.#draw({ ...defaults, ...view, ...motion, state });
  }

  /** Forgets the last position, so that the next one does not move out of it. */
  reset() {
    this.#state = null;
  }
}

/** Lists a game's moves, if its renderer can, with the last in view. */
export function showLog(list, renderer, state) {
  fill(
    list,
    (renderer.log?.(state) ?? []).map((entry) => h("li", {}, entry)),
  );
  list.scrollTop = list.scrollHeight;
}
