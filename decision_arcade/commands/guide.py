"""The guided set-up of `arcade benchmark`, which ends in a command that can be typed next time."""

import shlex

import questionary
from questionary import Choice

from decision_arcade import catalog
from decision_arcade.commands import main
from decision_arcade.game import DEFAULT_CONTROL
from decision_arcade.players import specs
from decision_arcade.runner.plan import DEFAULT_GAMES, MAX_GAMES

_CONTROLS = {
    "raw": "every legal action, bare",
    "hinted": "every legal action, with its consequences",
    "assisted": "hints, after a guard has removed bad actions",
}
_FORMATS = {
    "average": "rank by mean score",
    "versus": "each seed's point goes to its top scorer",
    "round-robin": "every pair, seed by seed",
}


def _several(prompt: str, choices: list[Choice]) -> list[str]:
    question = questionary.checkbox(
        prompt, choices, validate=lambda picked: bool(picked) or "pick at least one, with space"
    )
    return list(question.unsafe_ask())


def _one(prompt: str, meanings: dict[str, str], default: str) -> str:
    choices = [Choice(f"{name}: {meaning}", name) for name, meaning in meanings.items()]
    return str(questionary.select(prompt, choices, default=default).unsafe_ask())


def _is_count(text: str) -> bool | str:
    return (text.isdecimal() and 1 <= int(text) <= MAX_GAMES) or f"1 to {MAX_GAMES:,}"


def _ask_for_words() -> list[str]:
    games = [
        Choice(game.title or game.id, game.id, checked=index == 0)
        for index, game in enumerate(catalog.games())
    ]
    words = ["--game", ",".join(_several("Games", games))]
    everyone = [
        Choice(each.label, disabled=each.unavailable(), checked=each.label in ("random", "greedy"))
        for each in specs.everyone()
    ]
    players = _several("Players", everyone)
    count = questionary.text("Seeds of each game", str(DEFAULT_GAMES), _is_count).unsafe_ask()
    words += ["--players", *players, "--games", count]
    words += ["--control", _one("How much the engine helps", _CONTROLS, DEFAULT_CONTROL)]
    if len(players) > 1:
        words += ["--format", _one("Format", _FORMATS, "average")]
    return words


def guide() -> int:
    words = ["benchmark", *_ask_for_words()]
    print(f"\nThe same run, next time:\n  {shlex.join(['arcade', *words])}\n")
    return main(words) if questionary.confirm("Start now?").unsafe_ask() else 0
