"""The `bench*.py` scripts: `arcade benchmark` for one game, with positional arguments."""

from collections.abc import Sequence
from itertools import takewhile

from decision_arcade.commands import main


def preset(
    words: Sequence[str],
    game: str,
    number: str = "--games",
    always: Sequence[str] = (),
    flags: Sequence[str] = (),
) -> int:
    """Reads `[NUMBER] [PLAYER...] [FLAG...]`: `number` is the flag that NUMBER stands for."""
    players = list(takewhile(lambda word: not word.startswith("--") and word != "-h", words))
    given_flags = words[len(players) :]
    counted = [number, players.pop(0)] if players and players[0].lstrip("-").isdecimal() else []
    if players or always:
        named = {name for word in words for name in word.lower().split(",")}
        players = ["--players", *players, *(name for name in always if name not in named)]
    return main(["benchmark", "--game", game, *flags, *counted, *players, *given_flags])
