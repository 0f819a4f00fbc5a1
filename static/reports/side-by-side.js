// Two runs' figures next to each other. It subtracts nothing: that is `arcade compare`'s job.

import { badge, card } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { duration } from "../lib/format.js";
import { empty, notice } from "../lib/states.js";
import { estimate, measure, player, table, whole } from "../lib/table.js";
import { scoreColumn } from "./benchmark.js";

const CONDITIONS = ["version", "control", "clock", "max_steps", "seeds"];
const LETTERS = ["A", "B"];

export const runLetter = (index) =>
  h(index ? "span.letter.second" : "span.letter", {}, LETTERS[index]);

function differing(runs, game) {
  const [a, b] = runs.map((run) => ({
    seed: run.params.contests?.find((each) => each.game === game)?.seeds[0],
    ...run.params,
    ...run.games?.find((each) => each.game === game),
  }));
  return [...CONDITIONS, "seed"].filter(
    (key) => a[key] !== undefined && b[key] !== undefined && a[key] !== b[key],
  );
}

function gameCard(runs, rows, title) {
  const inBoth = new Set(rows.map((row) => row.side)).size === 2;
  const unequal = inBoth ? differing(runs, rows[0].game) : [];
  const columns = [
    player(),
    { title: "Run", cell: (row) => runLetter(row.side), left: true },
    measure("size", whole),
    estimate("mean", rows),
    scoreColumn("points", rows, (row) => row.no_points),
    scoreColumn("skill", rows),
    estimate("elo", rows, { format: whole }),
    measure("ms_p50", duration),
  ];
  return card(
    title,
    !inBoth && badge("in one run only"),
    unequal.length > 0 &&
      notice(
        `The runs differ in ${unequal.join(", ").replace("_", " ")}: their figures are not like for like.`,
      ),
    table(
      columns,
      rows.toSorted((a, b) => a.player.localeCompare(b.player)),
    ),
  );
}

export function sideBySide(runs, only, titleOf) {
  const rows = runs
    .flatMap((run, side) =>
      (run.results ?? run.ratings ?? []).map((row) => ({ ...row, side, size: row.n })),
    )
    .filter((row) => !only || row.game === only);
  if (!rows.length)
    return empty("Nothing to set side by side", "These runs have no table of results.");
  const games = [...new Set(rows.map((row) => row.game))];
  return [
    games.map((game) =>
      gameCard(
        runs,
        rows.filter((row) => row.game === game),
        titleOf(game),
      ),
    ),
    h(
      "p.quiet-text",
      {},
      "For a verdict on two players, run ",
      h("code", {}, "./arcade compare A B"),
      ".",
    ),
  ];
}
