"""Bev, through the `bev-decider` package."""

from pathlib import Path
from typing import Any

from decision_arcade.backends.base import (
    Reply,
    choice_question,
    longest_option,
    option_lines,
    too_long,
)
from decision_arcade.backends.checkpoint import TOKENIZER_FILES, Layout
from decision_arcade.backends.local import LocalBackend
from decision_arcade.game import Question

# The package sets no bound on the whole, and its mask grows with the square of the length.
_SEQUENCE_TOKENS = 8192


class Bev(LocalBackend):
    family = "bev"
    package = "bev_decider"
    layout = Layout(("config.json", "model.safetensors", "backbone_config.json"), TOKENIZER_FILES)
    network_path = "network"
    encoder_path = "network.backbone"

    def open(self, folder: Path) -> Any:
        import bev_decider

        return bev_decider.load(str(folder), device="cpu")

    def precision(self) -> str:
        autocasts = self.model.precision == "bf16" and self.model.device.type in ("cuda", "mps")
        return "bfloat16" if autocasts else super().precision()

    def configuration(self) -> object:
        return self.model.config

    def misfit(self, question: Question) -> str | None:
        limits = self.model.encoder  # The package's name for what turns text into tokens.
        texts = [question.state, question.instructions, *option_lines(question)]
        state, instructions, *options = map(len, limits.tok(texts, verbose=False)["input_ids"])
        markers = len(options) * (len(limits.option_begin) + len(limits.option_end))
        whole = state + instructions + sum(options) + markers
        return (
            too_long("the state", state, limits.max_state_tokens)
            or longest_option(question, options, limits.max_choice_tokens)
            or too_long("state, instructions and options", whole, _SEQUENCE_TOKENS)
        )

    def reply(self, question: Question) -> Reply:
        answer = self.model.decide(question.state, {"q": choice_question(question)})["q"]
        return Reply(answer["probabilities"], answer["choice"])
