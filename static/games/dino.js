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

const [WIDTH, HEIGHT, GROUND] = [960, 400, 330];
const UNIT = 46;
const PIXEL = 4.6;

const BODY = [
  ".........######.",
  "........##o#####",
  "........########",
  "........########",
  "........####....",
  "........#######.",
  "#......####.....",
  "#....+######....",
  "##..+#########..",
  "###+########.#..",
  "############....",
  ".##########.....",
  "..#########.....",
  "...#######......",
];
// prettier-ignore
const LEGS = [
  [
    "....###.##......",
    "....##...##.....",
    "....#...........",
    "....##..........",
  ],
  [
    "....###.##......",
    ".....##..#......",
    ".........#......",
    ".........##.....",
  ],
];
const CROUCH = [
  "#...+.+.+...######.",
  "###########.#o#####",
  ".##################",
  "..##############...",
  "...########.######.",
  "....######.........",
];
// prettier-ignore
const CROUCH_LEGS = [
  [
    "....#...##",
    "....##....",
  ],
  [
    "....##..#.",
    "........##",
  ],
];
const CACTUS = [
  "...##...",
  "...##..#",
  "#..##..#",
  "#..##..#",
  "#..#####",
  "#..####.",
  "#####...",
  ".####...",
  "...##...",
  "...##...",
  "...##...",
  "...##...",
];
const BIRD = [
  [
    ".....#......",
    ".....##.....",
    "..##.###....",
    ".#o#.####...",
    "+###########",
    "....######..",
    ".....####...",
    "............",
    "............",
    "............",
  ],
  [
    "............",
    "............",
    "..##........",
    ".#o#........",
    "+###########",
    "....######..",
    ".....####...",
    ".....###....",
    ".....##.....",
    ".....#......",
  ],
];

export const help = "↑ jumps, hold ↓ to duck, → runs on. Or tap to jump and swipe down to duck.";
export const keys = {
  ArrowUp: "jump",
  " ": "jump",
  w: "jump",
  ArrowDown: "duck",
  s: "duck",
  ArrowRight: "none",
};
export const facts = (state) => [["Cleared", `${state.cleared} / ${state.goal}`]];

function hills(context, offset, spacing, height, shade) {
  context.beginPath();
  repeat(WIDTH + spacing, spacing, offset, (x, index) => {
    context.moveTo(x - spacing * 0.85, GROUND);
    context.lineTo(x, GROUND - height * (0.55 + 0.45 * scatter(index + spacing)));
    context.lineTo(x + spacing * 0.85, GROUND);
  });
  context.fillStyle = shade;
  context.fill();
}

function landscape(context, distance) {
  const sky = context.createLinearGradient(0, 0, 0, GROUND);
  sky.addColorStop(0, "#dfe7ee");
  sky.addColorStop(1, "#fff1e0");
  context.fillStyle = sky;
  context.fillRect(0, 0, WIDTH, GROUND);
  context.fillStyle = "#ffb877";
  context.beginPath();
  context.arc(760, 150, 58, 0, 2 * Math.PI);
  context.fill();
  clouds(context, WIDTH, distance * 0.06);
  hills(context, distance * 0.1, 260, 200, "#e9dcd3");
  hills(context, distance * 0.22, 190, 125, "#dfcbbb");
  hills(context, distance * 0.45, 150, 55, "#d3b9a2");
  context.fillStyle = "#f4e6d2";
  context.fillRect(0, GROUND, WIDTH, HEIGHT - GROUND);
  context.fillStyle = "#cdb497";
  repeat(WIDTH, 34, distance, (x, index) => {
    context.fillRect(x, GROUND + 12 + scatter(index) * 50, 4 + scatter(index + 3) * 14, 4);
  });
  context.fillStyle = colour.ink;
  context.fillRect(0, GROUND, WIDTH, 3);
}

function obstacle(context, { kind, bottom, top }, x, stride) {
  const rows = kind === "cactus" ? CACTUS : BIRD[stride];
  const size = Math.min(((top - bottom) * UNIT) / rows.length, 7);
  const inks = { "#": kind === "cactus" ? "#23704a" : colour.ink, o: "#fff", "+": colour.orange };
  const y = GROUND - bottom * UNIT - rows.length * size;
  pixels(context, rows, x - (rows[0].length * size) / 2, y, size, inks);
}

function runner(context, { ducking, airborne }, x, height, stride) {
  const rows = ducking
    ? [...CROUCH, ...CROUCH_LEGS[stride]]
    : [...BODY, ...LEGS[airborne ? 0 : stride]];
  const inks = { "#": colour.orange, "+": colour.ink, o: colour.ink };
  context.fillStyle = "#17181c22";
  context.fillRect(x - 30 + height * 5, GROUND + 5, 56 - height * 10, 5);
  pixels(context, rows, x - 8 * PIXEL, GROUND - height * UNIT - rows.length * PIXEL, PIXEL, inks);
}

function paint(context, { state, before }, progress) {
  const from = before?.tick < state.tick && state.tick - before.tick <= 8 ? before : state;
  const tick = lerp(from.tick, state.tick, progress);
  const cell = WIDTH / state.columns;
  const x = (column) => (column + 0.5) * cell;
  const stride = Math.floor(tick * 1.5) % 2;
  landscape(context, tick * cell);
  for (const each of state.obstacles) {
    obstacle(context, each, x(each.column + state.tick - tick), Math.floor(tick) % 2);
  }
  const height = lerp(from.runner.height, state.runner.height, progress);
  runner(context, state.runner, x(state.runner.column), height, stride);
  if (state.hit && progress === 1) {
    const reach = state.runner.height + state.runner.body * 0.7;
    burst(context, x(state.runner.column) + 34, GROUND - reach * UNIT, 24);
  }
}

export function mount(root, play) {
  const gestures = { tap: "jump", up: "jump", down: "duck", right: "none" };
  onSwipe(root, (gesture) => play(gestures[gesture]));
  return scene(root, WIDTH, HEIGHT, paint);
}
