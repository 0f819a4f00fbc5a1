// Chart.js, loaded by the first page that draws a chart, in the pages' own look.

import { fill, h } from "./dom.js";
import { colour } from "./draw.js";
import { percent } from "./format.js";
import { failure } from "./states.js";

const SERIES = [
  colour.orange,
  colour.ink,
  "#1597a8",
  "#9b3d9e",
  "#2f9160",
  "#b8860b",
  "#e0559b",
  "#7d8aa5",
];
const SHAPES = ["rect", "circle", "triangle", "rectRot"];
let library;

const script = (name) =>
  new Promise((onload, reject) => {
    const onerror = () => reject(new Error("The chart library did not load."));
    document.head.append(h("script", { src: `/static/vendor/chart/${name}`, onload, onerror }));
  });

async function loadLibrary() {
  await script("chart.umd.min.js");
  await script("error-bars.umd.min.js");
  const { defaults } = globalThis.Chart;
  Object.assign(defaults, { animation: false, maintainAspectRatio: false, color: colour.muted });
  defaults.borderColor = "#e9e9e6";
  defaults.font.family = getComputedStyle(document.body).fontFamily;
  Object.assign(defaults.plugins.tooltip, { cornerRadius: 0, backgroundColor: colour.ink });
  Object.assign(defaults.plugins.legend, { position: "bottom" });
  Object.assign(defaults.plugins.legend.labels, { usePointStyle: true, boxHeight: 8 });
  return globalThis.Chart;
}

/** The colour and marker of the player at `index`; the oracle is blue everywhere. */
export function series(label, index) {
  const shade = label === "oracle" ? colour.blue : SERIES[index % SERIES.length];
  const pointStyle = SHAPES[index % SHAPES.length];
  return {
    label,
    borderColor: shade,
    backgroundColor: shade,
    borderWidth: 2,
    pointStyle,
    pointRadius: 5,
  };
}

/** A dashed line for what chance or perfection would give. */
export const guide = (label, data) => ({
  label,
  data,
  showLine: true,
  borderColor: "#9a9ca4",
  borderDash: [5, 5],
  borderWidth: 1.5,
  pointRadius: 0,
  pointStyle: "line",
});

/** A Chart.js plug-in that writes `text(point)` beside each point. */
export const pointLabels = (text) => ({
  id: "pointLabels",
  afterDatasetsDraw(plot) {
    plot.ctx.fillStyle = colour.muted;
    for (const { data, index } of plot.getSortedVisibleDatasetMetas()) {
      const points = plot.data.datasets[index].data;
      data.forEach(({ x, y }, at) => plot.ctx.fillText(text(points[at]), x + 9, y + 4));
    }
  },
});

export const axis = (text, options = {}) => ({ title: { display: true, text }, ...options });

export const shares = { min: 0, ticks: { maxTicksLimit: 6, callback: (share) => percent(share) } };

/** A figure that draws Chart.js's `config`. `caption` says how to read it. */
export function chart(caption, config) {
  const canvas = h("canvas", { role: "img", "aria-label": caption });
  const frame = h("div.plot", {}, canvas);
  library ??= loadLibrary();
  library.then(
    (Chart) => new Chart(canvas, config),
    (error) => fill(frame, failure(error)),
  );
  return h("figure", {}, frame, h("figcaption.quiet-text", {}, caption));
}
