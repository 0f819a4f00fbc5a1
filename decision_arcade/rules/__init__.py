"""Rules and tables too long for an engine file."""
