"""Turns questions into the very sequences that Laya builds in play, and those into batches."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import Any

from laya.common import QTYPES, collate_items, uses_parallel_layout
from laya.train import encode_item

from decision_arcade.backends.laya import Laya, token_budgets
from decision_arcade.game import Json, Question
from decision_arcade.players import heats
from decision_arcade.training.material import Lesson

_MOST_OPTIONS = 16
_LEAST_TARGET_IN_A_HEAT = 0.05


class _Remembering:
    """A tokenizer as Laya calls it. Options recur, and a call costs more than a tiny model."""

    def __init__(self, tokenizer: Any) -> None:
        for marker in ("mask_token", "mask_token_id", "cls_token_id", "sep_token_id"):
            setattr(self, marker, getattr(tokenizer, marker))
        backend = tokenizer.backend_tokenizer
        backend.no_truncation()
        backend.no_padding()

        @lru_cache(maxsize=2**16)
        def ids(text: str) -> list[int]:
            return list(backend.encode(text, add_special_tokens=False).ids)

        self.ids = ids

    def __call__(self, text: str | list[str], **_: Any) -> Json:
        """It never cuts: only questions that fit are encoded."""
        return {"input_ids": self.ids(text) if isinstance(text, str) else [*map(self.ids, text)]}


class Reader:
    def __init__(self, tokenizer: Any, config: Json) -> None:
        self.tok, self.cfg = _Remembering(tokenizer), config
        self._padding = tokenizer.pad_token_id
        self._order_blind = uses_parallel_layout(config)
        # The player's own test of what fits, which reads only `tok` and `cfg`.
        self._player = Laya(None)
        self._player.model = self

    def lessons(
        self, question: Question, target: Mapping[str, float], regret: Mapping[str, float]
    ) -> Iterator[Lesson]:
        """One for each heat that holds a good option. Raises `MisfitError` if no heat can fit."""
        for heat in heats.split(question, self._player.misfit):
            shares = tuple(target[key] for key in heat.keys)
            if len(shares) > 1 and sum(shares) >= _LEAST_TARGET_IN_A_HEAT:
                losses = tuple(regret.get(key, 0.0) for key in heat.keys)
                yield Lesson(heat, self.tok.ids(heat.state), shares, losses)

    def unlabelled(self, question: Question) -> Iterator[Lesson]:
        return self.lessons(question, dict.fromkeys(question.keys, 1.0), {})

    def encode(self, lesson: Lesson, draws: Random | None = None) -> Json:
        """With `draws`, in a fresh order. Options that cannot see each other are also thinned."""
        question, state_ids, target, regret = lesson
        order = list(range(len(target)))
        if draws and not self._order_blind:
            draws.shuffle(order)
        elif draws and len(order) > _MOST_OPTIONS:
            good = order.pop(draws.choices(order, target)[0])
            order = [good, *draws.sample(order, _MOST_OPTIONS - 1)]
        total = sum(target[at] for at in order)
        criteria = dict(question.options[at] for at in order)
        item = {
            "q": {"t": "choice", "ins": question.instructions, "crit": criteria},
            "qtype": QTYPES["choice"],
            "state_ids": state_ids,
            "target": [target[at] / total for at in order],
        }
        limits = token_budgets(self.cfg)
        encoded: Json = encode_item(self.tok, item, *limits, parallel=self._order_blind)
        encoded["regret"] = [regret[at] for at in order]
        return encoded

    def collate(self, encoded: Sequence[Json]) -> Json:
        batch: Json = collate_items([encoded], self._padding)
        width = batch["target"].shape[1]
        padded = [each["regret"] + [0.0] * (width - len(each["regret"])) for each in encoded]
        batch["regret"] = batch["target"].new_tensor(padded)
        return batch


def by_length(encoded: Sequence[Json], tokens: int, rows: int) -> Iterator[list[Json]]:
    """Batches of like lengths, of at most `rows` and, with their padding, `tokens`."""
    batch: list[Json] = []
    for each in sorted(encoded, key=lambda each: len(each["ids"])):
        if batch and (len(batch) == rows or (len(batch) + 1) * len(each["ids"]) > tokens):
            yield batch
            batch = []
        batch.append(each)
    if batch:
        yield batch
