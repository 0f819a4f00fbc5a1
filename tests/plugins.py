"""Small games and players, written to files as a user would write them."""

from textwrap import dedent

COINS = """
    from typing import NamedTuple

    from decision_arcade.game import Game, Option, Outcome, Question

    class State(NamedTuple):
        seed: int
        toss: int = 0
        score: int = 0

    class Coins(Game):
        '''Name the face that the coin shows, ten times.'''

        id = "coins"
        version = 1
        score_range = (0, 10)

        def face(self, state):
            return ("heads", "tails")[self.luck(state.seed).below(2, "toss", state.toss)]

        def reset(self, seed):
            return State(seed)

        def observe(self, state, control):
            options = (Option("heads", "heads"), Option("tails", "tails"))
            return Question(f"It shows {self.face(state)}.", "Name the face.", options)

        def step(self, state, action):
            return State(state.seed, state.toss + 1, state.score + (action == self.face(state)))

        def outcome(self, state):
            return Outcome((state.score,), over=state.toss == 10, reason="ten tosses")

        def values(self, state, keys):
            return {key: float(key == self.face(state)) for key in keys}
"""

PLAYERS = """
    import contextlib, itertools, os, signal, time
    from pathlib import Path

    def reader(state, instructions, criteria):
        return {key: float(key in state) for key in criteria}

    def first(state, instructions, criteria):
        return {key: float(index == 0) for index, key in enumerate(criteria)}

    def chatty(*question):
        print("thinking")
        return reader(*question)

    def native(*question):
        os.write(1, b"thinking")
        return reader(*question)

    def slow(*question):
        time.sleep(0.01)
        return first(*question)

    def broken(*question):
        raise RuntimeError("no luck")

    def garbled(*question):
        raise RuntimeError("cut in half: " + chr(0xD83D))

    def flaky(*question):
        if Path(__file__).with_name("down").exists() and "tails" in question[0]:
            raise RuntimeError("down")
        return first(*question)

    def nonsense(*question):
        return {"edge": 1.0}

    calls = itertools.count()

    def doomed(*question):
        '''After the calls that the file `fuse` names, one process sends itself a signal.'''
        fuse = Path(__file__).with_name("fuse")
        with contextlib.suppress(FileNotFoundError):
            after, name = fuse.read_text().split()
            if next(calls) == int(after):
                fuse.unlink()
                os.kill(os.getpid(), getattr(signal, name))
                time.sleep(0.3)
        return first(*question)
"""


class Plugins:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.write("enginecoins.py", COINS)
        self.write("players.py", PLAYERS)

    def write(self, name, source):
        (self.folder / name).write_text(dedent(source))

    def player(self, name, label=None):
        return f"{label or name}=py:{self.folder / 'players.py'}:{name}"

    def light_fuse(self, calls, signal_name):
        self.write("fuse", f"{calls} {signal_name}")
