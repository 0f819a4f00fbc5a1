"""Small decision models play games, and you learn whether to believe the result."""

__version__ = "0.1.0"
