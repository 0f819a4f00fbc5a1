"""A causal language model that scores each option by how likely it is to reply with its key."""

from typing import Any

from decision_arcade.backends.base import Reply, as_prompt, too_long
from decision_arcade.backends.pretrained import PretrainedBackend
from decision_arcade.game import Question

# Whatever the model's context, the mask grows with the square of the length.
_SEQUENCE_TOKENS = 8192


class Lm(PretrainedBackend):
    family = "lm"
    auto_class = "AutoModelForCausalLM"

    def encode(self, question: Question) -> tuple[list[int], list[list[int]]]:
        """The prompt's tokens, and each key's with an ending, so that `1` does not gain `12`'s."""
        tokenizer, text = self.model.tokenizer, as_prompt(question)
        if chats := bool(tokenizer.chat_template):
            turn = [{"role": "user", "content": text}]
            text = tokenizer.apply_chat_template(
                turn, add_generation_prompt=True, tokenize=False, enable_thinking=False
            )
            replies = [key + tokenizer.eos_token for key in question.keys]
        else:
            text, replies = f"{text}\nKey:", [f" {key}\n" for key in question.keys]
        prompt = tokenizer(text, add_special_tokens=not chats, verbose=False)["input_ids"]
        return prompt, tokenizer(replies, add_special_tokens=False)["input_ids"]

    def misfit(self, question: Question) -> str | None:
        prompt, replies = self.encode(question)
        window = getattr(self.network.config, "sliding_window", None) or _SEQUENCE_TOKENS
        limit = min(self.token_limit(), window, _SEQUENCE_TOKENS)
        tokens = len(prompt) + sum(map(len, replies))
        return too_long("state, instructions and options", tokens, limit)

    def reply(self, question: Question) -> Reply:
        import torch

        prompt, replies = self.encode(question)
        inputs = _branching_inputs(prompt, replies, self.network.dtype)
        scored = 1 + sum(len(tokens) - 1 for tokens in replies)
        output = self.network(
            **{name: tensor.to(self.device) for name, tensor in inputs.items()},
            use_cache=False,
            logits_to_keep=scored,
        )
        chances = output.logits[0, -scored:].float().log_softmax(-1)
        totals, start = [], 1
        for tokens in replies:
            rows = [0, *range(start, start + len(tokens) - 1)]  # Row 0 is the prompt's end.
            totals.append(chances[rows, tokens].sum())
            start += len(tokens) - 1
        return Reply(dict(zip(question.keys, torch.stack(totals).softmax(0).tolist(), strict=True)))


def _branching_inputs(prompt: list[int], replies: list[list[int]], dtype: Any) -> dict[str, Any]:
    """One sequence for all replies: each sees the prompt and itself, so the prompt is read once."""
    import torch

    tokens, positions, branches = list(prompt), list(range(len(prompt))), [0] * len(prompt)
    for branch, reply in enumerate(replies, 1):
        tokens += reply[:-1]
        positions += range(len(prompt), len(prompt) + len(reply) - 1)
        branches += [branch] * (len(reply) - 1)
    owner = torch.tensor(branches)
    sees = ((owner[None] == 0) | (owner[None] == owner[:, None])).tril()
    mask = torch.zeros(sees.shape, dtype=dtype).masked_fill(~sees, torch.finfo(dtype).min)
    return {
        "input_ids": torch.tensor([tokens]),
        "position_ids": torch.tensor([positions]),
        "attention_mask": mask[None, None],
    }
