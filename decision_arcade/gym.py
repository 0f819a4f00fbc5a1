"""Every game as a Gymnasium environment. Importing this registers `DecisionArcade/<id>-v<N>`."""

import string
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from decision_arcade import catalog
from decision_arcade.episode import TRAINING_SEEDS, Conditions
from decision_arcade.errors import BackendError, InputError
from decision_arcade.game import DEFAULT_CONTROL, Control, Json
from decision_arcade.match import Match, stand_in
from decision_arcade.players.wrap import as_player

SLOTS = 256
"""The number of actions of a game without `all_keys`: action i is its i-th offered key."""
_MAX_CHARACTERS = 100_000


class _AnyText(spaces.Text):
    """Gymnasium's text space admits only a listed alphabet, and a game may use any."""

    def __init__(self) -> None:
        super().__init__(_MAX_CHARACTERS, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


class ArcadeEnv(gymnasium.Env[Json, np.int64]):
    """The observation is the question that a model would get, and a mask of the offered actions.

    A solo game rewards each gain in score. A two-seat game rewards 1, 0 or -1 at its end, and
    `opponent` (any player) moves inside `step`. A masked action counts as an invalid reply: a
    random option is played, and `info["invalid"]` says so.
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        game: str,
        control: Control = DEFAULT_CONTROL,
        opponent: object = "random",
        seat: int = 0,
        max_plies: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.game = catalog.game(game)
        if seat not in range(self.game.seats):
            raise InputError(f"{self.game.id} has no seat {seat}")
        self.render_mode = render_mode
        self._conditions = Conditions.of(self.game, control, max_plies)
        self._seat = seat
        self._opponent = as_player(opponent)
        if self.game.seats == 2 and (reason := self._opponent.unavailable(self.game)):
            raise InputError(f"{self._opponent.label} is unavailable: {reason}")
        self._numbers = {key: n for n, key in enumerate(self.game.all_keys(control) or ())}
        self._size = len(self._numbers) or SLOTS
        self.action_space = spaces.Discrete(self._size)
        texts = {name: _AnyText() for name in ("state", "instructions", "options")}
        mask = spaces.MultiBinary(self._size)
        self.observation_space = spaces.Dict({**texts, "action_mask": mask})

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Json, Json]:
        """A seed gives the game that benchmarks play on it. Without one, none that they do."""
        super().reset(seed=seed)
        if seed is None:
            seed = int(self.np_random.integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop))
        self._match = Match(self.game, self._conditions, seed)
        self._let_opponent_move()
        return self._observation(), self._info()

    def step(self, action: np.int64) -> tuple[Json, float, bool, bool, Json]:
        match = self._match
        if match.over:
            raise gymnasium.error.ResetNeeded("the game is over")
        before = match.outcome.scores[self._seat]
        key = self._offered().get(int(action))
        match.play(stand_in(match.turn()) if key is None else key)
        self._let_opponent_move()
        score = match.outcome.scores[self._seat]
        reward = score - before if self.game.seats == 1 else (2 * score - 1) * match.over
        truncated = match.outcome.censored
        info = self._info() | {"invalid": key is None}
        return self._observation(), float(reward), match.over and not truncated, truncated, info

    def render(self) -> Any:
        return self._observation()["state"] if self.render_mode == "ansi" else None

    def action_masks(self) -> NDArray[np.int8]:
        """Under the name that sb3-contrib's MaskablePPO calls."""
        mask = np.zeros(self._size, np.int8)
        mask[list(self._offered())] = 1
        return mask

    def public(self) -> Json:
        """The board as the pages draw it, for an agent that reads no text."""
        return self.game.public(self._match.state)

    def _let_opponent_move(self) -> None:
        while not self._match.over and self._match.seat != self._seat:
            self._match.step(self._opponent)
        if self._match.error:
            raise BackendError(self._match.error)

    def _offered(self) -> dict[int, str]:
        keys = self._match.keys
        if self._numbers:
            return {self._numbers[key]: key for key in keys}
        if len(keys) > SLOTS:
            raise InputError(f"{self.game.id} offers over {SLOTS} keys, so it needs `all_keys`")
        return dict(enumerate(keys))

    def _observation(self) -> Json:
        state = instructions = options = ""
        if not self._match.over:
            state, instructions, offered = self._match.turn().question()
            options = "\n".join(f"{key}: {text}" for key, text in offered)
        texts = {"state": state, "instructions": instructions, "options": options}
        return texts | {"action_mask": self.action_masks()}

    def _info(self) -> Json:
        match = self._match
        return {
            "seed": match.seed,
            "score": match.outcome.scores[self._seat],
            "actions": tuple((key, number) for number, key in self._offered().items()),
        }


for _game in catalog.games():
    gymnasium.register(
        f"DecisionArcade/{_game.id}-v{_game.version}",
        f"{__name__}:ArcadeEnv",
        kwargs={"game": _game.id},
    )
