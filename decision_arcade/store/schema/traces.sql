CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    created REAL NOT NULL,
    run_id TEXT,
    game_id TEXT NOT NULL,
    game TEXT NOT NULL,
    control TEXT NOT NULL,
    seed INTEGER NOT NULL,
    step INTEGER NOT NULL,
    model TEXT NOT NULL,
    action TEXT,
    error TEXT,
    question TEXT NOT NULL,
    answer TEXT
);
