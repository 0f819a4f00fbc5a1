"""Teaches a model to play: oracle-labelled decisions, and tuning on them or on a user's own."""
