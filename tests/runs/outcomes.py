def outcome(document):
    """All of a benchmark's document that does not depend on when and where it was played."""
    episodes = [
        {name: episode[name] for name in ("game", "seed", "players", "scores", "checksum")}
        for episode in document["episodes"]
    ]
    results = [
        {name: value for name, value in row.items() if not name.startswith("ms_")}
        for row in document["results"]
    ]
    return document["status"], episodes, results, document["overall"], document["references"]
