import {
  animate,
  at,
  board,
  colour,
  digitKeys,
  fill,
  label,
  range,
  slideIn,
  svg,
  tappable,
} from "/static/lib/draw.js";

const CELL = 64;
const [SIZE, HEAD, FOOT] = [7 * CELL, 72, 26];
const SHADES = ["#2f9160", "#b8860b", "#f0600f", "#d2232a", "#9b3d9e", "#1597a8", "#2456d6"];

export const help = "Type 1 to 7, or tap a column.";
export const keys = digitKeys(7);
export const facts = (state) => [["Rise in", state.to_rise]];

const centre = (row, column) => at((column + 0.5) * CELL, HEAD + (row + 0.5) * CELL);

function disc(mark) {
  const shade = SHADES[mark - 1];
  if (shade)
    return svg("g", {}, svg("circle", { r: 27, fill: shade }), label(mark, 30, { fill: "#fff" }));
  const ring = { r: 22, fill: "none", stroke: "#8b8e97", "stroke-width": 10 };
  return svg(
    "g",
    {},
    svg("circle", { ...ring, "stroke-dasharray": mark === "+" ? "12 5.3" : null }),
    svg("circle", { r: 14, fill: mark === "+" ? colour.line : "#8b8e97" }),
  );
}

/** A board's discs; `move(shape, row, column)` may animate each. */
const discs = (rows, move = () => {}) =>
  rows.flatMap((marks, row) =>
    [...marks].map((mark, column) => {
      if (mark === ".") return null;
      const shape = disc(mark);
      move(shape, row, column);
      return svg("g", { transform: centre(row, column) }, shape);
    }),
  );

/** What to show during one stage of a move. A clear shows the board before it, bursting. */
function stage(last, index, ms) {
  const { kind, board: rows, cleared, points } = last.frames[index];
  if (kind === "rise") return discs(rows, (shape) => slideIn(shape, 0, CELL, ms));
  if (kind === "drop") {
    return discs(rows, (shape, row, column) => {
      if (row !== last.row || column !== last.column) return;
      slideIn(shape, 0, -(row + 1) * CELL, ms, { easing: "ease-in" });
    });
  }
  const shapes = discs(last.frames[index - 1].board, (shape, row, column) => {
    if (!cleared.some(([r, c]) => r === row && c === column)) return;
    animate(shape, { scale: [1, 1.25, 0] }, ms, { fill: "forwards" });
  });
  const gain = label(`+${points}`, 26, {
    stroke: "#fff",
    "stroke-width": 6,
    "paint-order": "stroke",
  });
  return [shapes, svg("g", { transform: centre(...cleared[0]) }, slideIn(gain, 0, 18, ms))];
}

function columns({ options, chosen, playable }, play) {
  return options.map(({ key, probability }) => {
    const x = (Number(key) - 1) * CELL;
    const level = (probability ?? 0) * SIZE;
    const shade = key === chosen ? colour.orange : colour.muted;
    return svg(
      "g",
      { "data-key": key, ...tappable(playable && (() => play(key))) },
      svg("rect", { x, y: HEAD, width: CELL, height: level, fill: shade, opacity: 0.22 }),
      svg("rect", { x, width: CELL, height: HEAD + SIZE, fill: "transparent" }),
    );
  });
}

function gauges(state, chosen) {
  const width = SIZE / state.moves_per_rise;
  return [
    svg("g", { transform: at((Number(chosen ?? 4) - 0.5) * CELL, HEAD / 2) }, disc(state.disc)),
    range(state.moves_per_rise).map((index) => {
      const shade = index < state.to_rise ? colour.orange : colour.line;
      return svg("rect", {
        x: index * width + 4,
        y: HEAD + SIZE + 9,
        width: width - 8,
        height: 8,
        fill: shade,
      });
    }),
  ];
}

export function mount(root, play) {
  const [pile, front] = [svg("g"), svg("g")];
  const grid = range(8).map(
    (line) => `M${line * CELL} ${HEAD}v${SIZE}M0 ${HEAD + line * CELL}h${SIZE}`,
  );
  const floor = svg("rect", { y: HEAD + SIZE, width: SIZE, height: FOOT, fill: "#fff" });
  fill(
    board(root, SIZE, HEAD + SIZE + FOOT),
    svg("rect", { y: HEAD, width: SIZE, height: SIZE, fill: colour.wash }),
    svg("path", { d: grid.join(""), stroke: colour.line }),
    pile,
    floor,
    front,
  );
  let timer;

  function playOut(state, index, stageMs) {
    if (index === state.last.frames.length) return fill(pile, discs(state.board));
    fill(pile, stage(state.last, index, stageMs));
    timer = setTimeout(playOut, stageMs, state, index + 1, stageMs);
  }

  return (view) => {
    const { state, before, changed, ms } = view;
    fill(front, gauges(state, view.chosen), columns(view, play));
    if (!changed) return;
    clearTimeout(timer);
    if (ms && state.last && before?.moves === state.moves - 1) {
      playOut(state, 0, Math.min((1.6 * ms) / state.last.frames.length, 300));
    } else {
      fill(pile, discs(state.board));
    }
  };
}
