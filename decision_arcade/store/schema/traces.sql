CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id TEXT,
    created REAL NOT NULL,
    game_id TEXT NOT NULL,
    game TEXT NOT NULL COLLATE NOCASE,
    control TEXT NOT NULL,
    seed INTEGER NOT NULL,
    step INTEGER NOT NULL,
    model TEXT NOT NULL COLLATE NOCASE,
    action TEXT,
    error TEXT,
    -- Both NULL until the decision is graded.
    loss REAL,
    blunder INTEGER,
    -- The call failed, or its reply was invalid.
    faulty INTEGER NOT NULL,
    question TEXT NOT NULL,
    answer TEXT
);
CREATE INDEX traces_by_step ON traces (game_id, step);
CREATE INDEX traces_faulty ON traces (id, game, model, run_id, game_id, faulty, blunder) WHERE faulty;
CREATE INDEX traces_blunders ON traces (id, game, model, run_id, game_id, faulty, blunder) WHERE blunder;

-- What one run, game and model have in one full block of traces: see trace_index.py.
CREATE TABLE trace_digests (
    id INTEGER PRIMARY KEY,
    block INTEGER NOT NULL,
    run_id TEXT,
    game TEXT NOT NULL COLLATE NOCASE,
    model TEXT NOT NULL COLLATE NOCASE,
    size INTEGER NOT NULL,
    -- Its distinct game ids, joined by spaces.
    game_id TEXT NOT NULL,
    lines BLOB NOT NULL,
    holders BLOB NOT NULL
);
-- Filters read this alone, and never touch the text.
CREATE INDEX trace_digests_by_block ON trace_digests (block, run_id, game, model, size, game_id);
