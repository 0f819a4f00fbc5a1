// Tables. A column is `{title, cell(row), left, wide}`; one that is empty in every row is left out.

import { badge, button } from "./controls.js";
import { fill, h } from "./dom.js";
import { count, figure, known, MISSING, number } from "./format.js";
import { explained } from "./measures.js";
import { tip } from "./tips.js";

/** `references` are yardsticks, listed apart below the rows. */
export function table(columns, rows, references = []) {
  const everyRow = [...rows, ...references];
  const shown = columns
    .filter(Boolean)
    .map((column) => ({ ...column, cells: everyRow.map((row) => column.cell(row) ?? MISSING) }))
    .filter(({ cells, always }) => always || cells.some((cell) => cell !== MISSING));
  const style = ({ left, wide }) => ({ class: wide ? "wide" : left && "left" });
  const lines = everyRow.map((_, index) =>
    h(
      "tr",
      {},
      shown.map((column) => h("td", style(column), column.cells[index])),
    ),
  );
  const head = h(
    "tr",
    {},
    shown.map((column) => h("th", { scope: "col", ...style(column) }, column.title)),
  );
  const parts = [
    h("thead", {}, head),
    h("tbody", {}, lines.slice(0, rows.length)),
    references.length > 0 && h("tbody.references", {}, lines.slice(rows.length)),
  ];
  const bars = shown.filter((column) => column.wide).length;
  const wide = `${Math.max(22, 70 / (bars || 1) - 4 * (shown.length - bars - 1))}%`;
  return h("div.scroll", {}, h("table", { vars: { wide } }, parts));
}

/** The column of a measure in measures.js. */
export const measure = (key, format = figure) => ({
  title: explained(key),
  cell: (row) => (known(row[key]) ? format(row[key]) : null),
});

/** A count that is worth a column only when it is not zero. */
export const faults = (key) => ({
  title: explained(key),
  cell: (row) => (row[key] ? h("b.fault", {}, number(row[key])) : null),
});

const recordText = (row) =>
  known(row?.wins) ? [row.wins, row.draws, row.losses].map((each) => number(each)).join("-") : null;

export const record = () => ({ title: explained("record"), cell: recordText });

export function rank(rows) {
  const cell = (row) => {
    if (!rows.includes(row)) return h("span.quiet-text", {}, "ref");
    if (!row.rank) return tip(MISSING, row.unranked && `Unranked: ${row.unranked}.`);
    const shared = rows.some((other) => other !== row && other.rank === row.rank);
    return h(
      row.rank === 1 ? "span.rank.first" : "span.rank",
      {},
      `${shared ? "=" : ""}${row.rank}`,
    );
  };
  return { title: explained("rank"), cell, left: true, always: true };
}

export function player(title = "Player") {
  const cell = (row) => {
    const badges = [...(row.badges ?? []), ...(row.provisional ? ["provisional"] : [])];
    return h(
      "span.player",
      {},
      h("b", {}, row.player),
      badges.map((text) => badge(text)),
    );
  };
  return { title, cell, left: true };
}

/**
 * A figure with its interval, as text and as a bar with a whisker. All `rows` share one axis, which
 * also covers `span`. Bars start at `base`; `why(row)` explains a missing figure.
 */
export function estimate(key, rows, { title, format = figure, base = 0, span = [], why } = {}) {
  const values = [base, ...span, ...rows.map((row) => row[key]).filter(known)];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const bounds = rows.flatMap((row) => row[`${key}_ci`] ?? []);
  // One very wide interval runs off the axis, so that it does not flatten every bar.
  const room = (most - least) / 2;
  const low = Math.max(Math.min(least, ...bounds), least - room);
  const high = Math.min(Math.max(most, ...bounds), most + room);
  const place = (value) => Math.min(Math.max((value - low) / (high - low || 1), 0), 1);
  const between = (selector, ends) => {
    const [from, to] = ends.map(place).sort((a, b) => a - b);
    return h(selector, { vars: { from, to } });
  };

  function cell(row) {
    const [value, interval] = [row[key], row[`${key}_ci`]];
    if (!known(value)) return why?.(row) ? tip("none", why(row)) : null;
    const uncertain = interval && interval[0] !== interval[1];
    const text = h(
      "span",
      {},
      h("b", {}, format(value)),
      uncertain && h("small", {}, interval.map(format).join(" to ")),
    );
    const marks = [
      between("i.amount", [base, value]),
      between("i.zero", [base, base]),
      uncertain && between("i.whisker", interval),
    ];
    return h("span.estimate", {}, text, h("span.track", { "aria-hidden": "true" }, marks));
  }
  return { title: title ?? explained(key), cell, wide: rows.some((row) => known(row[key])) };
}

export const whole = (value) => number(value);

/** Who shares a rank and what would part them; who is unranked, and why. */
export function rankingNotes(rows) {
  const tie = ({ player: name, tied_with, more_games }) =>
    `${name} and ${tied_with} are not separated` +
    (more_games
      ? `: about ${count(more_games, "more seed")} would do it, if the gap holds.`
      : ", and no gap between them has been seen.");
  const ahead = (row) => {
    const behind = rows.filter(
      (other) => other.rank === row.rank && row.beats?.includes(other.player),
    );
    const names = behind.map((other) => other.player).join(", ");
    return names && `Within their rank, ${row.player} is ahead of ${names}.`;
  };
  return [
    ...rows.filter((row) => row.tied_with).map(tie),
    ...rows.map(ahead),
    ...rows
      .filter((row) => row.unranked)
      .map((row) => `${row.player} is unranked: ${row.unranked}.`),
  ];
}

export function notes(lines) {
  const shown = lines.filter(Boolean);
  return (
    shown.length > 0 &&
    h(
      "ul.notes",
      {},
      shown.map((line) => h("li", {}, line)),
    )
  );
}

/** Each player's record against each other. `wrap(text, pair)` may make a cell a control. */
export function matrix(ranked, pairs, wrap = (text) => text) {
  const names = ranked
    .map((row) => row.player)
    .filter((name) => pairs.some((pair) => pair.player === name));
  const against = (opponent) => ({
    title: h("span.label", {}, opponent),
    cell(row) {
      const pair = pairs.find((each) => each.player === row.player && each.opponent === opponent);
      if (!pair) return null;
      const tone = pair.wins > pair.losses ? "span.met.ahead" : "span.met";
      return h(tone, {}, wrap(recordText(pair), pair));
    },
  });
  const rows = names.map((name) => ({ player: name }));
  return table([player([explained("record"), " against"]), ...names.map(against)], rows);
}

/** Shows the first `size` rows, and more on request. `draw(rows)` makes the table. */
export function paged(rows, size, draw) {
  const shown = h("div");
  const more = button(
    `Show more of ${number(rows.length)}`,
    () => show((size *= 4)),
    "button.quiet",
  );
  const footer = h("div.padded", {}, more);
  function show(amount) {
    fill(shown, draw(rows.slice(0, amount)));
    footer.hidden = amount >= rows.length;
  }
  show(size);
  return [shown, footer];
}
