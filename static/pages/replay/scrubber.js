// The replay's slider, under a strip for each episode that marks what every move lost.

import { h, svg } from "../../lib/dom.js";
import { count } from "../../lib/format.js";

/** One path for all the marks, as a long game has thousands. */
function marks(losses, last, kind) {
  const d = losses.map(([step, , loss]) => `M${(1000 * step) / last} 1v${-Math.max(loss, 0.08)}`);
  return svg("path", { d: d.join(""), class: kind });
}

export function lossStrip(name, { available, reason, losses, blunders }, last, seek) {
  if (!available) return h("p.quiet-text", {}, `${name} is not graded: ${reason}`);
  const isBlunder = new Set(blunders);
  const lost = losses.filter(([, , loss]) => loss > 0);

  // A click lands on the nearest blunder if one is close, as a mark is too thin to hit.
  function onclick({ offsetX, currentTarget }) {
    const stepsPerPixel = last / currentTarget.clientWidth;
    const step = offsetX * stepsPerPixel;
    const [nearest] = blunders.toSorted((a, b) => Math.abs(a - step) - Math.abs(b - step));
    seek(Math.abs(nearest - step) <= 8 * stepsPerPixel ? nearest : Math.round(step));
  }
  const picture = svg(
    "svg",
    { viewBox: "0 0 1000 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    marks(
      lost.filter(([step]) => !isBlunder.has(step)),
      last,
      "slips",
    ),
    marks(
      lost.filter(([step]) => isBlunder.has(step)),
      last,
      "blunders",
    ),
  );
  const caption = h("p.quiet-text", {}, h("b", {}, name), `: ${count(blunders.length, "blunder")}`);
  return h("div", {}, caption, h("div.losses", { onclick }, picture));
}

export const slider = (last, seek) =>
  h("input", {
    type: "range",
    name: "step",
    min: 0,
    max: last,
    value: 0,
    "aria-label": "Moves played",
    oninput: ({ target }) => seek(target.valueAsNumber),
  });
