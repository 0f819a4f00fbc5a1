"""Whole-game benchmarks and their guided set-up: the same as `arcade benchmark`."""

import sys

from decision_arcade.commands import main

if __name__ == "__main__":
    sys.exit(main(["benchmark", *sys.argv[1:]]))
