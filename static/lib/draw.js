// What renderers share: the palette, an SVG board, a canvas scene, animation and swipes.

import { h, range, svg } from "./dom.js";

export { fill, range, svg } from "./dom.js";

const root = getComputedStyle(document.documentElement);
const names = ["ink", "muted", "line", "paper", "wash", "orange", "ember", "peach", "blue", "red"];
export const colour = Object.fromEntries(
  names.map((name) => [name, root.getPropertyValue(`--${name}`).trim()]),
);

export const lerp = (from, to, share) => from + (to - from) * share;
export const at = (x, y) => `translate(${x} ${y})`;

/** An SVG of `width` by `height` units that fills `parent`. */
export function board(parent, width, height) {
  return parent.appendChild(svg("svg", { viewBox: `0 0 ${width} ${height}` }));
}

/** A rectangle centred on the origin. */
export const box = (width, height, attributes) =>
  svg("rect", { x: -width / 2, y: -height / 2, width, height, ...attributes });

export const square = (size, attributes) => box(size, size, attributes);

/** A renderer's `keys` where the options are the digits from 1 to `last`. */
export const digitKeys = (last) =>
  Object.fromEntries(range(last).map((index) => [index + 1, String(index + 1)]));

/** Text centred on its point, unless `attributes` say otherwise. */
export function label(text, size, attributes = {}) {
  const centred = { "text-anchor": "middle", "dominant-baseline": "central" };
  const type = { "font-size": size, "font-weight": 600, fill: colour.ink };
  return svg("text", { ...centred, ...type, ...attributes }, String(text));
}

/** Attributes that make a shape answer a click or tap; none if `action` is falsy. */
export const tappable = (action) => (action ? { cursor: "pointer", onclick: action } : {});

/** Runs keyframes, unless there is no time for them. Returns the element. */
export function animate(element, keyframes, duration, options = {}) {
  const timing = { duration, easing: "ease-out", fill: "backwards", ...options };
  if (duration > 0) element.animate(keyframes, timing);
  return element;
}

/** Moves an element in from `dx`, `dy` units away. */
export const slideIn = (element, dx, dy, ms, options) =>
  animate(element, { translate: [`${dx}px ${dy}px`, "0 0"] }, ms, options);

/** Grows an element, which must be drawn around its origin, from nothing. */
export const popIn = (element, ms, delay = 0) =>
  animate(element, { scale: [0, 1.12, 1] }, ms, { delay });

/**
 * A sharp canvas of `width` by `height` units. Returns `draw(view)`, which calls
 * `paint(context, view, progress)` on each frame as `progress` runs to 1 over `view.ms`.
 */
export function scene(parent, width, height, paint) {
  const canvas = parent.appendChild(h("canvas", { width, height }));
  const context = canvas.getContext("2d");
  let view, started, duration, request;

  function frame() {
    cancelAnimationFrame(request);
    if (!view) return;
    const progress = duration ? Math.min((performance.now() - started) / duration, 1) : 1;
    context.setTransform(canvas.width / width, 0, 0, canvas.height / height, 0, 0);
    paint(context, view, progress);
    if (progress < 1) request = requestAnimationFrame(frame);
  }

  new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.width) return;
    canvas.width = Math.round(contentRect.width * devicePixelRatio);
    canvas.height = Math.round((canvas.width * height) / width);
    requestAnimationFrame(frame);
  }).observe(canvas);

  return (next) => {
    if (next.state !== view?.state) [started, duration] = [performance.now(), next.ms];
    view = next;
    frame();
  };
}

/** Calls `handle` with "up", "down", "left", "right" or "tap" for each gesture on `element`. */
export function onSwipe(element, handle) {
  const SHORTEST = 20;
  let start;
  element.classList.add("swipes");
  element.addEventListener("pointerdown", (event) => (start = event));
  element.addEventListener("pointerup", (event) => {
    if (!start) return;
    const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
    start = null;
    if (Math.hypot(dx, dy) < SHORTEST) handle("tap");
    else if (Math.abs(dx) > Math.abs(dy)) handle(dx > 0 ? "right" : "left");
    else handle(dy > 0 ? "down" : "up");
  });
}

/** Paints rows of characters as square pixels, each in the colour that `inks` gives it. */
export function pixels(context, rows, x, y, size, inks) {
  for (const [mark, ink] of Object.entries(inks)) {
    context.beginPath();
    rows.forEach((row, down) => {
      [...row].forEach((each, across) => {
        if (each === mark) context.rect(x + across * size, y + down * size, size, size);
      });
    });
    context.fillStyle = ink;
    context.fill();
  }
}

/** Calls `paint(x, index)` for scenery that repeats every `spacing` and has scrolled `offset`. */
export function repeat(width, spacing, offset, paint) {
  const first = Math.floor(offset / spacing) - 1;
  for (let index = first; index * spacing - offset < width + spacing; index++) {
    paint(index * spacing - offset, index);
  }
}

/** A fixed number in 0..1 for each index, so that scenery varies but never flickers. */
export const scatter = (index) => Math.abs(Math.sin(index * 12.9898 + 1) * 43758.5453) % 1;

// prettier-ignore
const CLOUD = [
  "....####......",
  "..########.##.",
  ".#############",
  "##############",
];

export function clouds(context, width, offset) {
  repeat(width, 270, offset, (x, index) => {
    const size = 4 + Math.round(scatter(index + 9) * 3);
    pixels(context, CLOUD, x, 22 + scatter(index) * 80, size, { "#": "#fff" });
  });
}

/** The star that marks a crash. */
export function burst(context, x, y, radius) {
  context.beginPath();
  for (let point = 0; point < 16; point++) {
    const reach = point % 2 ? radius * 0.45 : radius;
    const angle = (point * Math.PI) / 8;
    context.lineTo(x + Math.cos(angle) * reach, y + Math.sin(angle) * reach);
  }
  context.fillStyle = colour.red;
  context.fill();
}
