// Form controls and page furniture. All are native elements, so all work by keyboard.

import { h } from "./dom.js";
import { loaded } from "./states.js";
import { tip } from "./tips.js";
import { oneOf, setParams } from "./url.js";

export const CONTROLS = ["raw", "hinted", "assisted"];
const CONTROL_HELP =
  "How much the engine helps. Raw: every legal action, bare. Hinted: each with its computed " +
  "consequences. Assisted: hints, after a guard has removed bad actions.";

export const field = (title, control) => h("label.field", {}, h("span", {}, title), control);

/** `choices` are values, or `{value, text, disabled}`. */
export function select(name, choices, current, onChange) {
  const options = choices.map((choice) => {
    const { value, text, disabled } = choice.text ? choice : { value: choice, text: choice };
    return h("option", { value, disabled, selected: value === current }, text);
  });
  return h("select", { name, onchange: (event) => onChange(event.target.value) }, options);
}

export function numberInput(name, value, limits, onChange) {
  const onchange = ({ target }) => target.reportValidity() && onChange(target.valueAsNumber);
  return h("input", { type: "number", name, value, required: true, ...limits, onchange });
}

export function checkbox(name, text, checked, onChange) {
  const onchange = (event) => onChange(event.target.checked);
  return h("label.check", {}, h("input", { type: "checkbox", name, checked, onchange }), text);
}

function segmented(name, title, values, current, onChange) {
  const radio = (value) =>
    h("input", {
      type: "radio",
      name,
      value,
      checked: value === current,
      onchange: () => onChange(value),
    });
  const choices = values.map((value) => h("label", {}, radio(value), h("span", {}, value)));
  return h("fieldset.field", {}, h("legend", {}, title), h("div.segmented", {}, choices));
}

export const controlPicker = (current, onChange, name = "control") =>
  segmented(name, tip("Control", CONTROL_HELP), CONTROLS, current, onChange);

export const seedInput = (current, onChange) =>
  numberInput("seed", current, { min: 0, max: Number.MAX_SAFE_INTEGER }, onChange);

/** Nothing for a game whose world always waits. A lag given in the URL joins the list. */
export function clockPicker(game, current, onChange) {
  if (!game.tick_seconds) return null;
  const names = { wait: "World waits", realtime: "Real time" };
  const choices = [...new Set(["wait", "realtime", "delay:1", "delay:2", "delay:3", current])].map(
    (value) => ({ value, text: names[value] ?? `Lag of ${value.replace("delay:", "")}` }),
  );
  return field("Clock", select("clock", choices, current, onChange));
}

const SPEEDS = [
  ["0.5", "½×"],
  ["1", "1×"],
  ["2", "2×"],
  ["4", "4×"],
  ["8", "8×"],
  ["max", "Max"],
];

/** Calls `onChange` with the speed in the URL, and again with each one picked. */
export function speedPicker(onChange) {
  const tell = (speed) => onChange(speed === "max" ? Infinity : Number(speed));
  const current = oneOf(
    "speed",
    SPEEDS.map(([value]) => value),
    "1",
  );
  const choices = SPEEDS.map(([value, text]) => ({ value, text }));
  tell(current);
  return field(
    "Speed",
    select("speed", choices, current, (speed) => (setParams({ speed }), tell(speed))),
  );
}

export const button = (text, onclick, selector = "button") =>
  h(selector, { type: "button", onclick }, text);

export const download = (text, href) => h("a.button.quiet", { href, download: true }, text);

/** `beside` is a sentence about the page, or an element. */
export function heading(eyebrow, title, beside) {
  const name = h("div", {}, h("p.eyebrow", {}, eyebrow), h("h1", {}, title));
  return h(
    "div.heading",
    {},
    name,
    beside instanceof Element ? beside : beside && h("p.lede", {}, beside),
  );
}

/** A titled panel; `aside` sits at the right of the title. */
export const card = (title, aside, ...content) =>
  h(
    "section.card",
    {},
    h("header", {}, h("h2", {}, title), aside && h("div.aside", {}, aside)),
    content,
  );

export const badge = (text, tone = "plain", help = null) =>
  help ? tip(text, help, `span.badge.${tone}`) : h(`span.badge.${tone}`, {}, text);

export const stats = (pairs) =>
  h(
    "dl.stats",
    {},
    pairs.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/** `content` may be an async function, called when the section is first opened. */
export function disclosure(title, content) {
  const lazy = typeof content === "function";
  const element = h("details", {}, h("summary", {}, title), !lazy && content);
  if (lazy)
    element.addEventListener("toggle", () => element.append(loaded(content)), { once: true });
  return element;
}
