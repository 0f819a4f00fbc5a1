"""`bench.py [games] [players...] [flags]`: 2048, always with `random` and `greedy`."""

import sys

from decision_arcade.commands.presets import preset

if __name__ == "__main__":
    sys.exit(preset(sys.argv[1:], "2048", always=["random", "greedy"]))
