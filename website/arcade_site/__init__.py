"""The public site: exported runs, and a private queue of suggestions."""
