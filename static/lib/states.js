// What a part of a page shows while it has nothing else: loading, empty, or failed.

import { fill, h } from "./dom.js";

export const loading = (text = "Loading") => h("p.loading", { role: "status" }, text);

export const empty = (title, text, command) =>
  h("div.empty", {}, h("h3", {}, title), h("p", {}, text), command && h("code", {}, command));

export const notice = (...content) => h("p.notice", {}, content);

export function failure(error, retry) {
  const again = retry && h("button.quiet", { type: "button", onclick: retry }, "Try again");
  return h("div.notice.bad", { role: "alert" }, h("span", {}, error.message), again);
}

const latest = new WeakMap();

/**
 * Fills `element` with what `make` resolves to, or with its error. What is there stays, dimmed,
 * until then, and a later call wins over a slower, earlier one.
 */
export async function load(element, make) {
  const call = {};
  latest.set(element, call);
  element.setAttribute("aria-busy", "true");
  if (!element.querySelector(":scope > :not(noscript)")) fill(element, loading());
  const content = await make().catch((error) => {
    // A TypeError is a fault in the page, not a refusal by the server.
    if (error instanceof TypeError) console.error(error);
    return failure(error, () => load(element, make));
  });
  if (latest.get(element) !== call) return;
  element.removeAttribute("aria-busy");
  fill(element, content);
}

/** A new element that `load` fills. */
export function loaded(make) {
  const element = h("div.stack");
  load(element, make);
  return element;
}
