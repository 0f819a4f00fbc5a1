// The report of `arcade compare`: the verdict, and where the two players differ most.

import { badge, card } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { count, figure, number } from "../lib/format.js";
import { explained } from "../lib/measures.js";
import { estimate, faults, measure, notes, player, table } from "../lib/table.js";
import { replayLink, scoreColumn } from "./benchmark.js";
import { whereColumn } from "./exam.js";

function verdictText({ verdict, margin, sides: [{ player: a }, { player: b }] }) {
  if (verdict === "same") return `${a} and ${b} are the same, to within ${margin}`;
  if (verdict === "unclear") return `The data cannot yet separate ${a} from ${b}`;
  return `${a} is ${verdict} than ${b}`;
}

function differences({ by, sides, differences: rows }) {
  const side = ({ player: name }, seat) => ({
    title: h("span.label", {}, name),
    cell: (row) =>
      by === "skill"
        ? (row.choices[seat] ?? "an invalid reply")
        : replayLink(row.episodes[seat][0], figure(row.scores[seat])),
  });
  const columns = [
    measure("seed", String),
    ...sides.map(side),
    measure("difference"),
    by === "skill" && whereColumn,
  ];
  return rows.length > 0 && card("Where they differ most", null, table(columns, rows));
}

export function comparisonCards(run, titleOf) {
  const { by, gate, sides, margin } = run;
  const gap = { ...run, player: sides.map((side) => side.player).join(" − ") };
  const format = (value) => number(value, 1);
  const aside = [
    badge(titleOf(run.game)),
    badge(count(run.pairs, by === "skill" ? "position" : "seed")),
    gate &&
      badge(
        `${gate.require}: ${gate.met ? "met" : "not met"}`,
        gate.met ? "good" : "bad",
        gate.reason,
      ),
  ];
  const verdict = card(
    `Compared by ${by}`,
    aside,
    h("div.verdict", {}, h("strong", {}, run.verdict), h("span", {}, verdictText(run))),
    table(
      [
        player("Players"),
        estimate("difference", [gap], {
          title: explained("difference"),
          format,
          span: [-margin, margin],
        }),
      ],
      [gap],
    ),
    table(
      [player(), scoreColumn(by, sides), measure("decisions"), faults("invalid"), faults("errors")],
      sides,
    ),
    notes(sides.map((side) => side.error && `${side.player} failed: ${side.error}`)),
  );
  return [verdict, differences(run)];
}
