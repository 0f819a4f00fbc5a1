"""What a saved run said beside a player's name."""

import json

from decision_arcade.episode import Conditions
from decision_arcade.store.database import Store
from decision_arcade.store.episodes import pool_key

_SEAT = """
    SELECT environment, label{seat} FROM episodes JOIN runs ON runs.id = run_id
    WHERE conditions = ?1 AND fingerprint{seat} = ?2 AND pooled AND score0 IS NOT NULL
    AND environment != '{{}}'
"""


def of_player(store: Store, conditions: Conditions, fingerprint: str) -> list[str]:
    query = f"{_SEAT.format(seat=0)} UNION ALL {_SEAT.format(seat=1)} LIMIT 1"
    with store.reading() as db:
        row = db.execute(query, (pool_key(conditions), fingerprint)).fetchone()
    return list(json.loads(row[0])["players"].get(row[1], {}).get("badges", ())) if row else []
