"""Everything that can take a seat: baselines, models, and what lies between a model and a game."""
