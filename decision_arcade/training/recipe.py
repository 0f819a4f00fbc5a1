"""What a training run was asked to do, and how far it has come. Both are kept in its folder."""

from pydantic import BaseModel

from decision_arcade.game import DEFAULT_CONTROL, Control

SCRATCH = "scratch"


class Recipe(BaseModel, frozen=True):
    """It has `game` or `data`. Training ends at the first of its limits."""

    game: str | None = None
    control: Control = DEFAULT_CONTROL
    data: str | None = None
    base: str = SCRATCH
    minutes: float = 5.0
    rows: int | None = None
    epochs: int = 8
    rounds: int = 10
    held_out: float = 0.2
    lora: bool | None = None
    learning_rate: float | None = None
    seed: int = 0


class Progress(BaseModel):
    seconds: float = 0.0
    steps: int = 0
    rows: int = 0
    """Learnt from, with repeats."""
    rounds: int = 0
    games: int = 0
    """Seeds used."""
    finished: bool = False


class Record(BaseModel):
    recipe: Recipe
    sources: dict[str, str] = {}
    """A hash or version of each thing that the run depends on, so that a resumed one can check."""
    progress: Progress = Progress()
