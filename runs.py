"""Lists, shows, exports, resumes and deletes saved runs: the same as `arcade runs`."""

import sys

from decision_arcade.commands import main

if __name__ == "__main__":
    sys.exit(main(["runs", *sys.argv[1:]]))
