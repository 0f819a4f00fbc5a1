"""What training starts from: a Laya checkpoint, any encoder, or nothing."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from laya.common import DecisionModel
from laya.train import save_checkpoint

from decision_arcade.backends import device
from decision_arcade.backends.checkpoint import Checkpoint, Layout
from decision_arcade.backends.laya import Laya
from decision_arcade.backends.pretrained import PretrainedBackend
from decision_arcade.errors import ArcadeError, BackendError, InputError
from decision_arcade.game import Json, Question
from decision_arcade.players.roster import roster
from decision_arcade.training import scratch
from decision_arcade.training.recipe import SCRATCH

_LAYA_CONFIG = "rl_agent_config.json"
# Enough to tell a base's kind and size before its weights are downloaded. A pattern that began
# with `*` would leave out subfolders.
_SETTINGS_ONLY = Layout(required=("?*.json",))
_TINY, _SMALL, _LARGE = 3e6, 50e6, 100e6
_ACTIVATION_BYTES = 140
"""For each token, layer and hidden unit."""
_ENCODER_TOKENS = 512


@dataclass(frozen=True)
class Method:
    """How a model of some size is tuned."""

    lora: bool = False
    encoder_rate: float = 2.5e-3
    head_rate: float = 2.5e-3
    weight_decay: float = 0.1
    batch_rows: int = 64
    batch_tokens: int = 2048
    muon: bool = False
    """Whether the layers' matrices use Muon, which teaches a tiny model more in the same time."""
    bfloat16: bool = False
    """Whether to compute in it where the device can. A tiny model would only lose time."""
    recompute: bool = False
    """Whether activations are computed twice, to save memory."""


@contextmanager
def refusing(source: str) -> Iterator[None]:
    """Whatever stops a base from loading is the base's fault, and is said in a line."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        yield
    except BackendError as error:
        raise InputError(str(error)) from error
    except ArcadeError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot train with {source}: {type(error).__name__}: {cause}") from error


class Base:
    """Making one reads the base's settings, and leaves its weights where they are."""

    def __init__(self, text: str) -> None:
        self.source = _source_of(text)
        self.is_laya = False
        self._config: Any = None
        if self.source == SCRATCH:
            return
        with refusing(text):
            found = Checkpoint(self.source, _SETTINGS_ONLY)
            self.source, folder = found.source, found.fetch()
            self.is_laya = (folder / _LAYA_CONFIG).is_file()
            encoder = folder / "encoder" if self.is_laya else folder
            if self.is_laya and not encoder.is_dir():
                encoder = json.loads((folder / _LAYA_CONFIG).read_bytes())["encoder"]
            self._config = transformers.AutoConfig.from_pretrained(encoder, trust_remote_code=False)

    def method(self, lora: bool | None, rate: float | None, target: str) -> Method:
        """Raises `InputError` if tuning cannot fit in the memory of the device `target`."""
        with refusing(self.source), torch.device("meta"):
            shape = self._config and transformers.AutoModel.from_config(self._config)
        size = shape.num_parameters() if shape else 0
        if lora and not size:
            raise InputError("--lora adapts weights that know something: give a --base")
        if size < _TINY:
            rate = rate or Method.encoder_rate
            return Method(bool(lora), rate, rate, muon=not lora)
        lora = size > _LARGE if lora is None else lora
        with refusing(self.source):
            layers, hidden = self._config.num_hidden_layers, self._config.hidden_size
        # Full tuning keeps a gradient and two moments beside each weight; saving copies them all.
        weights = size * (10 if lora else 20)
        layer = Method.batch_tokens * hidden * _ACTIVATION_BYTES
        least, free = weights + 4 * layer, device.free_bytes(target)
        if least > free:
            raise InputError(
                f"{self.source} has {size / 1e6:,.0f}M parameters, and tuning it needs about "
                f"{least / 1e9:,.1f} GB where {free / 1e9:,.1f} GB is free: "
                + ("choose a smaller base" if lora else "add --lora, or choose a smaller base")
            )
        usual = 3e-4 if lora else 1e-4 if size < _SMALL else 2.5e-5
        recompute = weights + (layers + 4) * layer > free
        return Method(
            lora, rate or usual, 3e-4, 0.01, batch_rows=16, bfloat16=True, recompute=recompute
        )

    def laya_folder(self) -> Path:
        with refusing(self.source):
            return Checkpoint(self.source, Laya.layout).fetch()

    def write_untrained(self, folder: Path, questions: Callable[[], list[Question]]) -> None:
        """Gives an encoder a new decision head, and saves both as a Laya checkpoint."""
        config: Json = {"encoder": self.source, "act_costs": {"act": 0.0}, "temperature": [1.0] * 3}
        if self.source == SCRATCH:
            tokenizer = scratch.learn_tokenizer(questions())
            encoder, tokens = scratch.new_encoder(tokenizer), scratch.MAX_TOKENS
            config.update(head_layers=0, option_layout="parallel")
        else:
            encoder, tokenizer = self._pretrained()
            tokens = min(tokenizer.model_max_length, _ENCODER_TOKENS)
            config.update(head_layers=1, encoder=Path(self.source).name)
        config.update(max_len=tokens, head_max_len=tokens)
        save_checkpoint(DecisionModel(encoder, config["head_layers"]), tokenizer, config, folder)

    def _pretrained(self) -> tuple[Any, Any]:
        with refusing(self.source):
            folder = Checkpoint(self.source, PretrainedBackend.layout).fetch()
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            for marker in ("cls", "sep", "mask", "pad"):
                if getattr(tokenizer, f"{marker}_token_id") is None:
                    raise InputError(
                        f"{self.source} is not an encoder that Laya can use: its tokenizer has no "
                        f"{marker} token. Choose one of the BERT kind, such as ModernBERT"
                    )
            # Laya loads every encoder with this attention, so one without it is refused here.
            encoder = transformers.AutoModel.from_pretrained(
                folder, dtype=torch.float32, attn_implementation="sdpa", trust_remote_code=False
            )
        return encoder, tokenizer


def _source_of(text: str) -> str:
    """A base may be named as a player is: `house`, `laya` or `laya:X`."""
    name = text.strip()
    if name.lower() == SCRATCH:
        return SCRATCH
    if entry := roster().models.get(name.lower()):
        if not (isinstance(entry.source, str) and entry.source.startswith("laya:")):
            raise InputError(f"{name} is not of Laya's family, the one that can be tuned here")
        name = entry.source
    return name.partition(":")[2] if name.lower().startswith("laya:") else name
