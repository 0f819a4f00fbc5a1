"""Makes a player of something that is already in memory."""

from random import Random
from typing import Any

from decision_arcade.backends.base import Backend, Reply
from decision_arcade.backends.function import Function
from decision_arcade.backends.local import LocalBackend
from decision_arcade.backends.pretrained import Pretrained
from decision_arcade.errors import InputError
from decision_arcade.game import Question
from decision_arcade.players import specs
from decision_arcade.players.base import AnyPlayer, Baseline, Model
from decision_arcade.players.pipeline import BackedModel
from decision_arcade.players.roster import IN_MEMORY, About, roster

_FAMILY_OF_PIPELINE = {"zero-shot-classification": "nli", "text-generation": "lm"}


def wrap(model: Any, label: str | None = None) -> BackedModel:
    """A player, with heats and checks, from any of:

    - a function `(state, instructions, criteria) -> {key: probability}`;
    - a model that a family's package has loaded, such as `laya.load(...)`;
    - a transformers pipeline for zero-shot classification or text generation;
    - a `Backend`.
    """
    backend = _backend(model)
    label = label or getattr(model, "__name__", None) or getattr(backend, "family", "model")
    return BackedModel(str(label), f"{IN_MEMORY}:{label}", backend, About())


def as_player(given: Any, label: str | None = None) -> AnyPlayer:
    """A player from `[label=]spec`, or from anything that `wrap` takes."""
    if isinstance(given, Baseline | Model):
        return given
    if isinstance(given, str):
        return specs.player(given, label)
    return wrap(given, label)


def as_model(player: AnyPlayer) -> Model:
    """The player as one that needs only a question. Raises `InputError` if it needs a game."""
    if isinstance(player, Model):
        return player
    if player.spec not in ("random", "fixed"):
        raise InputError(f"{player.spec} reads a game's own state, which a question does not hold")
    return wrap(_Blind(player.spec), player.label)


class _Blind(Backend):
    """`random` and `fixed`, which look at nothing but the keys."""

    def reply(self, question: Question) -> Reply:
        keys = question.keys
        if self.spec == "fixed":
            return Reply({min(keys): 1})
        return Reply(dict.fromkeys(keys, 1 / len(keys)), Random(repr(question)).choice(keys))

    def fingerprint(self) -> str:
        return self.spec


def _backend(model: Any) -> Backend:
    if isinstance(model, Backend):
        return model
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    for name, adapter in roster().families.items():
        if not (isinstance(adapter, type) and issubclass(adapter, LocalBackend)):
            continue
        if adapter.package != "transformers" and adapter.package in packages:
            return adapter.around(model)
        if (
            "transformers" in packages
            and _FAMILY_OF_PIPELINE.get(getattr(model, "task", "")) == name
        ):
            return adapter.around(Pretrained(model.model, model.tokenizer))
    if callable(model) and not packages & {"torch", "transformers"}:
        return Function(model)
    raise InputError(
        f"a {type(model).__name__} cannot play: give a model that its package has loaded, "
        "or a function (state, instructions, criteria) -> {key: probability}"
    )
