CREATE INDEX episodes_by_seed ON episodes (conditions, seed);
