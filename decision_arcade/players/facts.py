"""What `arcade models` and the pages say of a player."""

from concurrent.futures import ThreadPoolExecutor

from decision_arcade.game import AnyGame, Json
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.pipeline import BackedModel


def facts(player: AnyPlayer, game: AnyGame | None = None) -> Json:
    """A player's facts as JSON. It loads nothing, and never contacts a paid host."""
    reason = player.unavailable(game)
    model = player if isinstance(player, BackedModel) else None
    return {
        "id": player.label,
        "label": player.label,
        "title": (model and model.about.title) or player.label,
        "baseline": player.baseline,
        "available": reason is None,
        "reason": reason,
        "loading": player.loading,
        "needs_download": bool(model and model.backend.needs_download),
        "size": model and (model.about.size or model.backend.size()),
        "licence": model and model.about.licence,
        "text_leaves_machine": bool(model and model.backend.remote),
        "paid": bool(model and model.backend.paid),
        "badges": list(player.badges(game)),
    }


def facts_of(players: list[AnyPlayer], game: AnyGame | None = None) -> list[Json]:
    """The facts of each. Servers are probed side by side, so slow ones do not add up."""
    with ThreadPoolExecutor(max_workers=max(len(players), 1)) as pool:
        return list(pool.map(lambda each: facts(each, game), players))
