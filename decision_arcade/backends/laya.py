"""Laya, through the `laya` package, within the budgets that its checkpoint was trained for."""

from pathlib import Path
from typing import Any

from decision_arcade.backends.base import (
    Reply,
    choice_question,
    longest_option,
    option_lines,
    too_long,
)
from decision_arcade.backends.checkpoint import Layout
from decision_arcade.backends.local import LocalBackend
from decision_arcade.game import Json, Question

# Both are fixed in `laya.common.build_head`.
_OPTION_TOKENS = 48
_KEPT_FOR_INSTRUCTIONS = 16


def token_budgets(config: Json) -> tuple[int, int]:
    """For a whole question, and for its instructions and options. The defaults are Laya's own."""
    return config.get("max_len", 512), config.get("head_max_len", 192)


class Laya(LocalBackend):
    family = package = "laya"
    layout = Layout(
        required=("rl_agent_config.json", "model.safetensors"),
        optional=("encoder/*", "tokenizer/*"),
        unhashed=("tokenizer/tokenizer_config.json",),
    )
    network_path = "model"
    encoder_path = "model.encoder"

    def open(self, folder: Path) -> Any:
        import laya

        return laya.load(str(folder), device="cpu")

    def move(self, model: Any, target: str) -> None:
        import torch
        from laya.common import amp_dtype

        super().move(model, target)
        model.amp_enabled = target.startswith("cuda")
        if model.amp_enabled:  # As when the package itself loads on CUDA.
            has_bf16 = torch.cuda.get_device_capability(target)[0] >= 8
            model.dtype = amp_dtype(model.cfg.get("amp_dtype") if has_bf16 else "fp16")

    def precision(self) -> str:
        return str(self.model.dtype_for(1)).removeprefix("torch.")

    def configuration(self) -> object:
        return self.model.cfg, self.model.temperature, self.model.temperature_by_options

    def misfit(self, question: Question) -> str | None:
        from laya.common import encode_text

        tokenizer, (whole_budget, head_budget) = self.model.tok, token_budgets(self.model.cfg)
        texts = [f"choice question: {question.instructions}", question.state]
        texts += [f" {line}" for line in option_lines(question)]
        if any(tokenizer.mask_token in text for text in texts):
            return f"it holds {tokenizer.mask_token}, Laya's own marker, which Laya would delete"
        encoded = encode_text(tokenizer, texts, add_special_tokens=False, verbose=False)
        instructions, state, *options = map(len, encoded["input_ids"])
        marked = sum(options) + len(options)
        head = max(instructions, _KEPT_FOR_INSTRUCTIONS) + marked
        whole = instructions + marked + state + 4  # [CLS] and three [SEP]
        return (
            longest_option(question, options, _OPTION_TOKENS)
            or too_long("instructions and options", head, head_budget)
            or too_long("state, instructions and options", whole, whole_budget)
        )

    def reply(self, question: Question) -> Reply:
        result = self.model.system_one(question.state, {"q": choice_question(question)})
        answer = result["answers"]["q"]
        return Reply(answer["probabilities"], answer["choice"])
