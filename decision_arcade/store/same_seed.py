"""Finds the saved games that had the same luck as an episode."""

from decision_arcade.episode import Episode
from decision_arcade.game import Json
from decision_arcade.store.database import Store

_MOST = 50


def others(store: Store, episode: Episode) -> list[Json]:
    """Scored games, people's too, newest first. A repeat of one result is left out."""
    query = """
        SELECT id, label0, label1, score0, score1, json_extract(record, '$.steps'), max(created)
        FROM episodes
        WHERE conditions = (SELECT conditions FROM episodes WHERE id = :id)
            AND seed = :seed AND id != :id AND score0 IS NOT NULL
            AND json_extract(record, '$.tapes')
                IS (SELECT json_extract(record, '$.tapes') FROM episodes WHERE id = :id)
        GROUP BY label0, label1, score0, score1 ORDER BY max(created) DESC LIMIT :most
    """
    values = {"seed": episode.seed, "id": episode.id}
    seats = len(episode.players)
    with store.reading() as db:
        return [
            {"id": row[0], "players": row[1:3][:seats], "scores": row[3:5][:seats], "steps": row[5]}
            for row in db.execute(query, {**values, "most": _MOST})
        ]
