import pytest

from decision_arcade import catalog
from scripts.write_playthroughs import path, playthrough


@pytest.mark.parametrize("game", catalog.games(), ids=lambda game: game.id)
def test_rules_and_wording_are_as_stored(game):
    advice = (
        f"if the change is planned, raise {game.id}'s version and run "
        f"`python scripts/write_playthroughs.py {game.id}`"
    )
    assert path(game).is_file(), advice
    assert playthrough(game) == path(game).read_text(encoding="utf-8"), advice
