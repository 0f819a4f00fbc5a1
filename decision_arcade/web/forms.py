"""Fields that several routes share."""

from typing import Annotated

from pydantic import Field

from decision_arcade.episode import MAX_PLIES, MAX_SEED, WAITING_CLOCK, Conditions
from decision_arcade.game import DEFAULT_CONTROL, AnyGame, Control
from decision_arcade.runner.validation import AnyCase
from decision_arcade.web.messages import Form

Name = Annotated[str, Field(max_length=1000)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]


class ConditionsForm(Form):
    control: Annotated[Control, AnyCase] = DEFAULT_CONTROL
    clock: Name = WAITING_CLOCK
    max_plies: Annotated[int, Field(ge=1, le=MAX_PLIES)] | None = None

    def conditions(self, game: AnyGame) -> Conditions:
        return Conditions.of(game, self.control, self.max_plies, self.clock)
