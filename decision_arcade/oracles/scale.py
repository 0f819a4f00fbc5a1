"""The 0..1 scale of oracles that reckon in points."""

from collections.abc import Sequence


def capped_loss_values(keys: Sequence[str], worths: Sequence[int], cap: int) -> dict[str, float]:
    """1 minus each key's loss against the best, as a share of `cap`, and never below 0.

    Without the cap, a few huge losses would drown all other decisions in a player's skill.
    """
    floor = max(worths) - cap
    return {key: max(0, worth - floor) / cap for key, worth in zip(keys, worths, strict=True)}
