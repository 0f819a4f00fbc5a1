import {
  at,
  board,
  colour,
  fill,
  label,
  popIn,
  range,
  slideIn,
  square,
  svg,
  tappable,
} from "/static/lib/draw.js";

const CELL = 96;
const DOME = 4;
const FLOORS = [78, 62, 46];
const WALLS = ["#e6e3db", "#f3f1eb", "#fff"];
const SEATS = [colour.blue, "#5f626b"];

export const help = "Tap a marked square, or pick one from the list.";
export const facts = (state) => (state.winner === null ? [["Next", state.stage]] : []);

/** Each floor is smaller and lighter than the one below, and casts a shadow on it. */
function storey(level) {
  if (level === DOME) {
    const shine = svg("path", {
      d: "M-11 -2A11 11 0 0 1 -2 -11",
      fill: "none",
      stroke: "#fff",
      "stroke-width": 3,
    });
    return svg("g", {}, svg("circle", { r: 19, fill: "#16338a", stroke: colour.ink }), shine);
  }
  const size = FLOORS[level - 1];
  return svg(
    "g",
    {},
    square(size, { fill: colour.ink, opacity: 0.25, transform: at(3, 3) }),
    square(size, { fill: WALLS[level - 1], stroke: colour.ink }),
  );
}

function pawn({ seat, active }) {
  const paint = { fill: SEATS[seat], stroke: "#fff", "stroke-width": 2.5, "paint-order": "stroke" };
  return svg(
    "g",
    {},
    active && svg("circle", { r: 27, fill: colour.orange, opacity: 0.85 }),
    svg("path", { d: "M-14 18-5 -4H5L14 18Z", ...paint }),
    svg("circle", { cy: -10, r: 9, ...paint }),
  );
}

function target({ key, probability }, { chosen, playable }, play) {
  const stroke = key === chosen ? colour.orange : colour.ink;
  const frame = { fill: "transparent", stroke, "stroke-width": key === chosen ? 6 : 1.5 };
  return svg(
    "g",
    { "data-key": key, ...tappable(playable && (() => play(key))) },
    square(CELL - 7, { fill: colour.orange, opacity: playable ? 0.2 : 0.55 * (probability ?? 0) }),
    square(CELL - 7, { ...frame, "stroke-dasharray": key === chosen ? null : "5 4" }),
  );
}

export function mount(root, play) {
  const [town, marks] = [svg("g"), svg("g")];
  fill(board(root, 5 * CELL, 5 * CELL), town, marks);

  return (view) => {
    const { state, before, changed, ms } = view;
    const names = state.squares.flat();
    const centre = (name) =>
      [names.indexOf(name) % 5, Math.floor(names.indexOf(name) / 5)].map(
        (index) => (index + 0.5) * CELL,
      );
    const on = (name, ...shapes) => svg("g", { transform: at(...centre(name)) }, shapes);
    fill(
      marks,
      view.options.map((option) => on(option.key, target(option, view, play))),
    );
    if (!changed) return;

    const earlier = (before ?? state).levels.flat();
    const plots = state.levels.flat().map((level, index) =>
      on(
        names[index],
        square(CELL, { fill: index % 2 ? "#c9dfbd" : "#d3e6c8", "shape-rendering": "crispEdges" }),
        range(level).map((floor) => popIn(storey(floor + 1), floor < earlier[index] ? 0 : ms)),
        label(names[index], 10, { x: -31, y: -31, fill: "#4a4c55" }),
        level > 0 &&
          level < DOME &&
          svg(
            "g",
            { transform: at(31, 31) },
            square(16, { fill: colour.ink }),
            label(level, 12, { fill: "#fff" }),
          ),
      ),
    );
    const workers = state.workers.map((worker) => {
      const from = before?.workers.find(({ id }) => id === worker.id)?.square ?? worker.square;
      const [[x0, y0], [x1, y1]] = [centre(from), centre(worker.square)];
      return on(worker.square, slideIn(pawn(worker), x0 - x1, y0 - y1, Math.min(ms, 300)));
    });
    fill(town, plots, workers);
  };
}
