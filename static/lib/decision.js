// One decision: each option's probability beside the oracle's value, and the text that was sent.

import { badge, disclosure } from "./controls.js";
import { fill, h, setVars } from "./dom.js";
import { count, duration, known, MISSING, number, percent } from "./format.js";
import { explained } from "./measures.js";
import { failure } from "./states.js";

const FEW = 9;

const meter = (kind, share, text) =>
  h(
    `span.meter.${kind}`,
    { vars: { share: share ?? 0 } },
    h("i"),
    h("b", {}, known(share) ? text : MISSING),
  );

/** A few options keep their places from move to move; many are listed likeliest first. */
export function inReadingOrder(options) {
  const byKey = options.toSorted((a, b) => a.key.localeCompare(b.key, "en", { numeric: true }));
  if (options.length <= FEW) return byKey;
  return byKey.sort((a, b) => b.probability - a.probability || b.value - a.value || 0);
}

/** Before the move both columns wait empty; after it, one with no figures is left out. */
export function optionList(options, { action, grade, name = (key) => key }) {
  const columns = ["probability", "value"].filter(
    (column) => !action || options.some((option) => known(option[column])),
  );
  const meters = ({ key, probability, value }) => ({
    probability: meter("probability", probability, percent(probability)),
    value: meter(grade?.best?.includes(key) ? "value.best" : "value", value, number(value, 2)),
  });
  const rows = inReadingOrder(options).map((option) => {
    const cells = meters(option);
    return h(
      option.key === action ? "li.chosen" : "li",
      { "data-key": option.key },
      h("span.key", {}, name(option.key)),
      columns.map((column) => cells[column]),
      h("span.hint", {}, option.text),
    );
  });
  return h(
    columns.length === 2 ? "div.options" : "div.options.single",
    {},
    h("div.titles", {}, h("span", {}, "Option"), columns.map(explained)),
    h("ol", { tabindex: 0, "aria-label": "Options" }, rows),
  );
}

/** The request, with its options in the order that the model got them. */
export function request({ state, instructions, options }) {
  const lines = options.map(({ key, text }) => `${key}: ${text}`).join("\n");
  const parts = { State: state, Instructions: instructions, "Options, in the order sent": lines };
  return h(
    "dl.request",
    {},
    Object.entries(parts).map(([title, text]) => [
      h("dt", {}, title),
      h("dd", {}, h("pre", {}, text)),
    ]),
  );
}

/** Whether nothing was at stake, so that being best is no merit. */
export const allEqual = ({ question, grade }) => grade.best?.length === question.options.length;

export function gradeBadge({ blunder, loss }) {
  if (!loss) return badge("best", "good");
  const lost = loss < 0.01 ? "under 0.01" : number(loss, 2);
  return blunder ? badge(`blunder: lost ${lost}`, "bad") : badge(`lost ${lost}`, "warm");
}

function badges({ question, answer, grade, forced, lag, fate }) {
  const heats = answer?.detail?.heats;
  return [
    forced && badge("only option"),
    grade && (allEqual({ question, grade }) ? badge("all equal") : gradeBadge(grade)),
    answer?.invalid &&
      badge("invalid reply", "bad", `${answer.invalid}. A random option was played.`),
    heats &&
      badge(
        count(heats.length, "heat"),
        "plain",
        "The options did not all fit the model, so groups met in a final.",
      ),
    lag > 0 && badge(`${count(lag, "tick")} late, ${fate}`, fate === "applied" ? "plain" : "bad"),
    answer?.cached ? badge("cached") : answer?.ms > 0 && badge(duration(answer.ms)),
  ];
}

export class DecisionPanel {
  #title = h("h2");
  #badges = h("div.aside");
  #body = h("div");
  #sent = h("div");
  #disclosure = disclosure("The text that a model is sent", this.#sent);
  element = h(
    "section.card.decision",
    { hidden: true },
    h("header", {}, this.#title, this.#badges),
    this.#body,
    this.#disclosure,
  );

  /** A `move` from the server, or just `{question}` for one not yet made. */
  show(title, move, name) {
    const { question, error } = move;
    // The panel never shrinks, so what lies below it holds still as options come and go.
    setVars(this.#body, { tallest: `${this.#body.offsetHeight}px` });
    fill(this.#title, title);
    fill(this.#badges, badges(move));
    fill(
      this.#body,
      error && failure({ message: error }),
      optionList(question.options, { ...move, name }),
    );
    fill(this.#sent, request(question));
    this.element.hidden = false;
  }

  clear() {
    this.element.hidden = true;
  }
}

/** Shows a key as the game writes it in `state`, such as Nf3 for g1f3. */
export const namer = (renderer, state) => (key) => renderer.name?.(state, key) ?? key;

export const playerName = (label) => (label === "human" ? "You" : label);

export function moveTitle({ step, player, action }, name) {
  const what = action ? [" played ", h("em", {}, name(action))] : "";
  return [h("small", {}, `Step ${number(step + 1)}`), playerName(player), what];
}
