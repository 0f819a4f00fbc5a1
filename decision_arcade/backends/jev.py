"""Jev-BERTa, through the `jev-berta` package: one encoder row for each option."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

from decision_arcade import settings
from decision_arcade.backends.base import Reply, choice_question, longest_pair, option_lines
from decision_arcade.backends.checkpoint import TOKENIZER_FILES, Layout
from decision_arcade.backends.local import LocalBackend, pip_install
from decision_arcade.game import Question

# The last commit seen that admits transformers 5. The `jev` extra names it too.
REQUIREMENT = (
    "jev-berta @ git+https://github.com/leobitz/jev-berta.git"
    "@0bb85638f0b3577565a958e67aeb91e5a158069d"
)


class Jev(LocalBackend):
    family = "jev"
    package = "jev_berta"
    install = pip_install(REQUIREMENT)
    layout = Layout(("config.json", "model.pt"), TOKENIZER_FILES)
    network_path = "model"
    encoder_path = "model.bert"

    def __init__(self, source: str | Path | None) -> None:
        super().__init__(source)
        self.batch_size = settings.count("JEV_BATCH_SIZE", 4)

    def open(self, folder: Path) -> Any:
        import torch
        from jev_berta import JevBerta

        # Read first, and as tensors only: the package's own read may run what a pickle holds.
        saved = torch.load(folder / "model.pt", map_location="cpu", weights_only=True)
        model = JevBerta.from_pretrained(str(folder), device="cpu")
        # transformers 5 builds the encoder at its base model's half precision, which would round
        # these weights and clash with the head's.
        model.model.float().load_state_dict(saved.get("state_dict", saved))
        if hasattr(model, "batch_size"):
            model.batch_size = self.batch_size
        else:
            _encode_in_batches(model.model.bert, self.batch_size)
        return model

    def configuration(self) -> object:
        return self.model.config, self.model.temperature

    def misfit(self, question: Question) -> str | None:
        context = f"Context: {question.state}\n" if question.state.strip() else ""
        candidates = [f"Candidate: {line}" for line in option_lines(question)]
        prefix = f"{context}Query: {question.instructions}"
        return longest_pair(self.model.tokenizer, prefix, candidates, self.model.max_length)

    def reply(self, question: Question) -> Reply:
        payload = {"state": question.state, "questions": {"q": choice_question(question)}}
        answer = self.model.predict_jev(payload)["predictions"]["q"]
        return Reply(answer["probabilities"], answer["choice"])


def _encode_in_batches(encoder: Any, size: int) -> None:
    """The pinned commit encodes all options at once, which a long list cannot afford."""
    import torch

    whole = encoder.forward

    def forward(**rows: Any) -> Any:
        starts = range(0, len(rows["input_ids"]), size)
        parts = (whole(**{name: rows[name][at : at + size] for name in rows}) for at in starts)
        return SimpleNamespace(last_hidden_state=torch.cat([p.last_hidden_state for p in parts]))

    encoder.forward = forward
