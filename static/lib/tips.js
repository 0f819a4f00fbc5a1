// One tooltip for the page, shown on hover and on focus. It floats, so no table clips it.

import { h, setVars } from "./dom.js";

/** `label`, focusable and explained by `text`; the bare label if there is nothing to say. */
export const tip = (label, text, selector = "span.term") =>
  text ? h(selector, { tabindex: 0, "data-tip": text }, label) : label;

export function watchTips() {
  const MARGIN = 8;
  const bubble = document.getElementById("tip");
  let owner;

  function show(element) {
    owner?.removeAttribute("aria-describedby");
    owner = element;
    bubble.hidden = !owner;
    if (!owner) return;
    owner.setAttribute("aria-describedby", bubble.id);
    bubble.textContent = owner.dataset.tip;
    const { left, width, top, bottom } = owner.getBoundingClientRect();
    const furthest = document.documentElement.clientWidth - bubble.offsetWidth - MARGIN;
    const x = Math.max(MARGIN, Math.min(left + (width - bubble.offsetWidth) / 2, furthest));
    const above = top - bubble.offsetHeight - MARGIN;
    setVars(bubble, { x: `${x}px`, y: `${above > 0 ? above : bottom + MARGIN}px` });
  }

  for (const type of ["pointerover", "focusin"]) {
    document.addEventListener(type, (event) => show(event.target.closest("[data-tip]")));
  }
  document.addEventListener("focusout", () => show(null));
  document.addEventListener("keydown", (event) => event.key === "Escape" && show(null));
  document.addEventListener("scroll", () => show(owner), { capture: true, passive: true });
}
