import sys

from decision_arcade.commands import main

sys.exit(main())
