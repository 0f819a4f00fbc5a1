"""The players that a server was started with, which are all that a request may name."""

from collections.abc import Iterable

from decision_arcade.errors import InputError, unknown
from decision_arcade.game import AnyGame, Json
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.facts import facts_of
from decision_arcade.players.pipeline import BackedModel

_PREFERRED = ("house", "greedy")


class Lobby:
    def __init__(self, players: Iterable[AnyPlayer]) -> None:
        self._by_label = {player.label.casefold(): player for player in players}

    def find(self, label: str) -> AnyPlayer:
        """A fresh player on the shared weights, so that it reports only on its own games."""
        player = self._by_label.get(label.strip().casefold())
        if player is None:
            missing = unknown("player", label, (each.label for each in self._by_label.values()))
            raise InputError(str(missing))
        if isinstance(player, BackedModel):
            return BackedModel(player.label, player.spec, player.backend, player.about)
        return player

    def ready(self, label: str | None, game: AnyGame) -> AnyPlayer:
        """The named or default player, if it can play `game`."""
        label = label or self.default(game)
        if label is None:
            raise InputError("name a player: this server has no default one")
        player = self.find(label)
        if reason := player.unavailable(game):
            raise InputError(f"{player.label} is unavailable: {reason}")
        return player

    def default(self, game: AnyGame | None) -> str | None:
        """Never a paid model, which is called only by name."""
        preferred = filter(None, map(self._by_label.get, _PREFERRED))
        for player in (*preferred, *self._by_label.values()):
            paid = isinstance(player, BackedModel) and player.backend.paid
            if not paid and not player.unavailable(game):
                return player.label
        return None

    def listing(self, game: AnyGame | None) -> list[Json]:
        default = self.default(game)
        found = facts_of(list(self._by_label.values()), game)
        return [{**facts, "default": facts["id"] == default} for facts in found]
