// The plots of a report. Each is null where the run has nothing to put on it.

import { axis, chart, guide, pointLabels, series, shares } from "../lib/charts.js";
import { card } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { count, duration, known, number, percent } from "../lib/format.js";

const distinct = (rows, key) => [...new Set(rows.map((row) => row[key]))];

/** One dataset for each player that has points; a player keeps its colour on every plot. */
function byPlayer(rows, points) {
  return distinct(rows, "player")
    .map((name, index) => ({
      ...series(name, index),
      ...points(rows.filter((row) => row.player === name)),
    }))
    .filter(({ data }) => data.some(known));
}

const labelled = (label) => ({ tooltip: { callbacks: { label } } });

export function plotRow(...plots) {
  return plots.some(Boolean) && h("div.columns", {}, plots);
}

/** `key` is "points" or "skill". */
export function radar(rows, key, titleOf) {
  const games = distinct(rows, "game");
  const datasets = byPlayer(rows, (own) => ({
    data: games.map((game) => own.find((row) => row.game === game)?.[key] ?? null),
    fill: false,
    spanGaps: false,
  }));
  if (games.length < 3 || !datasets.length) return null;
  const r = {
    suggestedMin: 0,
    suggestedMax: 100,
    ticks: { maxTicksLimit: 6, backdropColor: "transparent" },
    pointLabels: { font: { size: 13 } },
  };
  const caption =
    "0 is chance and 100 the oracle. A game with no figure is a gap in the line, not a 0.";
  const config = {
    type: "radar",
    data: { labels: games.map(titleOf), datasets },
    options: { scales: { r } },
  };
  return card(`Across games: ${key}`, null, chart(caption, config));
}

export function skillAgainstLatency(rows, titleOf) {
  const point = ({ game, skill, skill_ci, ms_p50 }) => ({
    x: ms_p50,
    y: skill,
    yMin: skill_ci?.[0],
    yMax: skill_ci?.[1],
    game,
  });
  const datasets = byPlayer(rows, (own) => ({
    data: own.filter((row) => known(row.skill) && row.ms_p50 > 0).map(point),
  })).map((each) => ({
    ...each,
    errorBarColor: each.borderColor,
    errorBarWhiskerColor: each.borderColor,
    errorBarWhiskerSize: 8,
  }));
  if (!datasets.length) return null;
  const times = datasets.flatMap(({ data }) => data.map(({ x }) => x));
  const [min, max] = [
    Math.floor(Math.log10(Math.min(...times) / 1.2)),
    Math.ceil(Math.log10(Math.max(...times) * 1.2)),
  ].map((power) => 10 ** power);
  const decades = (ms) => (Number.isInteger(+Math.log10(ms).toFixed(6)) ? `${ms} ms` : null);
  const scales = {
    x: axis("Median time of a decision", {
      type: "logarithmic",
      min,
      max,
      ticks: { callback: decades },
    }),
    y: axis("Skill", { suggestedMin: 0, suggestedMax: 100 }),
  };
  const plugins = labelled(
    ({ dataset, raw }) =>
      `${dataset.label}, ${titleOf(raw.game)}: ${number(raw.y)} in ${duration(raw.x)}`,
  );
  const caption =
    "Up and to the left is better. One mark for each model and game, with its 95% interval.";
  const named = distinct(rows, "game").length > 1 ? [pointLabels(({ game }) => titleOf(game))] : [];
  const config = {
    type: "scatterWithErrorBars",
    data: { datasets },
    options: { scales, plugins },
    plugins: named,
  };
  return card("Skill against latency", null, chart(caption, config));
}

export function calibration(rows) {
  const datasets = byPlayer(rows, ([row]) => ({
    data: row.calibration.map((bin) => ({ x: bin.confidence, y: bin.best_rate, n: bin.n })),
    pointRadius: row.calibration.map((bin) => 3 + 7 * Math.sqrt(bin.n / row.n)),
    showLine: true,
    clip: 12,
  }));
  if (!datasets.length) return null;
  datasets.push(
    guide("calibrated", [
      { x: 0, y: 0 },
      { x: 1, y: 1 },
    ]),
  );
  const scales = {
    x: axis("Confidence in the choice", { ...shares, max: 1 }),
    y: axis("Choice was best", { ...shares, max: 1 }),
  };
  const plugins = labelled(
    ({ dataset, raw }) =>
      `${dataset.label}: ${percent(raw.x)} sure, ${percent(raw.y)} best, ${count(raw.n, "position")}`,
  );
  const caption =
    "Calibration. Below the dashed line a player is overconfident. Larger marks hold more positions.";
  return chart(caption, { type: "scatter", data: { datasets }, options: { scales, plugins } });
}

export function orderBias(rows) {
  const slots = rows.find((row) => row.slots.length)?.slots;
  if (!slots) return null;
  const datasets = byPlayer(rows, ([row]) => ({
    data: row.slots.map((slot) => slot.share),
    borderWidth: 0,
    pointStyle: "rect",
    order: 1,
  }));
  datasets.push({
    ...guide(
      "chance",
      slots.map((slot) => slot.chance),
    ),
    type: "line",
  });
  const scales = {
    x: axis("Place in the shuffled list", { grid: { display: false } }),
    y: axis("Share of choices", shares),
  };
  const caption =
    "Order bias. Options are shuffled, so a player that reads them follows the dashed line.";
  return chart(caption, {
    type: "bar",
    data: { labels: slots.map((slot) => slot.slot), datasets },
    options: { scales },
  });
}
