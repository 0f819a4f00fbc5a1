// The figures above a board and the verdict below it, alike for live games and replays.

import { download } from "./controls.js";
import { h } from "./dom.js";
import { figure, number, result, sentence } from "./format.js";
import { failure } from "./states.js";

export function factsOf(game, renderer, { state, scores, step }) {
  const score = game.seats === 1 ? [["Score", figure(scores[0])]] : [];
  return [...score, ...(renderer.facts?.(state) ?? []), ["Steps", number(step)]];
}

export function verdict({ error, scores, reason, censored }, action) {
  if (error) return failure({ message: `Unscored. ${error}` });
  const why = sentence(reason ?? "game over") + (censored ? " (censored)" : "");
  return h("div.verdict", {}, h("strong", {}, result(scores)), h("span", {}, why), action);
}

/** The download of a game's own notation, such as PGN, from the game or episode at `url`. */
export function recordLink(game, url) {
  const format = game.record_format?.replace(".", "").toUpperCase();
  return format && download(`Download ${format}`, `${url}/record`);
}
