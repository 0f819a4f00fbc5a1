"""Turns `[label=]spec` into players."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

from decision_arcade.backends.base import Backend, Reply, shared
from decision_arcade.backends.systemone import SystemOne
from decision_arcade.episode import HUMAN
from decision_arcade.errors import BackendError, InputError, unknown
from decision_arcade.game import Question
from decision_arcade.players.base import AnyPlayer
from decision_arcade.players.baselines import BASELINES, baseline
from decision_arcade.players.pipeline import BackedModel
from decision_arcade.players.roster import GROUPS, IN_MEMORY, About, Roster, roster

_URL_SCHEMES = ("http", "https")


def player(text: str, label: str | None = None) -> AnyPlayer:
    """One player. Raises `InputError`; loads nothing.

    `label` replaces the text's own, and may look like a spec, as a default label does.
    """
    known = roster()
    typed, spec = _label_and_spec(text.strip(), known)
    label = _checked(label or typed)
    name = spec.lower()
    if name in BASELINES or name.partition(":")[0] == "noisy":
        return baseline(name, label)
    if name in GROUPS:
        raise InputError(f"{name!r} is a group of players: name one player here, with any label")
    if name == HUMAN:
        raise InputError(f"{HUMAN!r} is a seat in the browser: run `arcade serve` to play")
    if entry := known.models.get(name):
        made = _backend(entry.source, known) if isinstance(entry.source, str) else entry.source()
        return BackedModel(label or name, name, shared(made), entry)
    backend = shared(_backend(spec, known))
    return BackedModel(label or spec, backend.spec, backend, About())


def players(texts: Iterable[str], note: Callable[[str], None] = print) -> list[AnyPlayer]:
    """Players with distinct labels, groups expanded. `note` is told what a group leaves out."""
    words = [word.strip() for text in texts for word in names_in(text)]
    named = {word: player(word) for word in words if word.lower() not in GROUPS}
    return line_up(words, named, partial(_group, note=note))


def line_up(
    words: Iterable[str],
    named: Mapping[str, AnyPlayer],
    members: Callable[[str, set[str]], Iterable[AnyPlayer]],
) -> list[AnyPlayer]:
    """The players of `words`, in order. A word that is not in `named` is a group.

    `members(group, taken)` gives a group's players, less those whose folded label is taken.
    """
    own_labels = {each.label.casefold() for each in named.values()}
    chosen: dict[str, AnyPlayer] = {}
    for word in words:
        if word in named:
            label = named[word].label
            if label.casefold() in chosen:
                raise InputError(
                    f"two players are called {label!r}: give one a label, as in b=PLAYER"
                )
            chosen[label.casefold()] = named[word]
        else:
            group = members(word.lower(), {*own_labels, *chosen})
            chosen |= {each.label.casefold(): each for each in group}
    return list(chosen.values())


def everyone() -> list[AnyPlayer]:
    """The baselines and the whole roster, paid models too. A faulty entry is just unavailable."""
    found = [player(name) for name in BASELINES]
    for name, entry in roster().models.items():
        try:
            found.append(player(name))
        except InputError as error:
            found.append(BackedModel(name, name, _Faulty(str(error)), entry))
    return found


class _Faulty(Backend):
    def __init__(self, reason: str) -> None:
        super().__init__("")
        self._reason = reason

    def unavailable(self) -> str:
        return self._reason

    def fingerprint(self) -> str:
        raise BackendError(self._reason)

    def reply(self, question: Question) -> Reply:
        raise BackendError(self._reason)


def names_in(text: str) -> list[str]:
    """Plain names may be joined by commas, as games are. A path or a label may hold one."""
    return [text] if ":" in text or "=" in text else (text.replace(",", " ").split() or [text])


def _group(name: str, taken: set[str], note: Callable[[str], None]) -> Iterator[AnyPlayer]:
    members = everyone() if name == "all" else map(player, BASELINES)
    for member in (each for each in members if each.label not in taken):
        if isinstance(member, BackedModel) and member.backend.paid:
            note(f"all leaves out {member.label}, a paid hosted model: name it to include it")
        else:
            yield member


def _label_and_spec(text: str, known: Roster) -> tuple[str, str]:
    """Labels and specs may both hold `=`: the spec starts at the first known prefix."""
    prefixes = tuple(f"{each}:" for each in (*known.families, *_URL_SCHEMES, "noisy"))
    starts = [0, *(index + 1 for index, letter in enumerate(text) if letter == "=")]
    start = next((at for at in starts if text[at:].lstrip().lower().startswith(prefixes)), None)
    if start is None:
        # A mistyped prefix still starts the spec, so no later `=` (a URL's key, say) is taken.
        start = text.partition(":")[0].rfind("=") + 1
    label, spec = text[: max(start - 1, 0)].strip(), text[start:].strip()
    if start and not (label and spec):
        raise InputError("a player is SPEC or LABEL=SPEC, with neither part empty")
    return label, spec


def _checked(label: str) -> str | None:
    if not label.isprintable():
        raise InputError(f"the label {label!r} holds a character that cannot be printed")
    if label.lower() == HUMAN:
        raise InputError(f"the label {HUMAN!r} is kept for people who play in the browser")
    return label or None


def _backend(spec: str, known: Roster) -> Backend:
    prefix, colon, source = spec.partition(":")
    family = prefix.lower()
    if not colon:
        raise unknown("player", spec, [*BASELINES, *known.models, *GROUPS])
    if family in _URL_SCHEMES:
        return SystemOne(spec)
    if family == IN_MEMORY:
        raise InputError(f"{source!r} was an object in another program: run that program again")
    if family not in known.families:
        raise unknown("kind of player", prefix, [*known.families, *_URL_SCHEMES, "noisy"])
    if not source:
        raise InputError(f"{spec!r} names no model after the colon")
    return known.families[family](source)
