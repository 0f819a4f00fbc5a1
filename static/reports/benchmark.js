// A benchmark's tables: overall, then one card for each game with its episodes.

import { badge, card, disclosure } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { count, duration, figure, known, number, percent, result } from "../lib/format.js";
import { explained } from "../lib/measures.js";
import { empty, notice } from "../lib/states.js";
import {
  estimate,
  faults,
  matrix,
  measure,
  notes,
  paged,
  player,
  rank,
  rankingNotes,
  record,
  table,
  whole,
} from "../lib/table.js";
import { tip } from "../lib/tips.js";

const EPISODES_SHOWN = 20;
const share = (value) => percent(value);

export const replayLink = (id, text) => h("a", { href: `/replay/${id}` }, text);

/** The mean score, which is a score rate where there are two seats. */
export function meanColumn(seats, rows) {
  if (seats === 2)
    return estimate("mean", rows, { title: explained("score_rate"), format: share, span: [1] });
  return estimate("mean", rows, { format: rows.some((row) => row.mean >= 100) ? whole : figure });
}

export function scoreColumn(key, rows, why) {
  return estimate(key, rows, { format: whole, span: [100], why });
}

function columns(about, rows, references) {
  const everyRow = [...rows, ...references];
  const own = Object.entries(about.columns).map(([key, meaning]) => ({
    title: tip(key.replaceAll("_", " "), `${meaning}: the mean, or the commonest.`),
    cell: (row) => (known(row.stats?.[key]) ? figure(row.stats[key]) : null),
  }));
  return [
    rank(rows),
    player(),
    measure("n"),
    measure("match_points"),
    about.ranked_by === "win_rate" && estimate("win_rate", rows, { format: share, span: [1] }),
    meanColumn(about.seats, everyRow),
    scoreColumn("points", everyRow, (row) => row.no_points),
    scoreColumn("skill", rows),
    record(),
    measure("blunder_rate", (value) => percent(value, 1)),
    ...own,
    measure("ms_p50", duration),
    measure("ms_p95", duration),
    ...["errors", "invalid", "censored"].map(faults),
  ];
}

function caveats(about, rows, skipped) {
  const partly = rows.some((row) => row.rank) && about.shared_seeds < about.seeds;
  return [
    ...rankingNotes(rows),
    partly && `Ranks use the seeds that all finished: ${about.shared_seeds} of ${about.seeds}.`,
    about.no_points && `No points: ${about.no_points}`,
    about.no_skill && `No skill: ${about.no_skill}`,
    ...rows.filter((row) => row.error).map((row) => `First error: ${row.error}`),
    ...rows
      .filter((row) => known(row.skill) && row.graded < row.n)
      .map(
        (row) =>
          `${row.player}: ${number(row.graded)} of ${number(row.n)} games are graded for skill.`,
      ),
    ...skipped.map((skip) => `${skip.player} was skipped: ${skip.reason}`),
  ];
}

function episodeTable(episodes) {
  const ending = ({ error, reason, censored }) =>
    error ? h("span.fault", {}, error) : [reason, " ", censored && badge("censored")];
  const draw = (rows) =>
    table(
      [
        { ...measure("seed", String), left: true },
        { title: "Players", cell: (row) => row.players.join(" vs "), left: true },
        { title: explained("score"), cell: (row) => replayLink(row.id, result(row.scores)) },
        measure("steps"),
        { title: explained("reason"), cell: ending, left: true },
      ],
      rows,
    );
  return paged(
    episodes.toSorted((a, b) => a.seed - b.seed),
    EPISODES_SHOWN,
    draw,
  );
}

export function conditionBadges({ control, clock, version }) {
  return [
    badge(control),
    clock !== "wait" && badge(`clock ${clock}`, "warm"),
    badge(`version ${version}`),
  ];
}

/** One game of a run. `episodes()` resolves to the run's episodes when they are asked for. */
export function gameCard(run, about, episodes, title = about.title) {
  const ofGame = (rows) => rows.filter((row) => row.game === about.game);
  const [rows, references] = [ofGame(run.results), ofGame(run.references)];
  const aside = [
    badge(count(about.seeds, "seed")),
    about.opponents.length > 0 && badge(`against ${about.opponents.join(" and ")}`),
    about.ranked_by !== "mean" && badge(`ranked by ${about.ranked_by.replace("_", " ")}`),
    conditionBadges(about),
  ];
  return card(
    title,
    aside,
    rows.length
      ? table(columns(about, rows, references), rows, references)
      : empty("Nobody played", "Every player was skipped."),
    notes(caveats(about, rows, ofGame(run.skipped))),
    about.matrix.length > 0 && matrix(rows, about.matrix),
    disclosure("Games and their replays", async () => episodeTable(ofGame(await episodes()))),
  );
}

export function overallCard({ overall, overall_games: games }, titleOf) {
  if (!overall.length || games.length < 2) return null;
  const points = estimate("points", overall, {
    title: explained("overall"),
    format: whole,
    span: [100],
  });
  const aside = `Mean points over ${games.map(titleOf).join(", ")}`;
  return card(
    "Overall",
    aside,
    table([rank(overall), player(), points], overall),
    notes(rankingNotes(overall)),
  );
}

export function suiteNotice({ suite }) {
  if (!suite) return null;
  const state = suite.complete ? "" : " It is incomplete, so unfinished players get no total.";
  return notice(`Frozen suite ${suite.name}, checksum ${suite.checksum.slice(0, 12)}.${state}`);
}
