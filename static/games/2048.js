import {
  animate,
  at,
  board,
  colour,
  fill,
  label,
  onSwipe,
  popIn,
  range,
  slideIn,
  square,
  svg,
} from "/static/lib/draw.js";

const [TILE, GAP] = [100, 10];
const SIZE = 4 * TILE + 5 * GAP;
const SHADES = [
  "#fbfaf7",
  "#f6ecdc",
  "#ffd9b0",
  "#ffb877",
  "#ff9147",
  "#ff6a1f",
  "#d9430d",
  "#a82f17",
  "#73263a",
  "#3f2a5c",
  "#17181c",
];
const TURNS = { up: 0, right: 90, down: 180, left: 270 };

export const help = "Arrow keys or WASD, or swipe the board.";
export const keys = {
  ArrowUp: "up",
  ArrowDown: "down",
  ArrowLeft: "left",
  ArrowRight: "right",
  w: "up",
  s: "down",
  a: "left",
  d: "right",
};
export const facts = (state) => [["Best tile", state.best_tile]];

const centre = (cell) =>
  [cell % 4, Math.floor(cell / 4)].map((index) => GAP + TILE / 2 + index * (TILE + GAP));
const placed = (cell, shape) => svg("g", { transform: at(...centre(cell)) }, shape);

function tile(value) {
  const rank = Math.min(Math.log2(value), SHADES.length) - 1;
  const ink = rank === SHADES.length - 1 ? colour.orange : rank > 5 ? "#fff" : colour.ink;
  const size = Math.min(48, 136 / String(value).length);
  return svg(
    "g",
    { "data-tile": value },
    square(TILE, { fill: SHADES[rank] }),
    label(value, size, { fill: ink }),
  );
}

/** The tiles of the board before slide home; then merged and new tiles grow over them. */
function moving({ slides, merges, spawn }, values, ms) {
  const slideMs = ms * 0.55;
  const sliding = slides.map(({ from, to, value }) => {
    const [[x0, y0], [x1, y1]] = [centre(from), centre(to)];
    const shape = slideIn(tile(value), x0 - x1, y0 - y1, slideMs);
    if (merges.includes(to)) {
      animate(shape, { opacity: [1, 0] }, 1, { delay: ms, fill: "forwards" });
    }
    return placed(to, shape);
  });
  const grown = [...merges, spawn.cell].map((cell) =>
    placed(cell, popIn(tile(values[cell]), ms - slideMs, slideMs)),
  );
  return [sliding, grown];
}

function arrow({ key, probability }, chosen) {
  const transform = `rotate(${TURNS[key]} ${SIZE / 2} ${SIZE / 2}) ${at(SIZE / 2, 3)}`;
  return svg("path", {
    d: "M0 0 22 22H-22Z",
    transform: `${transform} scale(${0.45 + (probability ?? 1)})`,
    fill: key === chosen ? colour.ink : colour.muted,
    stroke: "#fff",
    "stroke-width": 2,
  });
}

export function mount(root, play) {
  const [tiles, arrows] = [svg("g"), svg("g")];
  fill(
    board(root, SIZE, SIZE),
    svg("rect", { width: SIZE, height: SIZE, fill: "#d4d4d0" }),
    range(16).map((cell) => placed(cell, square(TILE, { fill: "#e4e4e0" }))),
    tiles,
    arrows,
  );
  onSwipe(root, play);

  return ({ state, before, changed, options, chosen, ms }) => {
    fill(
      arrows,
      options
        .filter((each) => each.probability || each.key === chosen)
        .map((each) => arrow(each, chosen)),
    );
    if (!changed) return;
    const values = state.board.flat();
    if (ms && state.last && before?.moves === state.moves - 1) {
      fill(tiles, moving(state.last, values, Math.min(ms, 260)));
    } else {
      fill(
        tiles,
        values.map((value, cell) => value > 0 && placed(cell, tile(value))),
      );
    }
  };
}
