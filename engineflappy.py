"""Flappy Bird: flap or fall, through one gap after another."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import product
from types import MappingProxyType
from typing import NamedTuple

from decision_arcade.game import Control, Game, Json, Option, Outcome, Question
from decision_arcade.luck import Luck
from decision_arcade.rules import named_numbers

ROWS, COLUMNS = 10, 12
BIRD_COLUMN, START_ROW = 2, 5
SIGHT = COLUMNS - 1 - BIRD_COLUMN
FLAP_SPEED, TOP_SPEED = -2, 2
PIPES, SPACING = 100, 6
GAP, MAX_SHIFT = 4, 2
GAP_TOPS = range(1, ROWS - GAP)
"""Where a gap may start: there is pipe above and below every gap."""
REWARD = 10
SLIP = 0.05
"""How often the player that the oracle imagines presses the wrong key."""

KEYS = ("none", "flap")
PLANS = tuple("-".join(keys) for keys in product(KEYS, repeat=3))
_VERBS = {"none": "glide", "flap": "flap"}
INSTRUCTIONS = (
    "Choose the bird's control for this tick. Rows run from 0 at the ceiling to 9 at the floor. "
    "A flap sets the speed to rising 2; each glide slows the rise or speeds the fall by 1, up to "
    "falling 2. Be inside each pipe's gap when it arrives, and stay off the ceiling and the floor."
)
PLAN_INSTRUCTIONS = "Choose the bird's three-tick plan. Only its first control is played."


class State(NamedTuple):
    seed: int
    tick: int = 0
    row: int = START_ROW
    speed: int = 0
    passed: int = 0
    hit: str | None = None


class Scene(NamedTuple):
    """What the player sees. The hints, the guard and the oracle read nothing else."""

    row: int
    speed: int
    distance: int
    """Ticks until the nearest pipe."""
    gaps: tuple[int, ...]
    """The top row of each gap in sight, nearest first."""
    hit: str | None = None


@lru_cache(maxsize=512)
def _course(luck: Luck) -> tuple[int, ...]:
    tops = [(ROWS - GAP) // 2]
    for index in range(PIPES):
        near = [top for top in GAP_TOPS if abs(top - tops[-1]) <= MAX_SHIFT]
        tops.append(near[luck.below(len(near), "gap", index)])
    return tuple(tops[1:])


def _arrival(pipe: int) -> int:
    return SIGHT + SPACING * pipe


@cache
def _after(scene: Scene, key: str) -> Scene:
    """The scene a tick later, without any pipe that comes into sight on that tick."""
    speed = FLAP_SPEED if key == "flap" else min(scene.speed + 1, TOP_SPEED)
    row, distance, gaps = scene.row + speed, scene.distance - 1, scene.gaps
    if not 0 <= row < ROWS:
        return Scene(row, speed, distance, gaps, "ceiling" if row < 0 else "floor")
    if distance:
        return Scene(row, speed, distance, gaps)
    if gaps[0] <= row < gaps[0] + GAP:
        return Scene(row, speed, SPACING, gaps[1:])
    return Scene(row, speed, distance, gaps, "pipe")


@cache
def _path(scene: Scene, action: str) -> tuple[Scene, ...]:
    """Each tick of a key or a plan, as far as a crash or the last pipe."""
    path = [scene]
    for key in action.split("-"):
        if path[-1].gaps and not path[-1].hit:
            path.append(_after(path[-1], key))
    return tuple(path[1:])


@cache
def _safety(scene: Scene) -> float:
    """The chance of passing the pipes in sight for a perfect player that sometimes slips."""
    if scene.hit or not scene.gaps:
        return float(not scene.hit)
    worse, better = sorted(_safety(_after(scene, key)) for key in KEYS)
    return (1 - SLIP) * better + SLIP * worse


@cache
def _value(scene: Scene, action: str) -> float:
    best = max(_safety(_after(scene, key)) for key in KEYS)
    return round(_safety(_path(scene, action)[0]) / best, 3) if best else 0.0


@cache
def _guarded(scene: Scene) -> tuple[str, ...]:
    # Only a running clock, which plays past the guard, can leave no safe plan.
    return tuple(plan for plan in PLANS if _safety(_path(scene, plan)[-1])) or PLANS


def _speed_words(speed: int) -> str:
    return f"{'rising' if speed < 0 else 'falling'} {abs(speed)}" if speed else "hovering"


def _offset_words(rows: int) -> str:
    return f"{abs(rows)} {'up' if rows < 0 else 'down'}" if rows else "level"


@cache
def _scene_text(scene: Scene) -> str:
    sentences = [f"Bird: row {scene.row}, {_speed_words(scene.speed)}."]
    for index, (name, top) in enumerate(zip(("Next", "Later"), scene.gaps, strict=False)):
        edges = (_offset_words(edge - scene.row) for edge in (top, top + GAP - 1))
        arrives = scene.distance + SPACING * index
        sentences.append(f"{name} pipe in {arrives}: gap from {' to '.join(edges)}.")
    return " ".join(sentences)


@cache
def _hinted(scene: Scene, action: str) -> str:
    end = _path(scene, action)[-1]
    if end.hit:
        return f"crashes into the {end.hit}"
    # A key is placed against the pipe that it may be passing; a plan, against the one then ahead.
    top = (end.gaps if action in PLANS and end.gaps else scene.gaps)[0]
    if end.row < top:
        place = f"{top - end.row} above the gap"
    elif end.row >= top + GAP:
        place = f"{end.row - top - GAP + 1} below the gap"
    else:
        place = f"gap row {end.row - top + 1} of {GAP}"
    return f"row {end.row}, {_speed_words(end.speed)}, {place}"


def _option(scene: Scene, action: str, control: Control) -> Option:
    if control == "assisted":
        # The key spells the plan out, and eight plans share a small token budget.
        return Option(action, _hinted(scene, action))
    verb = _VERBS[action]
    return Option(action, verb if control == "raw" else f"{verb}: {_hinted(scene, action)}")


class Flappy(Game[State]):
    """A pipe arrives every 6 ticks, and each one passed scores 10.

    `flap` sets the speed to 2 rows a tick upward; `none` adds 1 downward, up to 2. A pipe, the
    ceiling or the floor ends the run, as does the 100th pipe. Under `assisted` the keys are
    three-tick plans such as `flap-none-none`, of which only the first control is played. A position
    reads `course 3, tick 40, row 5, speed -1`, where the course is the seed of its pipes.

    The oracle values a key by the chance of then passing the pipes in sight, for a perfect player
    that slips on 5% of ticks, as a share of the better key's chance. A certain crash is 0.
    """

    id = "flappy"
    title = "Flappy Bird"
    menu_order = 4
    max_steps = 2400
    score_range = (0, REWARD * PIPES)
    no_points = MappingProxyType(
        {"assisted": "the guard flies the bird: even the worst pick scores the full 1,000"}
    )
    columns = MappingProxyType({"pipes": "pipes passed", "hit": "what was hit"})
    blunder = 0.5
    tick_seconds = 0.18
    idle_action = "none"

    def reset(self, seed: int) -> State:
        return State(seed)

    def step(self, state: State, action: str) -> State:
        scene = self._scene(state)
        after = _path(scene, action)[0]
        passed = state.passed + len(scene.gaps) - len(after.gaps)
        return State(state.seed, state.tick + 1, after.row, after.speed, passed, after.hit)

    def outcome(self, state: State) -> Outcome:
        scores = (REWARD * state.passed,)
        if state.hit:
            return Outcome(scores, True, f"hit the {state.hit}")
        return Outcome(scores, True, "finished") if state.passed == PIPES else Outcome(scores)

    def all_keys(self, control: Control) -> tuple[str, ...]:
        return PLANS if control == "assisted" else KEYS

    def offered(self, state: State, control: Control) -> tuple[str, ...]:
        return _guarded(self._scene(state)) if control == "assisted" else KEYS

    def observe(self, state: State, control: Control) -> Question:
        scene = self._scene(state)
        options = tuple(_option(scene, key, control) for key in self.offered(state, control))
        instructions = PLAN_INSTRUCTIONS if control == "assisted" else INSTRUCTIONS
        return Question(_scene_text(scene), instructions, options)

    def greedy(self, state: State, keys: Sequence[str]) -> str:
        scene = self._scene(state)
        sinks_to = _after(scene, "none").row
        wanted = "flap" if sinks_to >= scene.gaps[0] + GAP else "none"
        return next((key for key in keys if key.startswith(wanted)), keys[0])

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        scene = self._scene(state)
        return {key: _value(scene, key) for key in keys}

    def phase(self, state: State) -> str:
        return "at a pipe" if _arrival(state.passed) - state.tick <= 2 else "between pipes"

    def stats(self, state: State) -> Mapping[str, float | str]:
        return {"pipes": state.passed, "hit": state.hit or "nothing"}

    def identity(self, state: State) -> str:
        return f"{state.seed} {state.tick} {state.row} {state.speed}"

    def position(self, state: State) -> str | None:
        if self.outcome(state).over:
            return None
        seed, tick, row, speed, _, _ = state
        return named_numbers.write(course=seed, tick=tick, row=row, speed=speed)

    def from_position(self, text: str, seed: int) -> State:
        ranges = {
            "course": named_numbers.COURSES,
            "tick": range(_arrival(PIPES - 1)),
            "row": range(ROWS),
            "speed": range(FLAP_SPEED, TOP_SPEED + 1),
        }
        course, tick, row, speed = named_numbers.read(text, ranges)
        return State(course, tick, row, speed, sum(_arrival(pipe) <= tick for pipe in range(PIPES)))

    def public(self, state: State) -> Json:
        """The sky, with row 0 at the top. A crashed bird's row may lie outside it.

        `{rows, columns, tick, score, passed, goal, hit: "pipe" | "ceiling" | "floor" | null,
        bird: {column, row, speed}, pipes: [{id, column, gap_top, gap_bottom}],
        forecasts: {key or plan: {rows: [row after each tick], hit}}}`

        A gap includes both its rows. A pipe keeps its `id` as it moves. A finished game has no
        forecasts.
        """
        course = _course(self.luck(state.seed))
        pipes = [
            {"id": pipe, "column": column, "gap_top": top, "gap_bottom": top + GAP - 1}
            for pipe, top in enumerate(course)
            if 0 <= (column := BIRD_COLUMN + _arrival(pipe) - state.tick) < COLUMNS
        ]
        actions = () if self.outcome(state).over else KEYS + PLANS
        paths = {action: _path(self._scene(state), action) for action in actions}
        return {
            "rows": ROWS,
            "columns": COLUMNS,
            "tick": state.tick,
            "score": REWARD * state.passed,
            "passed": state.passed,
            "goal": PIPES,
            "hit": state.hit,
            "bird": {"column": BIRD_COLUMN, "row": state.row, "speed": state.speed},
            "pipes": pipes,
            "forecasts": {
                action: {"rows": [scene.row for scene in path], "hit": path[-1].hit}
                for action, path in paths.items()
            },
        }

    def _scene(self, state: State) -> Scene:
        distance = _arrival(state.passed) - state.tick
        in_sight = 1 + (SIGHT - distance) // SPACING
        gaps = _course(self.luck(state.seed))[state.passed : state.passed + in_sight]
        return Scene(state.row, state.speed, distance, gaps)
