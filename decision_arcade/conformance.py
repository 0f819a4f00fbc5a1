"""Checks a game against the contract by playing it. `arcade check-game` and the tests run this."""

import copy
import json
import math
import os
import pickle
import re
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from inspect import getfile
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from decision_arcade import catalog
from decision_arcade.episode import Conditions
from decision_arcade.game import CONTROLS, AnyGame, Control, Game, Option, Outcome, Question
from decision_arcade.match import Match
from decision_arcade.players.baselines import baseline
from decision_arcade.turn import Turn

SEEDS = range(30)
ENOUGH_GAMES, ENOUGH_STEPS = 2, 200
"""Random games are played under each control until there are this many of both."""
READ_POSITIONS, PROBED_POSITIONS = 100, 8
_FEN = re.compile(r"(?:[pnbrqk1-8]{1,8}/){7}[pnbrqk1-8]{1,8} [wb]\b", re.IGNORECASE)


class Failure(NamedTuple):
    rule: str
    where: str
    detail: str

    def __str__(self) -> str:
        return f"{self.rule}: {self.detail} ({self.where})"


class BreachError(Exception):
    """The game did what the contract forbids."""


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BreachError(otherwise)


def _declarations(game: AnyGame) -> None:
    _require(game.seats in (1, 2), f"seats is {game.seats!r}, not 1 or 2")
    _require(isinstance(game.version, int), f"version is {game.version!r}, not a whole number")
    _require(game.max_steps >= 1, f"max_steps is {game.max_steps!r}")
    _require(0 < game.blunder <= 1, f"blunder is {game.blunder!r}, not a loss in 0..1")
    _require(game.idle_action or not game.tick_seconds, "tick_seconds needs an idle_action")
    _require(set(game.no_points) <= set(CONTROLS), "a key of no_points is not a control")


def _options(turn: Turn) -> None:
    question = turn.game.observe(turn.state, turn.control)
    _require(isinstance(question, Question), "observe must return a Question")
    _require(all(isinstance(each, Option) for each in question.options), "options must be Options")
    texts = [question.state, question.instructions, *(t for each in question.options for t in each)]
    _require(all(isinstance(text, str) for text in texts), "keys and texts must be strings")
    keys = question.keys
    _require(question.state and all(keys), "the state text or a key is empty")
    _require(len({key.lower() for key in keys}) == len(keys), f"keys repeat, case aside: {keys}")
    _require(tuple(turn.keys) == keys, f"offered gives {turn.keys} and observe gives {keys}")
    raw, hinted = (set(turn.game.offered(turn.state, control)) for control in CONTROLS[:2])
    _require(raw == hinted, f"only one of raw and hinted offers {sorted(raw ^ hinted)}")
    _require(turn.seat in range(turn.game.seats), f"to_move gives {turn.seat!r}")


def _text(turn: Turn) -> None:
    def oracle(*_: object) -> NoReturn:
        raise BreachError("observe calls values: no text may come from the oracle")

    without_oracle = copy.copy(turn.game)
    vars(without_oracle)["values"] = oracle
    text = without_oracle.observe(turn.state, turn.control).state
    _require(not _FEN.search(text), "a FEN loses its meaning in lower case: name the pieces")
    _require(
        not re.search(r"\d[\r\n]+\d", text),
        "numbers run together once line breaks are removed: name the rows",
    )


def _public(turn: Turn) -> None:
    _require_json("public", turn.game.public(turn.state))
    _require(isinstance(turn.game.phase(turn.state), str | None), "phase must be text or None")


def _require_json(method: str, value: object) -> None:
    _require(isinstance(value, dict), f"{method} must return a dict")
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise BreachError(f"{method} is not JSON: {error}") from error


def _steps(turn: Turn) -> None:
    game = turn.game
    for key in (*turn.keys, *([game.idle_action] if game.tick_seconds else [])):
        once, twice = game.step(turn.state, key), game.step(turn.state, key)
        _require(
            game.identity(once) == game.identity(twice),
            f"step {key!r} gives two different states: draw from self.luck(seed), and give the "
            "state a repr or the game an identity",
        )
        _scores(game, game.outcome(once))


def _greedy(turn: Turn) -> None:
    if turn.game.defines("greedy"):
        choice = turn.game.greedy(turn.state, turn.keys)
        _require(choice in turn.keys, f"greedy chose {choice!r}, which is not on offer")


def _oracle(turn: Turn) -> None:
    if len(turn.keys) > 1 and not turn.game.oracle_unavailable():
        values = dict(turn.game.values(turn.state, turn.keys))
        for key in turn.keys:
            _require(key in values, f"values leaves out {key!r}")
            _require(0 <= values[key] <= 1, f"values gives {key!r} {values[key]}, outside 0..1")
        _require(values == dict(turn.values()), "values differs between two calls")


def _position(turn: Turn) -> None:
    if (text := turn.game.position(turn.state)) is not None:
        again = turn.game.position(turn.game.from_position(text, turn.seed))
        _require(again == text, f"{text!r} comes back from from_position as {again!r}")


def _scores(game: AnyGame, outcome: Outcome) -> None:
    _require(isinstance(outcome, Outcome), "outcome must return an Outcome")
    scores = outcome.scores
    _require(isinstance(scores, tuple), f"scores must be a tuple, not {scores!r}")
    _require(len(scores) == game.seats, f"scores {scores} needs one number for each seat")
    _require(all(map(math.isfinite, scores)), f"scores {scores} are not finite")
    if game.seats == 1:
        low, high = game.score_range
        within = (low is None or scores[0] >= low) and (high is None or scores[0] <= high)
        _require(within, f"the score {scores[0]} is outside score_range {game.score_range}")
    elif outcome.over:
        _require(sorted(scores) in ([0, 1], [0.5, 0.5]), f"{scores} is no win, loss or draw")


def _ending(matches: Sequence[Match]) -> None:
    game = matches[0].game
    for match in matches:
        _scores(game, match.outcome)
        _require_json("public", game.public(match.state))
        stats = dict(game.stats(match.state))
        _require_json("stats", stats)
        _require(set(stats) <= set(game.columns), f"columns does not name all of {sorted(stats)}")
        if game.record_format:
            record = game.record(match.state, match.outcome, game.seat_names[: game.seats])
            _require(isinstance(record, str), "record must return text")
    _require(
        game.max_steps != Game.max_steps or not all(match.outcome.censored for match in matches),
        f"no random game ended in {game.max_steps:,} steps: end it in outcome, or set max_steps",
    )


def _snapshot(game: AnyGame, state: Any) -> tuple[str, bytes]:
    return game.identity(state), pickle.dumps(state)


def _play(game: AnyGame, control: Control, seed: int) -> tuple[Match, list[Turn]]:
    match, player = Match(game, Conditions.of(game, control), seed), baseline("random")
    turns: list[Turn] = []
    while not match.over:
        _require(match.keys, f"nothing is on offer at step {len(turns)} of an unfinished game")
        _require(len(turns) < game.max_steps, "at_cap must return an outcome that is over")
        turns.append(turn := match.turn())
        before = _snapshot(game, turn.state)
        match.step(player)
        _require(_snapshot(game, turn.state) == before, "step changed the state that it was given")
    return match, turns


def _digest(game: AnyGame, control: Control, seed: int) -> str:
    """A random game's checksum, with a sample of its questions."""
    match, turns = _play(game, control, seed)
    questions = [turn.question() for turn in _spread(turns, PROBED_POSITIONS)]
    return match.checksum + sha256(json.dumps(questions).encode()).hexdigest()


def _digests(game: AnyGame) -> str:
    return " ".join(_digest(game, control, SEEDS[1]) for control in CONTROLS)


def _same_in_a_new_process(game: AnyGame) -> None:
    """The other process has played no earlier game, and hashes strings differently."""
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    kind = type(game)
    source = game.id if kind.__module__.startswith("decision_arcade.") else getfile(kind)
    ran = subprocess.run(
        [sys.executable, "-P", "-m", __name__, source, game.id],
        env={**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    last_words = ran.stderr.strip().rpartition("\n")[2]
    _require(ran.returncode == 0, f"a new process cannot play it: {last_words}")
    _require(
        _digests(game) in ran.stdout,
        "a new process plays or words the same seed differently: look for hash(), the order of a "
        "set, or anything kept from earlier games",
    )


def _spread(turns: Sequence[Turn], most: int) -> Sequence[Turn]:
    return turns[:: math.ceil(len(turns) / most) or 1]


_READINGS = {"options": _options, "text": _text, "public": _public, "greedy": _greedy}
_PROBES = {"step": _steps, "oracle": _oracle, "position": _position}


class _Check:
    """One game's check. It keeps the first failure of each rule."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self.failures: dict[str, Failure] = {}

    @contextmanager
    def rule(self, name: str, where: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failures.setdefault(name, Failure(name, where, self._explain(error)))

    def _explain(self, error: Exception) -> str:
        if isinstance(error, BreachError):
            return str(error)
        source = Path(getfile(type(self.game)))
        frames = traceback.extract_tb(error.__traceback__)
        own = [f" at {source.name}:{f.lineno}" for f in frames if Path(f.filename) == source]
        return f"{type(error).__name__}{own[-1] if own else ''}: {error}"

    def under(self, control: Control) -> None:
        matches: list[Match] = []
        turns: list[Turn] = []
        for seed in SEEDS:
            with self.rule("play", f"{control}, seed {seed}"):
                match, played = _play(self.game, control, seed)
                matches.append(match)
                turns += played
            if "play" in self.failures:
                return
            if len(matches) >= ENOUGH_GAMES and len(turns) >= ENOUGH_STEPS:
                break
        with self.rule("ending", control):
            _require(turns, "every game is over before its first move")
            _ending(matches)
        for rules, most in ((_READINGS, READ_POSITIONS), (_PROBES, PROBED_POSITIONS)):
            for turn in _spread(turns, most):
                self._examine(turn, rules)
        with self.rule("text", control):
            self._texts_stay_apart(turns)
        with self.rule("luck", f"{control}, seed {SEEDS[0]}"):
            _require(
                _play(self.game, control, SEEDS[0])[0].checksum == matches[0].checksum,
                "the same seed gives another checksum after other play: draw from self.luck(seed)",
            )

    def _examine(self, turn: Turn, rules: Mapping[str, Callable[[Turn], None]]) -> None:
        where = f"{turn.control}, seed {turn.seed}, step {turn.step}"
        for name, holds in rules.items():
            with self.rule(name, where):
                before = _snapshot(self.game, turn.state)
                holds(turn)
                _require(_snapshot(self.game, turn.state) == before, "a call changed the state")

    def _texts_stay_apart(self, turns: Sequence[Turn]) -> None:
        seen: dict[str, str] = {}
        for turn in _spread(turns, ENOUGH_STEPS * 2):
            text = self.game.observe(turn.state, turn.control).state
            first = seen.setdefault("".join(text.lower().splitlines()), text)
            _require(first == text, f"{first!r} and {text!r} read alike in lower case on one line")


def check(game: AnyGame) -> list[Failure]:
    """How `game` breaks the contract under any control; empty if it does not."""
    run = _Check(game)
    with run.rule("declarations", type(game).__name__):
        _declarations(game)
    for control in CONTROLS:
        # A fault mostly shows under every control, and may spoil what is checked after it.
        if not run.failures:
            run.under(control)
    if not run.failures:
        with run.rule("luck", f"seed {SEEDS[1]}"):
            _same_in_a_new_process(game)
    return list(run.failures.values())


def named(name: str) -> list[AnyGame]:
    """The games of an engine file, or of `ID,ID` or `all`."""
    if not name.lower().endswith(".py"):
        return catalog.select(name)
    return catalog.games_in(catalog.import_file(Path(name).expanduser()))


if __name__ == "__main__":
    print(*(_digests(game) for game in named(sys.argv[1]) if game.id == sys.argv[2]))
