"""`bench_chess.py [max_plies] [players...] [flags]`: a chess round-robin."""

import sys

from decision_arcade.commands.presets import preset

if __name__ == "__main__":
    sys.exit(preset(sys.argv[1:], "chess", "--max-plies", flags=["--format", "round-robin"]))
