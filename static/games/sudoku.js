import {
  animate,
  at,
  board,
  colour,
  digitKeys,
  fill,
  label,
  popIn,
  range,
  square,
  svg,
  tappable,
} from "/static/lib/draw.js";

const CELL = 50;
const SIZE = 9 * CELL;
const PAD = 62;
const INKS = { given: colour.ink, auto: "#80838c", right: colour.ember };

export const help = "Type a digit, or tap it under the grid.";
export const keys = digitKeys(9);
export const facts = (state) => [["Mistakes", `${state.mistakes} / ${state.mistakes_allowed}`]];

const centre = (cell) => at(((cell % 9) + 0.5) * CELL, (Math.floor(cell / 9) + 0.5) * CELL);

function lines() {
  return range(8).map((index) => {
    const [offset, box] = [(index + 1) * CELL, index % 3 === 2];
    const d = `M${offset} 0V${SIZE}M0 ${offset}H${SIZE}`;
    return svg("path", {
      d,
      stroke: colour.ink,
      "stroke-width": box ? 2 : 1,
      opacity: box ? 1 : 0.14,
    });
  });
}

function crosshair(cell) {
  const [x, y] = [(cell % 9) * CELL, Math.floor(cell / 9) * CELL];
  const d = `M${x} 0h${CELL}V${SIZE}H${x}ZM0 ${y}H${SIZE}v${CELL}H0Z`;
  return svg("path", { d, fill: colour.wash });
}

function digits({ state, before, changed, ms }) {
  const earlier = before?.board.flat();
  const kinds = state.kinds.flat();
  return state.board.flat().map((digit, cell) => {
    if (!digit) return null;
    const kind = kinds[cell];
    const text = label(digit, 27, { fill: INKS[kind], "font-weight": kind === "auto" ? 400 : 700 });
    if (changed && earlier && !earlier[cell]) popIn(text, ms * 0.6, kind === "auto" ? ms * 0.4 : 0);
    const ground = kind === "right" && square(CELL, { fill: colour.peach });
    return svg("g", { transform: centre(cell), "data-kind": kind }, ground, text);
  });
}

function question(state) {
  const marks = state.candidates.map((digit) => {
    const [x, y] = [((digit - 1) % 3) - 1, Math.floor((digit - 1) / 3) - 1];
    return label(digit, 13, { x: x * 14, y: y * 14 });
  });
  const frame = square(CELL, { fill: "#fff", stroke: colour.orange, "stroke-width": 4 });
  return svg("g", { transform: centre(state.asked) }, frame, marks);
}

function mistake({ cell, digit }, ms) {
  const mark = svg("g", {}, square(CELL, { fill: colour.red }), label(digit, 27, { fill: "#fff" }));
  animate(mark, { translate: ["-4px", "4px", "-3px", "0px"] }, ms);
  return svg("g", { transform: centre(cell), "data-kind": "wrong" }, mark);
}

/** One key for each digit, filled from below by its probability. */
function keypad({ options, chosen, playable }, play) {
  const height = PAD - 14;
  return range(9).map((index) => {
    const key = String(index + 1);
    const option = options.find((each) => each.key === key);
    const level = height * (option?.probability ?? 0);
    const box = { x: 4, width: CELL - 8 };
    return svg(
      "g",
      {
        transform: at(index * CELL, SIZE + 8),
        opacity: option ? 1 : 0.2,
        "data-key": key,
        ...tappable(playable && option && (() => play(key))),
      },
      svg("rect", { ...box, height, fill: "#fff", stroke: colour.ink }),
      svg("rect", {
        ...box,
        y: height - level,
        height: level,
        fill: key === chosen ? colour.orange : colour.line,
      }),
      label(key, 22, { x: CELL / 2, y: height / 2 }),
    );
  });
}

export function mount(root, play) {
  const picture = board(root, SIZE, SIZE + PAD);
  return (view) => {
    const { state, changed, ms } = view;
    const asking = state.asked !== null;
    fill(
      picture,
      asking && crosshair(state.asked),
      digits(view),
      lines(),
      asking && question(state),
      state.last?.right === false && mistake(state.last, changed ? ms : 0),
      svg("rect", { y: SIZE, width: SIZE, height: PAD, fill: colour.wash }),
      svg("path", { d: `M0 ${SIZE}H${SIZE}`, stroke: colour.ink, "stroke-width": 2 }),
      keypad(view, play),
    );
  };
}
