"""Run the network in the arithmetic that a recipe asks for."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from diachrony.analyses.terms.encoding.int8 import quantise
from diachrony.analyses.terms.encoding.models import Model, Recipe

Inputs = list[tuple[int, ...]]
Forward = Callable[[Inputs, list[tuple[int, np.ndarray]]], list[np.ndarray]]
# In a narrower network the matrix products are too small a part of the work for a cheaper arithmetic to pay.
_LEAST_WIDTH = {"bfloat16": 256, "int8": 512}


def candidates(model: Model, device: str) -> list[str]:
    """The arithmetics that this machine runs faster than single precision, the preferred one first."""
    if device != "cpu":
        return ["float16"]
    has = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    native = {
        "int8": has.get("avx512_vnni") or has.get("avx_vnni"),
        "bfloat16": has.get("avx512_bf16") or has.get("amx_bf16"),
    }
    return [name for name, present in native.items() if present and model.width >= _LEAST_WIDTH[name]]


def prepare(network: Any, tokenizer: Any, recipe: Recipe) -> Forward:
    """A function from inputs, and for each context its row and its table of spans, to each context's vectors."""
    if recipe.arithmetic == "int8":
        quantise(network, tokenizer)
    else:
        network.to(recipe.device, getattr(torch, recipe.arithmetic))
    padding = getattr(network.config, "pad_token_id", None) or 0

    @torch.inference_mode()
    def forward(batch: Inputs, spans: list[tuple[int, np.ndarray]]) -> list[np.ndarray]:
        lengths = torch.tensor([len(ids) for ids in batch])
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        ids = torch.full(mask.shape, padding)
        ids[mask] = torch.tensor([each for row in batch for each in row])
        inputs = {"input_ids": ids.to(recipe.device), "attention_mask": mask.long().to(recipe.device)}
        states = network(**inputs, output_hidden_states=True).hidden_states
        # Only the spans' own subwords leave the device: to copy all would take a GPU as long as the network does.
        places = [np.flatnonzero(inside.any(axis=0)) for _, inside in spans]
        counts = [len(each) for each in places]
        wanted = np.repeat([row for row, _ in spans], counts), np.concatenate(places)
        summed = torch.stack([states[layer][wanted] for layer in recipe.layers]).sum(dim=0, dtype=torch.float32).cpu()
        weights = [torch.from_numpy(inside[:, own]).float() for (_, inside), own in zip(spans, places, strict=True)]
        return [
            (each @ subwords / each.sum(dim=1, keepdim=True)).numpy()
            for each, subwords in zip(weights, summed.split(counts), strict=True)
        ]

    return forward
