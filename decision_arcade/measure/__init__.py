"""Pure functions from results to figures: no files, no players, no clock."""
