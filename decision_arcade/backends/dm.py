"""DecisionMaster, through the `decision-master` package, which needs transformers 4."""

import json
import os
import re
from contextlib import suppress
from importlib import metadata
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
from decision_arcade.backends.local import LocalBackend, pip_install
from decision_arcade.game import Question

REQUIREMENT = (
    "decision-master @ git+https://github.com/leobitz/decision-master.git"
    "@320b2a1cb7581e57360b92b5aec4712e2444ad8c"
)


def _this_project() -> str:
    """What pip is given to install this project again, from where this copy came."""
    with suppress(metadata.PackageNotFoundError):
        if record := metadata.distribution("decision-arcade").read_text("direct_url.json"):
            origin = json.loads(record)
            return f"{'git+' if 'vcs_info' in origin else ''}{origin['url']}"
    return "decision-arcade"


class DecisionMaster(LocalBackend):
    family = "dm"
    package = "decision_master"
    install = (
        "it needs transformers 4, so give it its own environment: python3 -m venv dm-env && "
        f"{pip_install(_this_project(), REQUIREMENT, python='dm-env/bin/python')} && "
        "dm-env/bin/arcade host dm --port 8010, then set DECISION_MASTER_URL=http://127.0.0.1:8010"
    )
    layout = Layout(("config.json", "model.*[st]"), TOKENIZER_FILES)  # .safetensors or .pt
    network_path = "model"
    encoder_path = "model.qwen"
    device_setting = "DECISION_MASTER_DEVICE"
    gated = ("leobitz/decision-master-base",)

    def __init__(self, source: str | Path | None) -> None:
        """Takes the package's tags too: `base` is `leobitz/decision-master-base`."""
        is_tag = re.fullmatch(r"\w[^/]*", str(source or "")) and not os.path.exists(str(source))
        super().__init__(f"leobitz/decision-master-{source}" if is_tag else source)

    def open(self, folder: Path) -> Any:
        import decision_master

        return decision_master.DecisionMaster(str(folder), device="cpu")

    def configuration(self) -> object:
        return self.network.config

    def misfit(self, question: Question) -> str | None:
        from decision_master.batching import format_prefix

        tokenizer, limits = self.model.tokenizer, self.network.config
        prefix = tokenizer(format_prefix(question.state, question.instructions))["input_ids"]
        labels = [f" {line}" for line in option_lines(question)]
        options = [len(ids) for ids in tokenizer(labels, add_special_tokens=False)["input_ids"]]
        whole = len(prefix) + max(options) + 1  # Each option ends in a token of its own.
        return longest_option(question, options, limits.max_label_length - 1) or too_long(
            "state, instructions and one option", whole, limits.max_length
        )

    def reply(self, question: Question) -> Reply:
        payload = {"state": question.state, "questions": {"q": choice_question(question)}}
        answer = self.model.decide_jev(payload)["answers"]["q"]
        return Reply(answer["probabilities"], answer["choice"])
