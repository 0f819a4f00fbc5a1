"""The web app on 127.0.0.1:8048: the same as `arcade serve`."""

import sys

from decision_arcade.commands import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
