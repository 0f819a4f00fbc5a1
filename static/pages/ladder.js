// /ladder: ratings from every game saved so far.

import { get } from "../lib/api.js";
import { controlPicker, CONTROLS, heading } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { titles } from "../lib/game-notes.js";
import { empty, load } from "../lib/states.js";
import { oneOf, params, setParams } from "../lib/url.js";
import { ladderCards } from "../reports/ladder.js";

const control = () => oneOf("control", CONTROLS, "hinted");

export function render({ games }) {
  const body = h("div.stack");
  const refresh = () =>
    load(body, async () => {
      const { game } = params();
      const cards = ladderCards(
        await get("/api/ladder", { control: control() }),
        game,
        titles(games),
      );
      const command = `./arcade ladder --game ${game ?? "all"} --players baselines --control ${control()}`;
      return cards.length
        ? cards
        : empty(
            "Nobody is rated yet",
            "Two players need to have met on the same seeds. Start an arena, or run:",
            command,
          );
    });
  refresh();
  const picker = controlPicker(control(), (value) => (setParams({ control: value }), refresh()));
  const lede =
    "Ratings from every saved game. Two players meet whenever they have played the same seed, or each other.";
  return [heading("Ratings", "Ladder", lede), h("div.toolbar", {}, picker), body];
}
