"""Random-weight checkpoints that the real packages load. They prove wiring and speed, not skill.

`build(family, folder, size="real")` gives a twin with the published checkpoint's shapes.
"""

import json
from pathlib import Path

SHAPES = {
    "laya": {"tiny": (64, 3, 2, 96), "real": (1024, 28, 16, 2624)},
    "bev": {"tiny": (64, 2, 4, 128), "real": (1024, 20, 16, 3072)},
    "gliner": {"tiny": (32, 2, 2, 64), "real": (1024, 24, 16, 4096)},
}
SHAPE_NAMES = ("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size")


def build(family, folder, size="tiny", seed=0, **config):
    """Writes a checkpoint and returns its folder. `config` overrides the family's own settings."""
    import torch

    torch.manual_seed(seed)
    shape = dict(zip(SHAPE_NAMES, SHAPES[family][size], strict=True))
    if size == "tiny":
        shape["initializer_range"] = 0.2  # Wide enough for the options to get unlike scores.
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    {"laya": _laya, "bev": _bev, "gliner": _gliner}[family](folder, shape, size, config)
    return folder


def _tokenizer(repository):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(repository)


def _laya(folder, shape, size, overrides):
    from laya.common import DecisionModel
    from laya.train import save_checkpoint
    from transformers import AutoModel, ModernBertConfig

    if "encoder" in overrides:  # Its published weights, under a random head.
        encoder = AutoModel.from_pretrained(overrides["encoder"], attn_implementation="sdpa")
    else:
        encoder = AutoModel.from_config(ModernBertConfig(**shape), attn_implementation="sdpa")
    config = {
        "encoder": "answerdotai/ModernBERT-base",
        "head_layers": 2,
        "act_costs": {"escalate": 1.0},
        "max_len": 512,
        "head_max_len": 192,
        "temperature": [1.0, 1.0, 1.0],
        **overrides,
    }
    model = DecisionModel(encoder, head_layers=2, n_act=2)
    save_checkpoint(model, _tokenizer(config["encoder"]), config, str(folder))


def _bev(folder, shape, size, overrides):
    from bev_decider.model import ChoiceHead, DeciderNetwork
    from safetensors.torch import save_file
    from transformers import Qwen3Config, Qwen3Model

    tokenizer = _tokenizer("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer.save_pretrained(folder)
    real = size == "real"
    backbone = Qwen3Config(
        **shape,
        num_key_value_heads=shape["num_attention_heads"] // 2,
        head_dim=128 if real else 16,
        vocab_size=151_936 if real else len(tokenizer),
    )
    backbone.to_json_file(folder / "backbone_config.json")
    head = {"new_dim": 512 if real else 32, "num_layers": 2, "num_task_types": 3}
    network = DeciderNetwork(Qwen3Model(backbone), ChoiceHead(shape["hidden_size"], **head))
    save_file(network.state_dict(), folder / "model.safetensors")
    config = {
        "backbone_config": "backbone_config.json",
        "head": head,
        "max_state_tokens": 2048,
        "max_choice_tokens": 64,
        **overrides,
    }
    (folder / "config.json").write_text(json.dumps(config))


def _gliner(folder, shape, size, overrides):
    from gliner2 import AutoExtractor, ExtractorConfig
    from transformers import DebertaV2Config

    name = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
    encoder = DebertaV2Config(
        **shape,
        vocab_size=128_100,
        relative_attention=True,
        share_att_key=True,
        position_buckets=256,
        max_relative_positions=-1,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
        position_biased_input=False,
        type_vocab_size=0,
    )
    config = ExtractorConfig(
        architecture="span",
        max_width=8,
        counting_layer="count_lstm",
        token_pooling="first",
        model_name=name,
        **overrides,
    )
    model = AutoExtractor.from_config(config, encoder_config=encoder, tokenizer=_tokenizer(name))
    model.save_pretrained(str(folder))
