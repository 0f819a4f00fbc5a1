"""An OpenAI-compatible chat model, which replies with an option's key."""

import math
import re
from collections import Counter
from typing import Any
from urllib.parse import urlsplit

from decision_arcade.backends.base import Reply, as_prompt, option_lines
from decision_arcade.backends.endpoint import Endpoint
from decision_arcade.backends.server import Exchange, RefusedError, ServerBackend, dig, token_counts
from decision_arcade.errors import BackendError, InputError
from decision_arcade.game import Json, Question

ATTEMPTS = 3
MAX_TOKENS = 512
_DECORATION = " \t\"'`*."
_LEAD_IN = re.compile(r"^[\s*]*(?:final )?(?:answer|key|choice)[\s*]*:", re.IGNORECASE)


class Chat(ServerBackend):
    gives_probabilities = False

    def __init__(self, source: str, paid: bool | None = None) -> None:
        endpoint = Endpoint.parse(source, "a chat server's URL")
        if not endpoint.model:
            raise InputError("a chat player names its model, as in chat:http://HOST:PORT/v1#model")
        url = endpoint.url.removesuffix("/chat/completions")
        if url == endpoint.url and not urlsplit(url).path:
            url += "/v1"
        super().__init__(f"chat:{source}", endpoint._replace(url=url), paid)
        self.models_url = f"{url}/models"
        self._wishes: Json = {
            "max_tokens": MAX_TOKENS,
            "temperature": 0,
            "logprobs": True,
            "top_logprobs": 20,
        }

    def describe(self) -> Json:
        return {**super().describe(), "request": self._wishes}

    def greet(self, question: Question) -> None:
        self._complete([{"role": "user", "content": as_prompt(question)}])

    def reply(self, question: Question) -> Reply:
        messages = [{"role": "user", "content": as_prompt(question)}]
        attempts: list[Json] = []
        usage: Counter[str] = Counter()
        detail: Json = {}
        waited = 0.0
        for _ in range(ATTEMPTS):
            body, heard, lost = self._complete(messages)
            waited += lost
            text = dig(body, "choices", 0, "message", "content")
            text = text if isinstance(text, str) else ""
            key = named_key(text, question)
            counts = token_counts(body, "prompt_tokens", "completion_tokens")
            usage.update(counts)
            cut_short = dig(body, "choices", 0, "finish_reason") == "length"
            why = f"no key within {MAX_TOKENS} tokens" if cut_short else "not an option's key"
            attempts.append({"reply": text, "rejected": why if key is None else None, **counts})
            detail = {**detail, **heard, "attempts": attempts, "usage": dict(usage)}
            if key is not None:
                return Reply(_probabilities(body, question, key), key, detail, None, waited)
            correction = (
                f"That is not a key. Reply with one of these alone: {', '.join(question.keys)}"
            )
            messages += [
                {"role": "assistant", "content": text or "(nothing)"},
                {"role": "user", "content": correction},
            ]
        return Reply(None, None, detail, f"no option's key in {ATTEMPTS} attempts", waited)

    def _complete(self, messages: list[Any]) -> Exchange:
        """One completion. A setting that the server refuses by name is given up for good."""
        wishes = self._wishes
        payload = {"model": self.endpoint.model, "messages": messages, **wishes}
        try:
            exchange = self.post(f"{self.endpoint.url}/chat/completions", payload)
        except RefusedError as error:
            fewer = _without_refused(wishes, str(error))
            if fewer == wishes:
                raise
            self._wishes = fewer
            return self._complete(messages)
        if not isinstance(dig(exchange.body, "choices", 0, "message"), dict):
            raise BackendError(f"{self.endpoint.url} sent no completion: {exchange.body!r:.200}")
        return exchange


def _without_refused(wishes: Json, refusal: str) -> Json:
    refused = [word for word in ("logprobs", "temperature") if word in refusal]
    kept = {name: value for name, value in wishes.items() if not name.endswith(tuple(refused))}
    if "max_completion_tokens" in refusal and "max_tokens" in kept:
        kept["max_completion_tokens"] = kept.pop("max_tokens")
    return kept


def named_key(text: str, question: Question) -> str | None:
    """The key on a reply's first or last line. Neither a mention nor a list of keys is enough."""
    spoken = text.rpartition("</think>")[2].partition("<think>")[0]
    lines = [line.strip() for line in spoken.splitlines() if line.strip(_DECORATION)]
    keys = [_key_of_line(line, question) for line in lines]
    if lines and _LEAD_IN.match(lines[-1]):
        return keys[-1]
    named = set(keys) - {None}
    return (keys[0] or keys[-1]) if len(named) == 1 else None


def _key_of_line(line: str, question: Question) -> str | None:
    """The key that this line is, bare or with its description."""
    spellings = [*zip([*question.keys, *option_lines(question)], question.keys * 2, strict=True)]
    bare = _LEAD_IN.sub("", line.removeprefix("- ")).strip(_DECORATION)
    # The strictest reading first, since `bxc3` and `Bxc3` are two moves.
    for keys in (
        {key for spelling, key in spellings if spelling == line},
        {key for spelling, key in spellings if spelling.strip(_DECORATION) == bare},
        {key for spelling, key in spellings if spelling.strip(_DECORATION).lower() == bare.lower()},
    ):
        if len(keys) == 1:
            return keys.pop()
    return None


def _probabilities(body: Any, question: Question, choice: str) -> dict[str, float] | None:
    """The first token's chances, if every key is a whole token among them."""
    first = dig(body, "choices", 0, "logprobs", "content", 0)
    rivals = dig(first, "top_logprobs")
    if not isinstance(rivals, list) or str(dig(first, "token")).strip() != choice:
        return None
    chances = dict.fromkeys(question.keys, 0.0)
    for rival in rivals:
        token, logprob = str(dig(rival, "token")).strip(), dig(rival, "logprob")
        if token in chances and isinstance(logprob, int | float) and logprob <= 0:
            chances[token] += math.exp(logprob)
    if not all(chances.values()) or chances[choice] < max(chances.values()):
        return None
    # A token that starts two keys, as 1 starts 12, has the chance of both.
    if any(key != other and other.startswith(key) for key in chances for other in chances):
        return None
    total = sum(chances.values())
    return {key: chance / total for key, chance in chances.items()}
