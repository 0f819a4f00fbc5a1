"""GLiNER, through the `gliner2` package: one softmax classification over the options."""

import json
import logging
from pathlib import Path
from typing import Any

from decision_arcade.backends.base import Reply, too_long
from decision_arcade.backends.checkpoint import TOKENIZER_FILES, Layout
from decision_arcade.backends.local import LocalBackend
from decision_arcade.errors import BackendError
from decision_arcade.game import Json, Question

TASK = "choice"
# The package cuts nothing, but attention's memory grows with the square of the length.
_SEQUENCE_TOKENS = 4096


def classification(question: Question) -> Json:
    # Without `multi_label` only the winner comes back; without `class_act` scores are sigmoids.
    return {
        "labels": question.criteria if any(question.criteria.values()) else list(question.keys),
        "prompt": question.instructions,
        "multi_label": True,
        "cls_threshold": 0.0,
        "class_act": "softmax",
    }


def _is_not_about_type(record: logging.LogRecord) -> bool:
    """Every load warns, to no purpose, that transformers does not know this model type."""
    return "model of type `extractor`" not in record.getMessage()


class Gliner(LocalBackend):
    family = "gliner"
    package = "gliner2"
    layout = Layout(
        ("config.json", "model.safetensors", "encoder_config/config.json"), TOKENIZER_FILES
    )
    network_path = ""
    encoder_path = "encoder"

    def open(self, folder: Path) -> Any:
        from gliner2 import AutoExtractor

        # The package builds its encoder with `trust_remote_code=True`.
        if "auto_map" in json.loads((folder / "encoder_config/config.json").read_bytes()):
            raise BackendError(f"{self.spec} asks to run code of its own (auto_map): not loaded")
        logging.getLogger("transformers.configuration_utils").addFilter(_is_not_about_type)
        return AutoExtractor.from_pretrained(str(folder), map_location="cpu").eval()

    def misfit(self, question: Question) -> str | None:
        processor = self.model.processor
        for key in question.keys:
            if key in processor.SPECIAL_TOKENS:
                return f"the key {key} is one of GLiNER's own markers"
        schema = self.model.create_schema().classification(TASK, **classification(question))
        tokens = len(processor.transform_record(question.state, schema.build()).input_ids)
        return too_long("state, instructions and options", tokens, _SEQUENCE_TOKENS)

    def reply(self, question: Question) -> Reply:
        tasks = {TASK: classification(question)}
        scores = self.model.classify_text(question.state, tasks, include_confidence=True)[TASK]
        return Reply({score["label"]: score["confidence"] for score in scores})
