"""Santorini without god powers, in GameBench's variant: the four workers play in a fixed order."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import permutations
from types import MappingProxyType
from typing import Literal, NamedTuple

from decision_arcade.errors import InputError
from decision_arcade.game import Control, Game, Json, Option, Outcome, Question
from decision_arcade.luck import Luck
from decision_arcade.oracles.scale import capped_loss_values
from decision_arcade.rules import santorini as rules
from decision_arcade.rules.santorini import DOME, SIZE, SQUARES, TOP, Floors, Workers

Stage = Literal["place", "move", "build"]

NAMES = {square: name for name, square in SQUARES.items()}
ROWS = [[f"{column}{row}" for column in "abcde"] for row in range(SIZE, 0, -1)]
OPENINGS = Luck("santorini", 0).shuffled(permutations(SQUARES.values(), 2), "openings")
LOSS_CAP = 800
"""In the search's units, where a worker's step up to level 1 is worth 100."""
INSTRUCTIONS: dict[Stage, str] = {
    "place": "Santorini: choose a square for your second worker. It will need room to move.",
    "move": "Santorini: move your worker, at most one level up. Reaching level 3 wins, and a "
    "worker that cannot move loses. Climb, and stop the rival.",
    "build": "Santorini: add a level next to your worker. Workers climb one level a move, and "
    "level 3 wins. Build steps for yourself, not for the rival.",
}
_POSITION = re.compile(r"((?:[0-4]{5}/){4}[0-4]{5})((?:[a-e][1-5]){2,4})(place|move|build)")


class State(NamedTuple):
    floors: Floors
    workers: Workers
    stage: Stage
    turn: int
    """Whose turn it is, from 0 to 3. Even workers are the first seat's."""


@lru_cache(maxsize=4096)
def _names(squares: int) -> tuple[str, ...]:
    return tuple(name for name, square in SQUARES.items() if square & squares)


def _targets(state: State) -> int:
    floors, workers, stage, _ = state
    if stage == "move":
        return rules.steps(floors, workers, workers[0])
    return rules.builds(floors, workers) if stage == "build" else rules.free(floors, workers)


def _after(state: State, square: int) -> State:
    floors, workers, stage, turn = state
    if stage == "move":
        return State(floors, rules.moved(workers, square), "build", turn)
    if stage == "build":
        floors = rules.built(floors, square)
    else:
        workers = rules.moved(workers, square)
    return State(floors, rules.passed(workers), "move" if workers[1] else "place", (turn + 1) % 4)


def _on_top(state: State) -> bool:
    return bool(state.workers[0] & state.floors[TOP - 1])


def _endings(state: State, key: str) -> list[State]:
    """Each way for the turn to end after this choice. A move to the top level has none."""
    after = _after(state, SQUARES[key])
    if after.stage != "build":
        return [after]
    return [] if _on_top(after) else [_after(after, SQUARES[at]) for at in _names(_targets(after))]


def _result(state: State, key: str) -> int:
    """1 if the choice can win this turn, -1 if nothing then stops the rival's win, else 0."""
    replies = [(_targets(end), end.floors[TOP - 1]) for end in _endings(state, key)]
    if not replies or not all(steps for steps, _ in replies):
        return 1
    return -all(steps & tops for steps, tops in replies)


def _climbers(state: State, key: str) -> tuple[int, int]:
    """The level that each side, the builder's first, could climb to on a new block, or 0."""
    site, workers = SQUARES[key], state.workers
    floors = rules.built(state.floors, site)
    able = [bool(rules.climbs(floors, workers, worker) & site) for worker in workers]
    level = rules.level(floors, site)
    return level * any(able[::2]), level * any(able[1::2])


def _hints(state: State, key: str) -> Iterable[str]:
    floors, workers, stage, _ = state
    square, result = SQUARES[key], _result(state, key)
    level, there = rules.level(floors, square), rules.moved(workers, square)
    exits = rules.steps(floors, there, square).bit_count() if level < TOP else 0
    room = f"{exits} exit{'s' * (exits != 1)}"
    if stage == "place":
        yield room
    elif stage == "move":
        rise = level - rules.level(floors, workers[0])
        yield f"{'up to' if rise > 0 else 'down to' if rise else 'stays on'} level {level}"
        if result > 0:
            yield "wins" if level == TOP else "can trap the rival"
        elif result == 0:
            yield room
            if rules.climbs(floors, there, square):
                yield f"beside level {level + 1}"
    else:
        yield "dome" if level + 1 == DOME else f"makes level {level + 1}"
        if result > 0:
            yield "traps the rival and wins"
        elif result == 0:
            sides = zip(("you", "rival"), _climbers(state, key), strict=True)
            if able := [side for side, climbs in sides if climbs]:
                yield f"{' and '.join(able)} can climb it"
    if result < 0:
        yield "rival can then win"


def _rank(state: State, key: str) -> tuple[int, int, int]:
    """The plain ranking behind `greedy`."""
    square = SQUARES[key]
    if state.stage == "build":
        own, rival = _climbers(state, key)
        height = own - rival
    else:
        height = rules.level(state.floors, square)
    return _result(state, key), height, rules.centrality(square)


def _levels(state: State) -> list[list[int]]:
    return [[rules.level(state.floors, SQUARES[name]) for name in row] for row in ROWS]


def _state_text(state: State) -> str:
    def spot(worker: int) -> str:
        return (
            f"{NAMES[worker]} level {rules.level(state.floors, worker)}" if worker else "unplaced"
        )

    active, rival, partner, last = map(spot, state.workers)
    rows = (
        f"Row {SIZE - index}: {' '.join(map(str, row))}."
        for index, row in enumerate(_levels(state))
    )
    return "\n".join(
        [
            "Levels in columns a to e; 4 is a dome.",
            *rows,
            f"Your worker to {state.stage}: {active}.",
            f"Then play, in order: rival {rival}, yours {partner}, rival {last}.",
        ]
    )


class Santorini(Game[State]):
    """Keys are squares, `a1` to `e5`: where to place, to move or to build, as the question says.

    The seed places each side's first worker, and the players place the second. The workers then
    take turns in that order, each moving and then building. Moving up to level 3 wins. A side
    loses when its worker has no move on its turn.

    `--position` takes the levels of rows 5 to 1, the workers from the active one on, and the
    stage: `00000/01200/00300/00000/00000 c4 a1 e5 d2 move`.

    The oracle searches four turns. A value is 1 minus the loss against the best option, as a share
    of 800, where a step up to level 1 is worth 100 and a won or lost game more than the cap. Losing
    0.25 is a blunder.
    """

    id = "santorini"
    title = "Santorini"
    menu_order = 7
    seats = 2
    seat_names = ("blue", "grey")
    max_steps = 2 + 2 * DOME * len(SQUARES)  # Never reached: every turn adds a block.
    distinct_seeds = len(OPENINGS)
    columns = MappingProxyType({"level": "final level"})
    blunder = 0.25

    def reset(self, seed: int) -> State:
        return State((0, 0, 0, 0), (0, 0, *OPENINGS[seed % len(OPENINGS)]), "place", 2)

    def step(self, state: State, action: str) -> State:
        return _after(state, SQUARES[action])

    def to_move(self, state: State) -> int:
        return state.turn % 2

    def outcome(self, state: State) -> Outcome:
        seat = float(state.turn % 2)
        if _on_top(state):
            return Outcome((1 - seat, seat), True, "reached level 3")
        if not _targets(state):
            return Outcome((seat, 1 - seat), True, "worker trapped")
        return Outcome((0.5, 0.5))

    def all_keys(self, control: Control) -> tuple[str, ...]:
        return tuple(SQUARES)

    def offered(self, state: State, control: Control) -> tuple[str, ...]:
        keys = _names(_targets(state))
        if control != "assisted":
            return keys
        results = {key: _result(state, key) for key in keys}
        best = max(results.values())
        return tuple(key for key in keys if results[key] == best)

    def observe(self, state: State, control: Control) -> Question:
        def text(key: str) -> str:
            hints = () if control == "raw" else _hints(state, key)
            return ", ".join([f"{state.stage} {key}", *hints])

        options = tuple(Option(key, text(key)) for key in self.offered(state, control))
        return Question(_state_text(state), INSTRUCTIONS[state.stage], options)

    def greedy(self, state: State, keys: Sequence[str]) -> str:
        return max(keys, key=lambda key: _rank(state, key))

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        from decision_arcade.oracles.santorini_search import best_worth

        endings = ([(end.floors, end.workers) for end in _endings(state, key)] for key in keys)
        return capped_loss_values(keys, list(map(best_worth, endings)), LOSS_CAP)

    def phase(self, state: State) -> str:
        if state.stage == "place":
            return "placement"
        blocks = sum(floor.bit_count() for floor in state.floors)
        return "opening" if blocks < 10 else "middlegame" if blocks < 25 else "endgame"

    def stats(self, state: State) -> Mapping[str, Sequence[float]]:
        levels = [rules.level(state.floors, worker) for worker in state.workers]
        return {"level": [max(levels[(seat + state.turn) % 2 :: 2]) for seat in range(2)]}

    def identity(self, state: State) -> str:
        return str(state[:])

    def position(self, state: State) -> str:
        rows = "/".join("".join(map(str, row)) for row in _levels(state))
        return " ".join([rows, *(NAMES[at] for at in state.workers if at), state.stage])

    def from_position(self, text: str, seed: int) -> State:
        found = _POSITION.fullmatch("".join(text.lower().replace(",", " ").split()))
        if not found:
            raise InputError(
                "a position is five rows of levels from 0 to 4, the workers' squares, and place, "
                "move or build, such as 00000/01200/00300/00000/00000 c4 a1 e5 d2 move"
            )
        names = [name for row in ROWS for name in row]
        levels = dict(zip(names, map(int, found[1].replace("/", "")), strict=True))
        blocks = [SQUARES[name] for name, level in levels.items() for _ in range(level)]
        floors = reduce(rules.built, blocks, (0, 0, 0, 0))
        standing = re.findall("..", found[2])
        if len(set(standing)) < len(standing):
            raise InputError("two workers stand on one square")
        if high := [name for name in standing if levels[name] >= TOP]:
            raise InputError(f"the worker on {high[0]} is above level 2")
        squares = [SQUARES[name] for name in standing]
        if found[3] == "place":
            if blocks or len(squares) == 4:
                raise InputError("placing needs a board of zeros and two or three workers")
            *_, rival, partner, last = 0, *squares
            return State(floors, (0, rival, partner, last), "place", len(squares))
        if len(squares) < 4:
            raise InputError(f"to {found[3]}, all four workers must be on the board")
        active, rival, partner, last = squares
        stage: Stage = "move" if found[3] == "move" else "build"
        # Each turn adds one block, so their number says whose turn it is.
        state = State(floors, (active, rival, partner, last), stage, len(blocks) % 4)
        if stage == "build" and not _targets(state):
            raise InputError(f"the worker on {standing[0]} has nowhere to build")
        return state

    def public(self, state: State) -> Json:
        """The board, with squares named as keys are. Column a is on the left and row 5 on top.

        `{squares: [[name] x 5] x 5, levels: [[0 to 4, where 4 is a dome] x 5] x 5,
        workers: [{id: 0 to 3, seat, square, active}], seat: the one to move,
        stage: "place" | "move" | "build", targets: [square], winner: seat | null}`

        A worker keeps its `id` all game, and is listed once it is placed. `targets` are the legal
        keys, before any guard; a finished game has none.
        """
        outcome = self.outcome(state)
        ids = {(state.turn + wait) % 4: at for wait, at in enumerate(state.workers) if at}
        return {
            "squares": ROWS,
            "levels": _levels(state),
            "workers": [
                {"id": each, "seat": each % 2, "square": NAMES[at], "active": each == state.turn}
                for each, at in sorted(ids.items())
            ],
            "seat": self.to_move(state),
            "stage": state.stage,
            "targets": [] if outcome.over else list(_names(_targets(state))),
            "winner": outcome.scores.index(1) if outcome.over else None,
        }
