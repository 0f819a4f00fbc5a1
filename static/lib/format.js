// Numbers and dates as text. A missing value is a dash, never a zero.

export const MISSING = "–";
export const known = (value) => value !== null && value !== undefined;

const formats = new Map();

export function number(value, digits = 0) {
  if (!known(value)) return MISSING;
  if (!formats.has(digits)) {
    const fixed = { minimumFractionDigits: digits, maximumFractionDigits: digits };
    formats.set(digits, new Intl.NumberFormat("en", { ...fixed, signDisplay: "negative" }));
  }
  return formats.get(digits).format(value).replace("-", "−");
}

/** A figure of unknown size: whole if it is large or whole, else with a decimal or two. */
export function figure(value) {
  if (typeof value === "string") return value;
  const size = Math.abs(value);
  return number(value, size >= 100 || Number.isInteger(value) ? 0 : size >= 10 ? 1 : 2);
}

export const percent = (share, digits = 0) =>
  known(share) ? `${number(100 * share, digits)}%` : MISSING;

export function duration(ms) {
  if (!known(ms)) return MISSING;
  return ms >= 1000
    ? `${number(ms / 1000, 1)} s`
    : `${number(ms, ms < 1 ? 2 : ms < 10 ? 1 : 0)} ms`;
}

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A time given in seconds since 1970 or as ISO text, in the reader's zone. */
export function moment(time, timeStyle = "short") {
  const date = new Date(typeof time === "number" ? time * 1000 : time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { dateStyle: today ? undefined : "medium", timeStyle });
}

/** A solo score, or a two-seat result such as 1–0 or ½–½. */
export function result(scores) {
  if (!scores) return "unscored";
  if (scores.length === 1) return figure(scores[0]);
  return scores.map((score) => (score === 0.5 ? "½" : figure(score))).join("–");
}
