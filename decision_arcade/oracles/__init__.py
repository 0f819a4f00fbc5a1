"""Searches too heavy for an engine file. Engines import them on first use."""
