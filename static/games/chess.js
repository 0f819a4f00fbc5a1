import {
  at,
  board,
  colour,
  fill,
  label,
  range,
  slideIn,
  square,
  svg,
  tappable,
} from "/static/lib/draw.js";

const CELL = 60;
const FILES = "abcdefgh";
const SQUARES = range(64).map((index) => FILES[index % 8] + (Math.floor(index / 8) + 1));
const [LIGHT, DARK] = ["#f1eee7", "#b4b7bd"];
const ARROWS = 4;

export const help = "Tap a piece and then its square, or pick a move from the list.";
export const facts = (state) => [["Material", state.material.join(" : ")]];
export const name = (state, key) => state.moves.find((move) => move.key === key)?.san;
export const log = (state) =>
  state.san.map((san, index) => {
    const ply = state.first_ply + index;
    return ply % 2 ? san : `${ply / 2 + 1}. ${san}`;
  });

const outline = (stroke, mark) =>
  square(CELL - 4, { fill: "none", stroke, "stroke-width": 4, "data-mark": mark });

function figure(side, kind) {
  const href = `/static/vendor/chess/${side}-${kind}.svg`;
  return svg("image", { href, x: -27, y: -27, width: 54, height: 54 });
}

function destination({ capture }) {
  const shape = capture
    ? { r: 25, fill: "none", stroke: colour.orange, "stroke-width": 5, "data-mark": "capture" }
    : { r: 7, fill: colour.orange, "data-mark": "move" };
  return svg("circle", { ...shape, opacity: 0.85 });
}

function arrow([x0, y0], [x1, y1], probability, chosen) {
  const [length, half] = [Math.hypot(x1 - x0, y1 - y0), 2.5 + 6 * probability];
  const neck = length - 14 - half;
  return svg("path", {
    d: `M14 ${-half}H${neck}v-8L${length} 0 ${neck} ${half + 8}v-8H14Z`,
    transform: `${at(x0, y0)} rotate(${(Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI})`,
    fill: chosen ? colour.orange : colour.ink,
    opacity: chosen ? 0.92 : 0.35,
  });
}

export function mount(root, play) {
  const [ground, under, pieces, over, targets] = range(5).map(() => svg("g"));
  fill(board(root, 8 * CELL, 8 * CELL), ground, under, pieces, over, targets);
  let view, side, selected, promotions;

  function centre(name) {
    const [file, rank] = [FILES.indexOf(name[0]), Number(name[1]) - 1];
    const [across, down] = side === 1 ? [7 - file, rank] : [file, 7 - rank];
    return [(across + 0.5) * CELL, (down + 0.5) * CELL];
  }
  const on = (name, ...shapes) => svg("g", { transform: at(...centre(name)) }, shapes);

  function drawGround() {
    const [edgeFile, edgeRank] = side === 1 ? "h8" : "a1";
    fill(
      ground,
      SQUARES.map((name, index) => {
        const dark = (index + Math.floor(index / 8)) % 2 === 0;
        const small = { fill: "#4a4c55" };
        return on(
          name,
          square(CELL, { fill: dark ? DARK : LIGHT, "shape-rendering": "crispEdges" }),
          name[0] === edgeFile && label(name[1], 10, { x: -24, y: -22, ...small }),
          name[1] === edgeRank && label(name[0], 10, { x: 24, y: 22, ...small }),
        );
      }),
    );
  }

  function drawPieces({ state, before, ms }) {
    const last = before?.san.length === state.san.length - 1 && state.last_move;
    const moved = (piece) => Number(piece.square === last?.to);
    fill(
      pieces,
      state.pieces
        .toSorted((a, b) => moved(a) - moved(b))
        .map((piece) => {
          const shape = figure(piece.side, piece.kind);
          if (moved(piece)) {
            const [[x0, y0], [x1, y1]] = [centre(last.from), centre(last.to)];
            slideIn(shape, x0 - x1, y0 - y1, Math.min(ms, 280));
          }
          return on(piece.square, shape);
        }),
    );
  }

  function offered() {
    const byKey = new Map(view.state.moves.map((move) => [move.key, move]));
    return view.options.map((option) => ({ ...byKey.get(option.key), ...option }));
  }

  function tap(name) {
    const moves = offered().filter((move) => move.from === selected && move.to === name);
    if (moves.length === 1) return play(moves[0].key);
    promotions = moves;
    if (!moves.length) selected = offered().some((move) => move.from === name) ? name : null;
    drawMarks();
  }

  function promotionPicker() {
    return promotions.map((move, index) => {
      const x = (4.5 + index - promotions.length / 2) * CELL;
      return svg(
        "g",
        { transform: at(x, 4 * CELL), "data-key": move.key, ...tappable(() => play(move.key)) },
        square(CELL, { fill: "#fff", stroke: colour.ink, "stroke-width": 2 }),
        figure(view.state.turn, move.promotion),
      );
    });
  }

  function drawMarks() {
    const { state, chosen, playable } = view;
    const moves = offered();
    const marked = playable ? moves.filter((move) => move.from === selected) : moves;
    const likeliest = moves
      .filter((move) => move.probability || move.key === chosen)
      .sort((a, b) => (b.key === chosen) - (a.key === chosen) || b.probability - a.probability)
      .slice(0, ARROWS);
    fill(
      under,
      Object.values(state.last_move ?? {}).map((name) => on(name, outline(colour.orange, "last"))),
      state.check && on(state.check, square(CELL, { fill: colour.red, opacity: 0.35 })),
      state.mated && on(state.mated, outline(colour.red, "mated")),
      selected && on(selected, square(CELL, { fill: colour.orange, opacity: 0.55 })),
    );
    fill(
      over,
      [...new Map(marked.map((move) => [move.to, move])).values()].map((move) =>
        on(move.to, destination(move)),
      ),
      likeliest
        .reverse()
        .map((move) =>
          arrow(centre(move.from), centre(move.to), move.probability ?? 0.5, move.key === chosen),
        ),
    );
    const target = (name) =>
      square(CELL, { fill: "transparent", "data-square": name, ...tappable(() => tap(name)) });
    fill(targets, playable && [SQUARES.map((name) => on(name, target(name))), promotionPicker()]);
  }

  return (next) => {
    const turned = next.side !== side;
    [view, side, selected, promotions] = [next, next.side, null, []];
    if (turned) drawGround();
    if (turned || view.changed) drawPieces(view);
    drawMarks();
  };
}
