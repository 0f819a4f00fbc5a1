"""Dino Run: jump the cacti, duck the low birds, and stay down under the high ones."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from types import MappingProxyType
from typing import NamedTuple

from decision_arcade.game import Control, Game, Json, Option, Outcome, Question
from decision_arcade.luck import Luck
from decision_arcade.rules import named_numbers

COLUMNS = 24
RUNNER_COLUMN = 3
SIGHT = COLUMNS - 1 - RUNNER_COLUMN
STANDING, DUCKING = 1.8, 0.8
HEIGHTS = (0, 2, 3, 3, 2)
"""The runner's height by the ticks since it jumped. The tick after the last one lands."""
OBSTACLES = 100
ARRIVALS = tuple(accumulate(max(8, 12 - index // 12) for index in range(OBSTACLES)))
"""The tick on which each obstacle reaches the runner."""
REWARD = 10
GUARD_WAKES = 3

CACTUS, LOW_BIRD, HIGH_BIRD = "cactus", "low bird", "high bird"
FILLS = {CACTUS: (0.0, 1.2), LOW_BIRD: (1.1, 3.2), HIGH_BIRD: (3.7, 4.8)}
_DECK = (CACTUS,) * 5 + (LOW_BIRD,) * 3 + (HIGH_BIRD,) * 2

# Calmest first: the oracle takes the first of equally good keys.
KEYS = ("none", "duck", "jump")
_VERBS = {"none": "keep running", "duck": "duck down", "jump": "jump up"}
_POSES = (
    "on the ground",
    *(
        f"in the air at height {HEIGHTS[air]}, lands in {len(HEIGHTS) - air}"
        for air in range(1, len(HEIGHTS))
    ),
)
INSTRUCTIONS = (
    "Choose the runner's control for this tick. Distances are in ticks. A jump stays in the air "
    "for 4 ticks and cannot be cancelled. Be in the air when a cactus arrives, duck on the ground "
    "as a low bird arrives, and be on the ground when a high bird arrives."
)
CUTTING_IT_FINE = 0.8
"""The value of a safe key that leaves a single tick on which to jump a cactus."""


class State(NamedTuple):
    seed: int
    tick: int = 0
    air: int = 0
    """Ticks since the jump began, or 0 on the ground."""
    ducking: bool = False
    cleared: int = 0
    hit: str | None = None


class Scene(NamedTuple):
    """All that bears on a choice: obstacles are so far apart that only the nearest does."""

    air: int
    kind: str
    distance: int


@lru_cache(maxsize=512)
def _course(luck: Luck) -> tuple[str, ...]:
    return tuple(_DECK[luck.below(len(_DECK), "obstacle", index)] for index in range(OBSTACLES))


def _move(air: int, key: str) -> tuple[int, bool]:
    """The runner's `air` and `ducking` a tick later. It may duck as it lands."""
    air = (air + 1) % len(HEIGHTS) if air or key == "jump" else 0
    return air, key == "duck" and not air


def _body(ducking: bool) -> float:
    return DUCKING if ducking else STANDING


def _collides(air: int, ducking: bool, kind: str) -> bool:
    bottom, top = FILLS[kind]
    return HEIGHTS[air] < top and HEIGHTS[air] + _body(ducking) > bottom


@cache
def _passable(scene: Scene, key: str) -> bool:
    """Whether some way of playing on after `key` clears the obstacle."""
    air, ducking = _move(scene.air, key)
    if scene.distance == 1:
        return not _collides(air, ducking, scene.kind)
    return any(_passable(Scene(air, scene.kind, scene.distance - 1), then) for then in KEYS)


@cache
def _value(scene: Scene, key: str) -> float:
    if not _passable(scene, key):
        return 0.0
    air, _ = _move(scene.air, key)
    distance_on_ground = scene.distance - 1 - (len(HEIGHTS) - air if air else 0)
    return CUTTING_IT_FINE if scene.kind == CACTUS and distance_on_ground == 1 else 1.0


@cache
def _guarded(scene: Scene) -> tuple[str, ...]:
    if scene.distance > GUARD_WAKES:
        return ("none",)
    keys = tuple(key for key in KEYS if not (scene.air and key == "jump"))
    return tuple(key for key in keys if scene.distance > 1 or _passable(scene, key)) or keys


@cache
def _hinted(scene: Scene, key: str) -> str:
    air, ducking = _move(scene.air, key)
    text = f"{_VERBS[key]}: height {HEIGHTS[air]}{', ducking' if ducking else ''}"
    return text if _passable(scene, key) else f"{text}, crashes into the {scene.kind}"


class Dino(Game[State]):
    """Obstacles come one column nearer each tick, and each one cleared scores 10.

    A cactus must be jumped, a low bird ducked, and a high bird passed on the ground. A jump gives
    heights 2, 3, 3, 2, 0 and cannot be cancelled. The run ends on a crash or after 100 obstacles.
    A position reads `course 3, tick 40, air 0`: the seed of its obstacles, and last the ticks
    since a jump began.

    The oracle values a key at 0 if it makes a crash certain, at 0.8 if it leaves a single tick on
    which to jump a cactus, and otherwise at 1.
    """

    id = "dino"
    title = "Dino Run"
    menu_order = 2
    max_steps = 2400
    score_range = (0, REWARD * OBSTACLES)
    columns = MappingProxyType({"cleared": "obstacles cleared", "hit": "what was hit"})
    blunder = 0.5
    tick_seconds = 0.18
    idle_action = "none"

    def reset(self, seed: int) -> State:
        return State(seed)

    def step(self, state: State, action: str) -> State:
        seed, tick, air, _, cleared, _ = state
        air, ducking = _move(air, action)
        if ARRIVALS[cleared] == tick + 1:
            kind = _course(self.luck(seed))[cleared]
            if _collides(air, ducking, kind):
                return State(seed, tick + 1, air, ducking, cleared, kind)
            cleared += 1
        return State(seed, tick + 1, air, ducking, cleared)

    def outcome(self, state: State) -> Outcome:
        scores = (REWARD * state.cleared,)
        if state.hit:
            return Outcome(scores, True, f"hit a {state.hit}")
        return Outcome(scores, True, "finished") if state.cleared == OBSTACLES else Outcome(scores)

    def all_keys(self, control: Control) -> tuple[str, ...]:
        return KEYS

    def offered(self, state: State, control: Control) -> tuple[str, ...]:
        return _guarded(self._scene(state)) if control == "assisted" else KEYS

    def observe(self, state: State, control: Control) -> Question:
        scene = self._scene(state)
        nearest, *later = (f"{kind} in {far}" for _, kind, far in self._track(state, nearest=1))
        text = f"Runner: {_POSES[state.air]}. Next: {nearest}."
        if later:
            text += f" Later: {', '.join(later)}."
        options = tuple(
            Option(key, _VERBS[key] if control == "raw" else _hinted(scene, key))
            for key in self.offered(state, control)
        )
        return Question(text, INSTRUCTIONS, options)

    def greedy(self, state: State, keys: Sequence[str]) -> str:
        _, kind, distance = self._scene(state)
        wanted = {CACTUS: "jump", LOW_BIRD: "duck"}.get(kind) if distance <= 2 else None
        return next((key for key in keys if key == wanted), keys[0])

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        scene = self._scene(state)
        return {key: _value(scene, key) for key in keys}

    def phase(self, state: State) -> str:
        return self._scene(state).kind

    def stats(self, state: State) -> Mapping[str, float | str]:
        return {"cleared": state.cleared, "hit": state.hit or "nothing"}

    def identity(self, state: State) -> str:
        return f"{state.seed} {state.tick} {state.air} {state.ducking} {state.hit}"

    def position(self, state: State) -> str | None:
        if self.outcome(state).over:
            return None
        return named_numbers.write(course=state.seed, tick=state.tick, air=state.air)

    def from_position(self, text: str, seed: int) -> State:
        ranges = {
            "course": named_numbers.COURSES,
            "tick": range(ARRIVALS[-1]),
            "air": range(len(HEIGHTS)),
        }
        course, tick, air = named_numbers.read(text, ranges)
        return State(course, tick, air, cleared=bisect_right(ARRIVALS, tick))

    def public(self, state: State) -> Json:
        """The track, with heights measured up from the ground.

        `{columns, tick, score, cleared, goal, hit: kind | null,
        runner: {column, height, body, ducking, airborne},
        obstacles: [{id, kind: "cactus" | "low bird" | "high bird", column, bottom, top, hit}]}`

        The runner fills `height` to `height + body`. An obstacle keeps its `id` as it moves.
        """
        runner = {
            "column": RUNNER_COLUMN,
            "height": HEIGHTS[state.air],
            "body": _body(state.ducking),
            "ducking": state.ducking,
            "airborne": state.air > 0,
        }
        obstacles = [
            {
                "id": index,
                "kind": kind,
                "column": RUNNER_COLUMN + distance,
                "bottom": FILLS[kind][0],
                "top": FILLS[kind][1],
                "hit": distance == 0 and state.hit is not None,
            }
            for index, kind, distance in self._track(state, nearest=-RUNNER_COLUMN)
        ]
        return {
            "columns": COLUMNS,
            "tick": state.tick,
            "score": REWARD * state.cleared,
            "cleared": state.cleared,
            "goal": OBSTACLES,
            "hit": state.hit,
            "runner": runner,
            "obstacles": obstacles,
        }

    def _scene(self, state: State) -> Scene:
        kind = _course(self.luck(state.seed))[state.cleared]
        return Scene(state.air, kind, ARRIVALS[state.cleared] - state.tick)

    def _track(self, state: State, nearest: int) -> list[tuple[int, str, int]]:
        """The number, kind and distance of each obstacle in sight, from `nearest` on."""
        course = _course(self.luck(state.seed))
        first = bisect_right(ARRIVALS, state.tick + nearest - 1)
        end = bisect_right(ARRIVALS, state.tick + SIGHT)
        return [(index, course[index], ARRIVALS[index] - state.tick) for index in range(first, end)]
