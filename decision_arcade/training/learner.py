"""A model being tuned: its optimizer, its choices so far, and its weights as Laya saves them."""

import math
import shutil
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from laya.calibrate import fit_temperature_map
from laya.common import QTYPES
from laya.train import load_checkpoint, save_checkpoint, soft_ce_loss

from decision_arcade.errors import ArcadeError
from decision_arcade.game import Json
from decision_arcade.training.bases import Method
from decision_arcade.training.material import Lesson
from decision_arcade.training.reading import Reader
from decision_arcade.turn import Turn

_INPUTS = (
    *("input_ids", "attention_mask", "marker_pos", "marker_mask"),
    *("qtype", "position_ids", "option_ids"),
)
_WARMING, _COOLING = 0.02, 0.8
_REGRET_WEIGHT = 2.0
_LORA_RANK = 16
_CHOICE = QTYPES["choice"]


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: where it is emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    found: Json = getattr(torch.cpu, "get_capabilities", dict)()  # Older torch cannot say.
    return device.type == "cpu" and bool(found.get("avx512_bf16") or found.get("amx_bf16"))


class Learner:
    def __init__(self, checkpoint: Path, method: Method, device: str) -> None:
        self.method, self._device = method, torch.device(device)
        self._model, self._tokenizer, self._config = load_checkpoint(str(checkpoint))
        self.reader = Reader(self._tokenizer, self._config)
        self._set_temperature(1.0)
        encoder = self._model.encoder
        if method.lora:
            from peft import LoraConfig, inject_adapter_in_model

            lora = LoraConfig(r=_LORA_RANK, lora_alpha=2 * _LORA_RANK, target_modules="all-linear")
            inject_adapter_in_model(lora, encoder)
        if method.recompute:
            encoder.gradient_checkpointing_enable({"use_reentrant": False})
        self._model.to(self._device)
        self._tuned = {n: p for n, p in self._model.named_parameters() if p.requires_grad}
        self._optimizers = self._new_optimizers()
        self._bfloat16 = method.bfloat16 and _has_bfloat16(self._device)

    def _new_optimizers(self) -> list[torch.optim.Optimizer]:
        """Each group's `peak` is its highest rate."""
        method, inner = self.method, []
        groups: dict[tuple[float, float], list[torch.Tensor]] = {}
        for name, tensor in self._tuned.items():
            if method.muon and tensor.ndim == 2 and name.startswith("encoder.layers."):
                inner.append(tensor)
                continue
            rate = method.encoder_rate if name.startswith("encoder.") else method.head_rate
            decay = method.weight_decay if tensor.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(tensor)
        adam = torch.optim.AdamW(
            [
                {"params": own, "peak": key[0], "weight_decay": key[1]}
                for key, own in groups.items()
            ],
            betas=(0.9, 0.98),
            fused=self._device.type in ("cpu", "cuda"),
        )
        if not inner:
            return [adam]
        group = {"params": inner, "peak": method.encoder_rate, "weight_decay": method.weight_decay}
        return [adam, torch.optim.Muon([group], adjust_lr_fn="match_rms_adamw")]

    def _logits(self, batch: Json) -> torch.Tensor:
        inputs = {name: batch[name].to(self._device) for name in _INPUTS if name in batch}
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bfloat16):
            logits: torch.Tensor = self._model(**inputs)[0]
        return logits

    def learn(self, encoded: Sequence[Json], done: float) -> None:
        """One update, at the rate for a run that is `done` of the way through."""
        if not self._model.training:
            self._model.train()
        batch = self.reader.collate(encoded)
        logits = self._logits(batch)
        target, mask, regret = (
            batch[name].to(self._device) for name in ("target", "marker_mask", "regret")
        )
        # Cross-entropy alone would mind a slip as much as a fatal move.
        expected_regret = (logits.softmax(-1) * regret).sum(-1).mean()
        loss = soft_ce_loss(logits, target, mask) + _REGRET_WEIGHT * expected_regret
        loss.backward()
        if not math.isfinite(torch.nn.utils.clip_grad_norm_(self._tuned.values(), 1.0)):
            raise ArcadeError("training diverged: start again with a lower --learning-rate")
        pace = min(0.01 + done / _WARMING, 1, (1 - done) / _COOLING)
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = pace * group["peak"]
            optimizer.step()
            optimizer.zero_grad()

    def scores(self, lessons: Sequence[Lesson]) -> list[list[float]]:
        if self._model.training:
            self._model.eval()
        rows: list[list[float]] = []
        with torch.inference_mode():
            for start in range(0, len(lessons), self.method.batch_rows):
                part = lessons[start : start + self.method.batch_rows]
                batch = self.reader.collate([self.reader.encode(lesson) for lesson in part])
                rows += self._logits(batch).tolist()
        return [row[: len(lesson.target)] for row, lesson in zip(rows, lessons, strict=True)]

    def choose(self, turns: Sequence[Turn]) -> list[str]:
        """The model's keys for several games at once. Between heats, the highest score wins."""
        heats = [list(self.reader.unlabelled(turn.question())) for turn in turns]
        scores = iter(self.scores([heat for own in heats for heat in own]))
        return [
            max(
                pair for heat in own for pair in zip(next(scores), heat.question.keys, strict=True)
            )[1]
            for own in heats
        ]

    def calibrate(self, lessons: Sequence[Lesson]) -> None:
        """Fits Laya's temperature for choices, on lessons that were not learnt from."""
        records = [
            (_CHOICE, scores, [share / sum(each.target) for share in each.target], len(scores))
            for scores, each in zip(self.scores(lessons), lessons, strict=True)
        ]
        self._set_temperature(fit_temperature_map(records)["temperature"][_CHOICE])

    def _set_temperature(self, temperature: float) -> None:
        """The base's temperatures for choices were fitted to weights that are now gone."""
        config = self._config
        config["temperature"] = [temperature, *config.get("temperature", [1.0] * 3)[1:]]
        by_options = config.pop("temperature_by_options", None) or {}
        if others := {key: each for key, each in by_options.items() if "choice" not in key}:
            config["temperature_by_options"] = others

    def save(self, folder: Path) -> None:
        """A plain Laya checkpoint. Adapters are merged into a copy, so training can go on."""
        weights = {
            name.replace(".base_layer", ""): tensor
            for name, tensor in self._model.state_dict().items()
            if ".lora_" not in name
        }
        with torch.no_grad():
            for name, layer in self._model.named_modules():
                if hasattr(layer, "get_delta_weight"):
                    merged = weights[f"{name}.weight"] + layer.get_delta_weight("default")
                    weights[f"{name}.weight"] = merged.half().cpu()
        plain = SimpleNamespace(state_dict=lambda: weights, encoder=self._model.encoder)
        save_checkpoint(plain, self._tokenizer, self._config, str(folder))
        # safetensors leaves its file readable by its owner alone, whatever the umask.
        shutil.copymode(folder / "rl_agent_config.json", folder / "model.safetensors")

    def release(self) -> None:
        """Drops the weights. Nothing more can be learnt."""
        del self._model, self._tuned, self._optimizers

    def state(self) -> dict[str, Any]:
        """What `restore` needs, at full precision."""
        tuned = {name: tensor.detach() for name, tensor in self._tuned.items()}
        return {"weights": tuned, "optimizers": [each.state_dict() for each in self._optimizers]}

    def restore(self, state: dict[str, Any]) -> None:
        self._model.load_state_dict(state["weights"], strict=False)
        for optimizer, saved in zip(self._optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
