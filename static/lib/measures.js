// Each measure's heading and what it means, for tooltips. The server computes them all.

import { tip } from "./tips.js";

const MEASURES = {
  probability: ["Probability", "The probability that the player gave to each option."],
  value: [
    "Oracle",
    "The reference player's value for each option, from 0 to 1. It is shown once the move is played.",
  ],
  rank: ["#", "Rank. Players that the evidence cannot tell apart share one."],
  n: ["Games", "Finished, scored games. A seed played twice counts once."],
  mean: ["Mean", "The mean score, with its 95% interval."],
  points: [
    "Points",
    "Whole games on the same seeds: 0 is chance and 100 the oracle (with two seats, beating the panel every time). The whisker is a 95% interval.",
  ],
  overall: [
    "Overall",
    "Mean points over the games that have points. Only a player that finished them all is ranked.",
  ],
  skill: [
    "Skill",
    "Single decisions, by the oracle's values: 0 is chance and 100 always the best option.",
  ],
  errors: ["Errors", "Games in which the backend failed. They are unscored, never counted as 0."],
  invalid: [
    "Invalid",
    "Replies that named no offered option or whose numbers were not probabilities. Over 5% leaves a player unranked.",
  ],
  ms_p50: ["p50", "The median time of one decision."],
  ms_p95: ["p95", "95% of decisions took less than this."],
  record: ["W-D-L", "Wins, draws and losses."],
  elo: ["Elo", "A rating fitted to every head-to-head result, with its 95% interval."],
  score: ["Score", "The game's own score. It opens the replay."],
  seed: ["Seed", "It fixes all the luck, so every player meets the same game."],
  steps: ["Steps", "Actions played, forced ones included."],
  reason: [
    "Ending",
    "Why the game ended. A game stopped at a cap is censored: its score is a lower bound.",
  ],
  positions: ["Positions", "Decisions graded."],
  best_rate: ["Best", "How often the choice was one of the oracle's best."],
  blunder_rate: [
    "Blunders",
    "How often the choice lost at least the game's blunder threshold against the best option.",
  ],
  ece: [
    "ECE",
    "Expected calibration error: the mean gap between confidence and how often the choice was best. Lower is better.",
  ],
  first_slot_rate: [
    "First slot",
    "How often the option shown first was chosen. Options are shuffled, so an excess is order bias.",
  ],
  agreement: [
    "Agreement",
    "How often the choice stays the same when the options are shuffled again.",
  ],
  stability: [
    "Stability",
    "How little the probabilities move when the options are shuffled again; 1 is not at all. It comes from exams with --orders.",
  ],
  heats_rate: ["Heats", "The share of decisions whose options did not fit the model at once."],
  coverage: ["Coverage", "The share of the ladder's games in which this player has a rating."],
  score_rate: [
    "Score rate",
    "The share of the possible score: a win is 1 and a draw a half. The whisker is a 95% interval.",
  ],
  win_rate: ["Win rate", "The share of games won, with its 95% interval."],
  match_points: [
    "Match points",
    "What this format ranks by: a seed or a meeting won is worth 1, and a tie is split.",
  ],
  censored: [
    "Censored",
    "Games stopped at a cap. A solo score is then a lower bound; with two seats the cap's rule decides.",
  ],
  best: ["Best", "The highest score of a single game."],
  seeds: ["Seeds", "The seeds on which this player met another."],
  brier: [
    "Brier",
    "The squared error of the probabilities against the oracle's best options, from 0 to 2. Lower is better.",
  ],
  difference: [
    "Difference",
    "The first player less the second. Its 95% interval allows for stopping early.",
  ],
  decisions: ["Decisions", "How many decisions this player made."],
  size: ["n", "Games in a benchmark, positions in an exam."],
  ms: ["Time", "The model's time for the whole decision, without queueing and loading."],
  grade: [
    "Grade",
    "What the choice lost against the oracle's best option. It is blank until the game is graded.",
  ],
  loss: ["Loss", "The oracle's value of the best option, less that of the chosen one."],
};

export const explained = (key) => tip(...MEASURES[key]);
