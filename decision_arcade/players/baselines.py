"""The reference players: `random`, `fixed`, `greedy`, `oracle` and `noisy:P`."""

from decision_arcade.errors import InputError, unknown
from decision_arcade.game import AnyGame
from decision_arcade.players.base import Baseline
from decision_arcade.turn import Turn


class Random(Baseline):
    """A uniform pick. Its draws depend on its label, so two of them are independent."""

    def choose(self, turn: Turn) -> str:
        return turn.keys[turn.luck.below(len(turn.keys), f"pick:{self.label}", turn.step)]

    def probabilities(self, turn: Turn, choice: str) -> dict[str, float]:
        return dict.fromkeys(turn.keys, 1 / len(turn.keys))

    def fingerprint(self, game: AnyGame | None = None) -> str:
        return "random"


class Fixed(Baseline):
    """Always the key that sorts first: what reading nothing can earn."""

    def choose(self, turn: Turn) -> str:
        return min(turn.keys)

    def fingerprint(self, game: AnyGame | None = None) -> str:
        return "fixed"


class Greedy(Baseline):
    """The game's own one-move rule."""

    def choose(self, turn: Turn) -> str:
        return turn.game.greedy(turn.state, turn.keys)

    def unavailable(self, game: AnyGame | None = None) -> str | None:
        return f"{game.id} has no greedy rule" if game and not game.defines("greedy") else None

    def fingerprint(self, game: AnyGame | None = None) -> str:
        return "greedy"


class Oracle(Baseline):
    """The first option that the game's oracle values highest."""

    def choose(self, turn: Turn) -> str:
        return max(turn.keys, key=turn.values().__getitem__)

    def unavailable(self, game: AnyGame | None = None) -> str | None:
        return game.oracle_unavailable() if game else None

    def badges(self, game: AnyGame | None = None) -> tuple[str, ...]:
        return ("extended state",) if game and game.oracle_sees_more else ()

    def fingerprint(self, game: AnyGame | None = None) -> str:
        return f"oracle:{game.oracle_id()}" if game else "oracle"


class Noisy(Oracle):
    """The oracle's choice with a given probability, else a random one."""

    def __init__(self, label: str, spec: str) -> None:
        super().__init__(label, spec)
        try:
            self.share = float(spec.partition(":")[2])
        except ValueError:
            self.share = -1
        if not 0 <= self.share <= 1:
            raise InputError(f"{spec!r} needs a probability from 0 to 1, as in noisy:0.5")
        self._random = Random(label, "random")

    def choose(self, turn: Turn) -> str:
        follows = turn.luck.unit(f"follow:{self.label}", turn.step) < self.share
        return super().choose(turn) if follows else self._random.choose(turn)

    def probabilities(self, turn: Turn, choice: str) -> dict[str, float]:
        best = super().choose(turn)
        stray = (1 - self.share) / len(turn.keys)
        return {key: stray + self.share * (key == best) for key in turn.keys}

    def fingerprint(self, game: AnyGame | None = None) -> str:
        return f"noisy:{self.share}:{super().fingerprint(game)}"


BASELINES: dict[str, type[Baseline]] = {
    "random": Random,
    "fixed": Fixed,
    "greedy": Greedy,
    "oracle": Oracle,
}


def asks_oracle(name: str) -> bool:
    """Whether a spec or a fingerprint is that of `oracle` or `noisy:P`."""
    return name.partition(":")[0] in ("oracle", "noisy")


def baseline(spec: str, label: str | None = None) -> Baseline:
    """The baseline that `spec` names: a key of `BASELINES`, or `noisy:P`."""
    kind = Noisy if spec.partition(":")[0] == "noisy" else BASELINES.get(spec)
    if kind is None:
        raise unknown("baseline", spec, [*BASELINES, "noisy:P"])
    return kind(label or spec, spec)
