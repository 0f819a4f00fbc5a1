"""What the families that transformers loads by itself have in common."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from decision_arcade.backends.checkpoint import TOKENIZER_FILES, Layout
from decision_arcade.backends.local import LocalBackend
from decision_arcade.errors import BackendError


@dataclass
class Pretrained:
    network: Any
    tokenizer: Any
    device: Any = "cpu"


class PretrainedBackend(LocalBackend):
    package = "transformers"
    layout = Layout(
        required=("config.json", "*.safetensors"), optional=(*TOKENIZER_FILES, "*.index.json")
    )
    network_path = "network"
    encoder_path = "network.base_model"
    auto_class: ClassVar[str]

    def open(self, folder: Path) -> Pretrained:
        import torch
        import transformers

        transformers.logging.disable_progress_bar()
        network, report = getattr(transformers, self.auto_class).from_pretrained(
            folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
        )
        if missing := sorted(report["missing_keys"]):
            # transformers would fill them with random numbers and carry on.
            raise BackendError(f"{self.spec} is not of this family: it lacks {missing[0]}")
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        return Pretrained(network.eval(), tokenizer)

    def configuration(self) -> object:
        return self.network.config.to_json_string()

    def token_limit(self) -> int:
        limit: int = self.model.tokenizer.model_max_length
        return min(limit, getattr(self.network.config, "max_position_embeddings", limit))
