"""The SQLite file that holds runs, episodes and traces."""
