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
const LABEL_HEIGHT = 14;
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

/** A Chart.js plug-in that writes `text(point)` beside each point, where there is room. */
export const pointLabels = (text) => ({
  id: "pointLabels",
  afterDatasetsDraw(plot) {
    const { ctx } = plot;
    const marks = plot.getSortedVisibleDatasetMetas().flatMap(({ data, index }) => {
      const points = plot.data.datasets[index].data;
      return data.map(({ x, y }, at) => ({ x, y, words: text(points[at]) }));
    });
    const taken = marks.map(({ x, y }) => ({ left: x - 5, width: 10, y }));
    const overlap = (a, b) =>
      Math.abs(a.y - b.y) < LABEL_HEIGHT && a.left < b.left + b.width && b.left < a.left + a.width;
    ctx.fillStyle = colour.muted;
    for (const { x, y, words } of marks) {
      const { width } = ctx.measureText(words);
      const places = [0, LABEL_HEIGHT].flatMap((down) =>
        [x + 9, x - 9 - width].map((left) => ({ left, width, y: y + down })),
      );
      const free = places.find((place) => !taken.some((other) => overlap(place, other)));
      if (!free) continue; // Its tooltip still names it.
      taken.push(free);
      ctx.fillText(words, free.left, free.y + 4);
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
