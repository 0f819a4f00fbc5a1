"""Stores a game's playthrough again, after a planned change to its rules or wording.

python scripts/write_playthroughs.py ID,ID
"""

import argparse
import json
import textwrap
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from decision_arcade import catalog
from decision_arcade.episode import Conditions
from decision_arcade.game import CONTROLS, AnyGame, Control
from decision_arcade.match import Match
from decision_arcade.players.baselines import baseline

FOLDER = Path(__file__).parents[1] / "tests" / "games" / "playthroughs"
SEED = 1
STEPS = 120


def _under(game: AnyGame, control: Control) -> Iterator[str]:
    # Not the oracle, which can change, or be missing, while the game stays as it is.
    player = baseline("greedy" if game.defines("greedy") else "random")
    match = Match(game, Conditions.of(game, control)._replace(max_steps=STEPS), SEED)
    questions = []
    while not match.over:
        questions.append(game.observe(match.state, control))
        match.step(player)
    yield f"\n## {control}"
    yield textwrap.fill(f"actions: {' '.join(match.actions)}", 100, break_on_hyphens=False)
    yield f"outcome: {list(match.outcome.scores)}, {match.outcome.reason}"
    yield f"checksum: {match.checksum}"
    yield f"all questions: {sha256(json.dumps(questions).encode()).hexdigest()}"
    for step in sorted({len(questions) // 2, len(questions) - 1}):
        state, instructions, options = questions[step]
        yield f"\nstep {step}\n{state}\n{instructions}"
        yield from (f"- {key}: {text}" for key, text in options)


def playthrough(game: AnyGame) -> str:
    """One seed under each control: its actions, its checksum, and two questions in full."""
    lines = (line for control in CONTROLS for line in _under(game, control))
    return "\n".join([f"# {game.id}, version {game.version}, seed {SEED}", *lines, ""])


def path(game: AnyGame) -> Path:
    return FOLDER / f"{game.id}.txt"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Store games' playthroughs again.")
    parser.add_argument("games", help="ID,ID or all")
    for chosen in catalog.select(parser.parse_args().games):
        path(chosen).write_text(playthrough(chosen), encoding="utf-8")
        print(f"wrote {path(chosen)}")
