"""The files of BERT and its near kin, read without PyTorch."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

_KINDS = {"bert", "roberta", "xlm-roberta", "camembert", "distilbert"}
# RoBERTa and its kin number their positions from after the padding id.
_AFTER_PADDING = {"roberta", "xlm-roberta", "camembert"}
# What the other kinds and older files call BERT's weights.
_RENAMED = {
    r"^(bert|roberta|distilbert)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^transformer\.": "encoder.",
    r"\.q_lin": ".self.query",
    r"\.k_lin": ".self.key",
    r"\.v_lin": ".self.value",
    r"\.out_lin": ".output.dense",
    r"sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    r"output_layer_norm": "output.LayerNorm",
    r"^(lm_head\.dense|vocab_transform)": "cls.predictions.transform.dense",
    r"^(lm_head\.layer_norm|vocab_layer_norm)": "cls.predictions.transform.LayerNorm",
    r"^(lm_head|vocab_projector)\.bias": "cls.predictions.bias",
}


def bert_name(name: str) -> str:
    for pattern, replacement in _RENAMED.items():
        name = re.sub(pattern, replacement, name)
    return name


def are_readable(config: dict[str, Any], weights: list[Path]) -> bool:
    """Whether the model works just as BERT does, and has its weights in a form that NumPy knows."""
    is_bert = (
        config.get("model_type") in _KINDS
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config.get("tie_word_embeddings", True)
        and not config.get("is_decoder")
    )
    if not is_bert or [path.name for path in weights] != ["model.safetensors"]:
        return False
    try:
        with safe_open(weights[0], "numpy") as file:
            return all(file.get_slice(name).get_dtype() in ("F32", "F16", "I64") for name in file.keys())  # noqa: SIM118
    except SafetensorError:
        return True  # Loading will name the damage, and PyTorch could do no better.


class BertFiles:
    """The weights under BERT's names, with `changes` added: for some weights, two factors."""

    def __init__(self, folder: Path, changes: dict[str, tuple[np.ndarray, np.ndarray]]) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self.n_heads: int = config.get("num_attention_heads") or config["n_heads"]
        self.epsilon = np.float32(config.get("layer_norm_eps", 1e-12))
        self.first_position = config.get("pad_token_id", 1) + 1 if config["model_type"] in _AFTER_PADDING else 0
        self._file = safe_open(folder / "model.safetensors", "numpy")
        self._names = {bert_name(name): name for name in self._file.keys()}  # noqa: SIM118
        self._changes = {bert_name(f"{name}.weight"): factors for name, factors in changes.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self:
            raise ValueError(f"its weights lack {name}")
        weight = self._file.get_tensor(self._names[name]).astype(np.float32, copy=False)
        if name in self._changes:
            weight += np.matmul(*self._changes[name])
        return np.asarray(weight)

    def pair(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self[f"{name}.weight"], self[f"{name}.bias"]
