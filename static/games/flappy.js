import {
  burst,
  clouds,
  colour,
  lerp,
  onSwipe,
  pixels,
  repeat,
  scatter,
  scene,
} from "/static/lib/draw.js";

const [WIDTH, SKY, HEIGHT] = [720, 500, 530];
const PIPE = 54;
const BIRD = [
  "....kkkkk.....",
  "..kk####kwk...",
  ".k#####kwwwk..",
  "k######kwwkwk.",
  "k#######kwwwk.",
  "k########kkkkk",
  "k#######kyyyyk",
  ".k#######kkkk.",
  "..kk######k...",
  "....kkkkkk....",
];
// prettier-ignore
const WING = [
  ".kkkk.",
  "kppppk",
  "kpppk.",
  ".kkk..",
];

export const help = "↑ flaps, → glides. Or tap to flap and swipe to glide.";
export const keys = {
  ArrowUp: "flap",
  " ": "flap",
  w: "flap",
  ArrowRight: "none",
  ArrowDown: "none",
};
export const facts = (state) => [["Pipes", `${state.passed} / ${state.goal}`]];

/** Under the guard the options are plans, and a key picks the first plan that starts with it. */
export const resolve = (key, offered) => offered.find((each) => each.split("-")[0] === key);

function skyline(context, offset, spacing, height, wall, glass) {
  repeat(WIDTH, spacing, offset, (x, index) => {
    const top = SKY - height * (0.4 + 0.6 * scatter(index + spacing));
    context.fillStyle = wall;
    context.fillRect(x, top, spacing - 4, SKY - top);
    context.fillStyle = glass;
    for (let y = top + 12, pane = 0; y < SKY - 12; y += 20) {
      for (let across = 9; across < spacing - 16; across += 15) {
        if (scatter(index * 97 + pane++) > 0.45) context.fillRect(x + across, y, 6, 9);
      }
    }
  });
}

function backdrop(context, distance) {
  const sky = context.createLinearGradient(0, 0, 0, SKY);
  sky.addColorStop(0, "#c5dff0");
  sky.addColorStop(1, "#fdf0df");
  context.fillStyle = sky;
  context.fillRect(0, 0, WIDTH, SKY);
  clouds(context, WIDTH, distance * 0.06);
  skyline(context, distance * 0.1, 52, 250, "#d2dde5", "#e2e9ee");
  skyline(context, distance * 0.25, 66, 150, "#b6c6d3", "#fdf0df");
  context.fillStyle = colour.ink;
  context.fillRect(0, SKY, WIDTH, HEIGHT - SKY);
  context.fillStyle = "#53555e";
  repeat(WIDTH, 60, distance, (x) => context.fillRect(x, SKY + 13, 30, 4));
}

function tube(context, x, top, width, height) {
  const left = x - width / 2;
  for (const [shade, from, share] of [
    ["#2f9160", 0, 1],
    ["#62bd8a", 0.12, 0.14],
    ["#23704a", 0.74, 0.26],
  ]) {
    context.fillStyle = shade;
    context.fillRect(left + from * width, top, share * width, height);
  }
  context.strokeStyle = colour.ink;
  context.lineWidth = 3;
  context.strokeRect(left, top, width, height);
}

function pipe(context, x, gapTop, gapBottom) {
  tube(context, x, -4, PIPE - 10, gapTop);
  tube(context, x, gapTop - 22, PIPE, 22);
  tube(context, x, gapBottom, PIPE - 10, SKY - gapBottom);
  tube(context, x, gapBottom, PIPE, 22);
}

function dotted(context, points, hit) {
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.save();
  context.setLineDash([0, 12]);
  context.lineCap = "round";
  context.lineWidth = 6;
  context.strokeStyle = hit ? colour.red : colour.ember;
  context.stroke();
  context.restore();
}

function bird(context, x, y, speed) {
  const inks = { "#": colour.orange, k: colour.ink, w: "#fff", y: "#ffd23f", p: colour.peach };
  context.save();
  context.translate(x, y);
  context.rotate(speed * 0.2);
  pixels(context, BIRD, -28, -20, 4, inks);
  pixels(context, WING, -32, speed < 0 ? -2 : -14, 4, inks);
  context.restore();
}

function paint(context, { state, before, played }, progress) {
  const from = before?.tick < state.tick && state.tick - before.tick <= 4 ? before : state;
  const tick = lerp(from.tick, state.tick, progress);
  const [across, down] = [WIDTH / state.columns, SKY / state.rows];
  const x = (column, on = state) => (column + 0.5 + on.tick - tick) * across;
  const y = (row) => Math.min(Math.max((row + 0.5) * down, 12), SKY - 12);
  backdrop(context, tick * across);
  for (const { column, gap_top, gap_bottom } of state.pipes) {
    pipe(context, x(column), gap_top * down, (gap_bottom + 1) * down);
  }
  // A lone key's forecast is one tick long, so it is shown with two glides after it.
  const forecasts = before?.tick === state.tick - 1 ? before.forecasts : {};
  const forecast = forecasts[`${played}-none-none`] ?? forecasts[played];
  if (forecast) {
    const rows = [before.bird.row, ...forecast.rows];
    const points = rows.map((row, ahead) => [x(before.bird.column + ahead, before), y(row)]);
    dotted(context, points, forecast.hit);
  }
  const birdX = (state.bird.column + 0.5) * across;
  const birdY = y(lerp(from.bird.row, state.bird.row, progress));
  bird(context, birdX, birdY, lerp(from.bird.speed, state.bird.speed, progress));
  if (state.hit && progress === 1) burst(context, birdX + 26, birdY, 22);
}

export function mount(root, play) {
  onSwipe(root, (gesture) => play(["tap", "up"].includes(gesture) ? "flap" : "none"));
  return scene(root, WIDTH, HEIGHT, paint);
}
