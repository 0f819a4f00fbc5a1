"""Plans runs, plays them, and turns what was played into reports."""
