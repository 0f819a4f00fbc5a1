"""A zero-shot entailment classifier: each option is a hypothesis about the state."""

from pathlib import Path
from typing import Any

from decision_arcade.backends.base import Reply, longest_pair, option_lines
from decision_arcade.backends.pretrained import Pretrained, PretrainedBackend
from decision_arcade.errors import BackendError
from decision_arcade.game import Question

HYPOTHESIS = "The best choice is {}"
_ROWS_AT_ONCE = 8


def premise(question: Question) -> str:
    return f"{question.state}\n{question.instructions}"


def hypotheses(question: Question) -> list[str]:
    return [HYPOTHESIS.format(line) for line in option_lines(question)]


class Nli(PretrainedBackend):
    family = "nli"
    auto_class = "AutoModelForSequenceClassification"

    def open(self, folder: Path) -> Pretrained:
        model = super().open(folder)
        self._entailment(model.network)
        return model

    def _entailment(self, network: Any) -> int:
        labels = network.config.label2id
        for label, index in labels.items():
            if label.lower().startswith("entail"):
                return int(index)
        raise BackendError(f"{self.spec} has no entailment label, only {', '.join(labels)}")

    def misfit(self, question: Question) -> str | None:
        tokenizer = self.model.tokenizer
        return longest_pair(tokenizer, premise(question), hypotheses(question), self.token_limit())

    def reply(self, question: Question) -> Reply:
        import torch

        premises = [premise(question)] * len(question.options)
        rows = self.model.tokenizer(
            premises, hypotheses(question), padding=True, return_tensors="pt"
        ).to(self.device)
        logits = [
            self.network(**{name: rows[name][at : at + _ROWS_AT_ONCE] for name in rows}).logits
            for at in range(0, len(question.options), _ROWS_AT_ONCE)
        ]
        shares = torch.cat(logits)[:, self._entailment(self.network)].float().softmax(0)
        return Reply(dict(zip(question.keys, shares.tolist(), strict=True)))
