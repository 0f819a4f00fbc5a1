"""The luck tape: every draw is a pure function of (game, seed, purpose, index)."""

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# A shuffle takes a new hash before what is left of the old one could bias it.
_SPARE_BITS = 64


class Luck(NamedTuple):
    """One seed's draws for one game. It holds no position, so play cannot disturb it."""

    game: str
    seed: int

    def bits(self, purpose: str, index: int = 0) -> int:
        """256 uniform bits."""
        label = f"{self.game}|{self.seed}|{purpose}|{index}"
        return int.from_bytes(sha256(label.encode()).digest())

    def below(self, bound: int, purpose: str, index: int = 0) -> int:
        """A whole number from 0 to `bound` - 1."""
        return self.bits(purpose, index) % bound

    def unit(self, purpose: str, index: int = 0) -> float:
        """A number in [0, 1)."""
        return (self.bits(purpose, index) >> 203) / (1 << 53)

    def shuffled(self, items: Iterable[T], purpose: str, index: int = 0) -> list[T]:
        """The items in a uniformly drawn order."""
        pool = list(items)
        order = []
        bits = self.bits(purpose, index)
        for left in range(len(pool), 0, -1):
            if bits.bit_length() < _SPARE_BITS:
                bits = self.bits(f"{purpose}+{left}", index)
            bits, pick = divmod(bits, left)
            order.append(pool.pop(pick))
        return order
