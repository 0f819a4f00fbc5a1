// What a page says about a game before anyone plays it.

import { badge, disclosure } from "./controls.js";
import { h } from "./dom.js";
import { notice } from "./states.js";

const paragraphs = (game) =>
  (game.manual ?? "").split(/\n\s*\n/).map((text) => text.replace(/\s+/g, " "));

/** Text with its `quoted` parts set as code. */
const withCode = (text) =>
  text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** A function from a game's id to its title. An exam's file keeps its name. */
export const titles = (games) => (id) => games.find((game) => game.id === id)?.title ?? id;

export const summary = (game) => withCode(paragraphs(game)[0]);

export function manual(game) {
  const text = paragraphs(game).map((each) => h("p", {}, withCode(each)));
  return (
    Boolean(game.manual) &&
    h("section.card.prose", {}, disclosure("Rules, and how the oracle judges", text))
  );
}

/** A line for each `{label, badges}` that has any, such as "trained on these games". */
export const caveats = (players) =>
  players
    .filter(({ badges }) => badges.length)
    .map(({ label, badges }) =>
      h("p.caveat", {}, h("b", {}, label), ...badges.map((text) => badge(text, "warm"))),
    );

/** Warnings that apply to this game, control and choice of players. */
export function gameNotes(game, control, models) {
  const noPoints = game.no_points[control];
  return [
    noPoints && notice(`For watching only, with no points: ${noPoints}.`),
    game.oracle_unavailable && notice(`Moves go ungraded: ${game.oracle_unavailable}`),
    models
      .filter((model) => model.text_leaves_machine)
      .map((model) =>
        notice(
          `${model.label} runs elsewhere: the game's text is sent to it${model.paid ? ", and each call is paid" : ""}.`,
        ),
      ),
  ];
}
