CREATE TABLE grades (
    episode_id TEXT NOT NULL REFERENCES episodes ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    -- A hash of all that the grades depend on, by which a repeated game reuses them.
    recipe TEXT NOT NULL,
    decisions BLOB NOT NULL,
    UNIQUE (episode_id, seat)
);
CREATE INDEX grades_by_recipe ON grades (recipe);

-- What the ladder's short exam found.
CREATE TABLE stability (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    conditions TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    -- NULL for a player that gives no probabilities.
    stability REAL,
    PRIMARY KEY (conditions, fingerprint)
);
