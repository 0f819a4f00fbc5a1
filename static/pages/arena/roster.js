// The players to tick. Those that cannot play are grayed, with the reason.

import { badge } from "../../lib/controls.js";
import { h } from "../../lib/dom.js";

function marks({ loading, needs_download, paid, text_leaves_machine, badges }) {
  return [
    loading && badge("loading", "warm"),
    needs_download && badge("to download", "plain", "Its weights are downloaded on first use."),
    paid && badge("paid", "warm"),
    text_leaves_machine && badge("remote"),
    badges.map((text) => badge(text)),
  ];
}

export function roster(models, ticked, onChange) {
  function entry(model) {
    const { id, label, available, reason } = model;
    const onchange = ({ target }) => onChange(id, target.checked);
    const box = h("input", {
      type: "checkbox",
      name: "players",
      value: id,
      checked: ticked.has(id),
      disabled: !available,
      onchange,
    });
    const about = available
      ? marks(model)
      : h("small", { tabindex: 0, "data-tip": reason }, reason);
    return h(available ? "label.entrant" : "label.entrant.out", {}, box, h("b", {}, label), about);
  }
  const ordered = models.toSorted((a, b) => b.available - a.available);
  return h("div.entrants", { role: "group", "aria-label": "Players" }, ordered.map(entry));
}
