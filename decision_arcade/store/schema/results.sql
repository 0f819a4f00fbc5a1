CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    created REAL NOT NULL,
    status TEXT NOT NULL,
    -- The process that is playing it; a 'running' run whose process is gone was interrupted.
    owner TEXT NOT NULL,
    params TEXT NOT NULL,
    environment TEXT NOT NULL,
    report TEXT
);

CREATE TABLE episodes (
    id TEXT PRIMARY KEY,
    -- NULL for a game from a play page.
    run_id TEXT REFERENCES runs ON DELETE CASCADE,
    -- Its place in the run's plan.
    slot INTEGER,
    created REAL NOT NULL,
    game TEXT NOT NULL,
    conditions TEXT NOT NULL,
    seed INTEGER NOT NULL,
    -- By seat. The second is NULL in a solo game, and the scores are NULL after an error.
    label0 TEXT NOT NULL,
    label1 TEXT,
    fingerprint0 TEXT NOT NULL,
    fingerprint1 TEXT,
    score0 REAL,
    score1 REAL,
    calls0 INTEGER NOT NULL,
    calls1 INTEGER,
    invalid0 INTEGER NOT NULL,
    invalid1 INTEGER,
    -- Whether it may be pooled with other runs' games: no person played, and the seed alone
    -- decided its luck.
    pooled INTEGER NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (run_id, slot)
);
CREATE INDEX episodes_by_seed ON episodes (conditions, seed);
CREATE INDEX episodes_pooled ON episodes (
    conditions, fingerprint0, fingerprint1, seed, score0, score1, label0, label1,
    calls0, calls1, invalid0, invalid1
) WHERE pooled AND score0 IS NOT NULL;

CREATE TABLE reference_scores (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    game TEXT NOT NULL,
    name TEXT NOT NULL,
    seed INTEGER NOT NULL,
    -- A hash of all that the scores depend on, by which later runs reuse them.
    recipe TEXT NOT NULL,
    scores TEXT NOT NULL,
    PRIMARY KEY (run_id, game, name, seed)
);
CREATE INDEX reference_scores_by_recipe ON reference_scores (recipe);
