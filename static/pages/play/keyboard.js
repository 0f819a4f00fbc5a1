// A person's keys, and whether they are in the middle of steering a form control with them.

/** Plays the renderer's `keys` at the table that `currentTable()` gives. */
export function listenForKeys(keys, currentTable) {
  addEventListener("keydown", (event) => {
    const [table, key] = [currentTable(), keys[event.key] ?? keys[event.key.toLowerCase()]];
    const typing = event.target.matches("input, select");
    const pressing = event.key === " " && event.target.matches("button, summary");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (!table?.seated || !key || typing || pressing || modified) return;
    event.preventDefault();
    table.held = key;
    table.wish(key);
  });
  const release = () => currentTable() && (currentTable().held = null);
  addEventListener("keyup", release);
  addEventListener("blur", release);
}

/** Returns a function that says whether the latest input was a key that moves within a form. */
export function watchBrowsing() {
  let browsing = false;
  addEventListener("keydown", ({ key }) => (browsing = key !== "Enter"), { capture: true });
  addEventListener("pointerdown", () => (browsing = false), { capture: true });
  return () => browsing;
}
