// An exam's report: for each game a table, two plots, and each player's findings and mistakes.

import { badge, card, disclosure } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { duration, number, percent, sentence } from "../lib/format.js";
import { explained } from "../lib/measures.js";
import { faults, measure, notes, player, table } from "../lib/table.js";
import { scoreColumn } from "./benchmark.js";
import { calibration, orderBias, plotRow } from "./plots.js";

const hundredths = (value) => number(value, 2);
const positions = () => ({ title: explained("positions"), cell: (row) => number(row.n) });

/** A position, and how to see it again: the command that asks it, or its line in the file. */
export const whereColumn = {
  title: "Position",
  cell: ({ state, command, line }) =>
    h("div.where", {}, h("pre", {}, state), h("code", { tabindex: 0 }, command ?? `line ${line}`)),
  left: true,
};

function details(row) {
  const phases = [
    { title: "Phase, weakest first", cell: (each) => each.phase, left: true },
    positions(),
    scoreColumn("skill", row.phases),
  ];
  const mistakes = [
    { title: "Chose", cell: (each) => each.choice ?? "an invalid reply", left: true },
    measure("probability", percent),
    { title: "Best", cell: (each) => each.best, left: true },
    measure("loss", hundredths),
    whereColumn,
  ];
  return [
    row.phases.length > 1 && table(phases, row.phases),
    row.mistakes.length > 0 && table(mistakes, row.mistakes),
  ];
}

function examCard(title, control, results) {
  const rows = results.toSorted((a, b) => (b.skill ?? -Infinity) - (a.skill ?? -Infinity) || 0);
  const columns = [
    player(),
    positions(),
    scoreColumn("skill", rows),
    ...["best_rate", "blunder_rate", "first_slot_rate", "agreement"].map((key) =>
      measure(key, percent),
    ),
    ...["ece", "brier", "stability"].map((key) => measure(key, hundredths)),
    measure("heats_rate", (share) => (share ? percent(share) : null)),
    measure("ms_p50", duration),
    measure("ms_p95", duration),
    faults("invalid"),
    faults("errors"),
  ];
  const findings = rows.flatMap((row) =>
    row.findings.map((finding) => [h("b", {}, row.player), `: ${finding}.`]),
  );
  const more = rows
    .filter((row) => row.mistakes.length)
    .map((row) => disclosure(`${row.player}: weakest phases and worst mistakes`, details(row)));
  const plots = plotRow(calibration(results), orderBias(results));
  return card(title, control && badge(control), table(columns, rows), notes(findings), plots, more);
}

export function examCards(run, results, titleOf) {
  const games = [...new Set(results.map((row) => row.game))];
  return games.map((game) =>
    examCard(
      titleOf(game),
      run.params.control,
      results.filter((row) => row.game === game),
    ),
  );
}

export const runNotes = (run) => [
  ...(run.notes ?? []).map((note) => `${sentence(note)}.`),
  ...(run.kind === "exam" ? run.params.skipped : []).map(
    (skip) => `${skip.player} was skipped at ${skip.game}: ${skip.reason}`,
  ),
];
