"""The players that a server was started with, which are all that a request may name."""

from collections.abc import Iterable

from decision_arcade.episode import HUMAN
from decision_arcade.errors import InputError, unknown
from decision_arcade.game import AnyGame, Json
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.baselines import BASELINES, baseline
from decision_arcade.players.facts import facts_of
from decision_arcade.players.pipeline import BackedModel
from decision_arcade.players.specs import line_up

_PREFERRED = ("house", "greedy")


def _is_paid(player: AnyPlayer) -> bool:
    return isinstance(player, BackedModel) and player.backend.paid


class Lobby:
    def __init__(self, players: Iterable[AnyPlayer]) -> None:
        self._by_label = {player.label.casefold(): player for player in players}

    def find(self, name: str, label: str | None = None) -> AnyPlayer:
        """A fresh player on the shared weights, so that it reports only on its own games."""
        player = self._by_label.get(name.strip().casefold())
        if player is None:
            missing = unknown("player", name, (each.label for each in self._by_label.values()))
            raise InputError(str(missing))
        if isinstance(player, BackedModel):
            fresh = BackedModel(label or player.label, player.spec, player.backend, player.about)
            fresh.restrict(player.shortcuts)
            return fresh
        if label and not player.baseline:
            raise InputError(f"{player.label} cannot take another label")
        return baseline(player.spec, label) if label else player

    def for_run(self, words: Iterable[str]) -> list[AnyPlayer]:
        """As `--players` reads them, but the groups and `label=name` reach only these players."""
        words = [word.strip() for word in words]
        named = {word: self._entrant(word) for word in words if not self._group(word)}
        return line_up(words, named, self._members)

    def _members(self, group: str, taken: set[str]) -> list[AnyPlayer]:
        return [self.find(label) for label in self._group(group) if label not in taken]

    def _group(self, word: str) -> list[str]:
        group = word.lower()
        return [
            label
            for label, player in self._by_label.items()
            if (group == "all" and not _is_paid(player))
            or (group == "baselines" and player.spec in BASELINES)
        ]

    def _entrant(self, word: str) -> AnyPlayer:
        if word.casefold() in self._by_label:
            return self.find(word)
        label, _, name = (part.strip() for part in word.rpartition("="))
        # A label that looked like a spec would pass in a table for a player that never played.
        if not label.isprintable() or {":", "="} & {*label} or label.lower() == HUMAN:
            raise InputError(f"{word!r} is neither a player of this server nor LABEL=NAME")
        has_oracle = any(player.spec == "oracle" for player in self._by_label.values())
        if has_oracle and name.lower().startswith("noisy:"):
            return baseline(name.lower(), label or None)
        return self.find(name, label or None)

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
            if not _is_paid(player) and not player.unavailable(game):
                return player.label
        return None

    def listing(self, game: AnyGame | None) -> list[Json]:
        default = self.default(game)
        found = facts_of(list(self._by_label.values()), game)
        return [{**facts, "default": facts["id"] == default} for facts in found]
