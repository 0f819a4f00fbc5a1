"""`bench_flappy.py [games] [players...] [flags]`: Flappy Bird."""

import sys

from decision_arcade.commands.presets import preset

if __name__ == "__main__":
    sys.exit(preset(sys.argv[1:], "flappy"))
