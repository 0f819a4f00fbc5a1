// The arena's three tables: this run, all time, and the top ten.

import { get, link } from "../../lib/api.js";
import { card } from "../../lib/controls.js";
import { h } from "../../lib/dom.js";
import { figure } from "../../lib/format.js";
import { explained } from "../../lib/measures.js";
import { empty } from "../../lib/states.js";
import { measure, notes, player, rank, rankingNotes, record, table } from "../../lib/table.js";
import { conditionBadges, gameCard, meanColumn, replayLink } from "../../reports/benchmark.js";

export async function thisRun(runId) {
  const url = `/api/benchmarks/${runId}`;
  const run = await get(url, { episodes: 0 });
  const title = [
    "This run ",
    h("a.quiet-text", { href: link("/benchmarks", { run: runId }) }, "full report"),
  ];
  if (run.status === "running" && !run.results.some((row) => row.n || row.errors)) {
    return card(title, null, h("p.quiet-text", {}, "Scores appear here as games end."));
  }
  return gameCard(run, run.games[0], async () => (await get(url)).episodes, title);
}

export async function allTime(game, { control, clock }) {
  const board = await get(`/api/${game.id}/results`, { control, clock });
  const { results, top } = board;
  const aside = conditionBadges(board);
  if (!results.length)
    return card(
      "All time",
      aside,
      empty(
        "No scores yet",
        "Finished games land here. A seed played twice counts once, and a person's games stay off.",
      ),
    );
  const leaders = [
    rank(results),
    player(),
    measure("n"),
    meanColumn(game.seats, results),
    game.seats === 1 ? measure("best") : record(),
  ];
  const best = [
    { title: "#", cell: (row) => String(top.indexOf(row) + 1), left: true },
    player(),
    measure("seed", String),
    { title: explained("score"), cell: (row) => replayLink(row.episode, figure(row.score)) },
  ];
  const caveat = board.no_points && `For watching only: ${board.no_points}.`;
  return h(
    "div.records",
    {},
    card("All time", aside, table(leaders, results), notes([...rankingNotes(results), caveat])),
    top.length > 0 && card("Top ten", null, table(best, top)),
  );
}
