"""Run the network in the arithmetic that a recipe asks for."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from diachrony.analyses.terms.encoding.encoder import Recipe

Forward = Callable[[list[tuple[int, ...]], list[tuple[int, np.ndarray]]], list[np.ndarray]]


def prepare(network: Any, recipe: Recipe) -> Forward:
    network = network.to(recipe.device, getattr(torch, recipe.arithmetic))

    @torch.inference_mode()
    def forward(batch: list[tuple[int, ...]], spans: list[tuple[int, np.ndarray]]) -> list[np.ndarray]:
        lengths = torch.tensor([len(ids) for ids in batch])
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        ids = torch.full(mask.shape, getattr(network.config, "pad_token_id", None) or 0)
        ids[mask] = torch.tensor([each for row in batch for each in row])
        states = network(
            input_ids=ids.to(recipe.device), attention_mask=mask.long().to(recipe.device), output_hidden_states=True
        ).hidden_states
        summed = sum(states[layer].float() for layer in recipe.layers).cpu().numpy()
        with np.errstate(invalid="ignore"):
            return [
                np.einsum("st,td->sd", inside.astype(np.float32), summed[row, : inside.shape[1]])
                / inside.sum(axis=1, keepdims=True, dtype=np.float32)
                for row, inside in spans
            ]

    return forward


def candidates(model: Any, device: str) -> list[str]:
    return []
