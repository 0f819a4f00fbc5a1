"""One fast runtime behind every local adapter, and the check that it decides as they do."""
