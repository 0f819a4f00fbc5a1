"""`bench_dino.py [games] [players...] [flags]`: Dino Run."""

import sys

from decision_arcade.commands.presets import preset

if __name__ == "__main__":
    sys.exit(preset(sys.argv[1:], "dino"))
