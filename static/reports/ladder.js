// Ratings, overall and by game, with the match records behind them.

import { get } from "../lib/api.js";
import { button, card } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { figure, number, percent } from "../lib/format.js";
import { load } from "../lib/states.js";
import {
  estimate,
  matrix,
  measure,
  notes,
  paged,
  player,
  rank,
  rankingNotes,
  record,
  table,
  whole,
} from "../lib/table.js";
import { conditionBadges, replayLink } from "./benchmark.js";

const MEETINGS_SHOWN = 10;

function ratings(rows) {
  const ends = rows.flatMap((row) => [row.elo, ...(row.elo_ci ?? [])]).filter(Number.isFinite);
  // A rating has no zero, so bars start a little below the lowest.
  const base = Math.min(...ends) - 50;
  const columns = [
    rank(rows),
    player(),
    estimate("elo", rows, { format: whole, base }),
    record(),
    measure("seeds"),
    measure("coverage", percent),
    measure("stability", (value) => number(value, 2)),
  ];
  return [table(columns, rows), notes(rankingNotes(rows))];
}

async function meetings({ game, control }, rated, pair) {
  const [a, b] = [pair.player, pair.opponent].map(
    (name) => rated.find((row) => row.player === name).fingerprint,
  );
  const rows = await get(`/api/${game}/meetings`, { control, a, b });
  const side = (name, index) => ({
    title: h("span.label", {}, name),
    cell: (row) => replayLink(row.episodes[index] ?? row.episodes[0], figure(row.scores[index])),
  });
  const together = ({ episodes }) =>
    episodes.length > 1
      ? h("a", { href: `/replay/${episodes[0]}?vs=${episodes[1]}` }, "side by side")
      : null;
  const columns = [
    { ...measure("seed", String), left: true },
    ...[pair.player, pair.opponent].map(side),
    { title: "Replay", cell: together },
  ];
  return paged(rows, MEETINGS_SHOWN, (some) => table(columns, some));
}

function gameCard(ladder, conditions, title) {
  const ofGame = (rows) => rows.filter((row) => row.game === conditions.game);
  const [rows, pairs] = [ofGame(ladder.ratings), ofGame(ladder.matches)];
  if (!rows.length) return null;
  const games = h("div.stack");
  const opener = (text, pair) =>
    button(text, () => load(games, () => meetings(conditions, rows, pair)), "button.link");
  const apart = notes([
    conditions.no_overall && `Left out of the overall rating: ${conditions.no_overall}.`,
  ]);
  const hint = h("p.quiet-text", {}, "Match records, read across. Pick one to see its games.");
  return card(
    title,
    conditionBadges(conditions),
    ratings(rows),
    apart,
    pairs.length > 0 && [hint, matrix(rows, pairs, opener), games],
  );
}

/** `only` is a game's id, or nothing for every game. */
export function ladderCards(ladder, only, titleOf) {
  const cards = ladder.games
    .filter(({ game }) => !only || game === only)
    .map((conditions) => gameCard(ladder, conditions, titleOf(conditions.game)))
    .filter(Boolean);
  return cards.length > 1
    ? [
        card(
          "Overall",
          `The mean over ${ladder.overall_games.map(titleOf).join(", ")}`,
          ratings(ladder.overall),
        ),
        ...cards,
      ]
    : cards;
}
