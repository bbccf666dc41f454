"""Any encoder that transformers knows, on the processor or a GPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM

from diachrony.analyses.terms.encoding.bert import Inputs
from diachrony.analyses.terms.encoding.models import Recipe, loading

# In these, a layer's output does not depend on whether later layers exist.
_BERT_LIKE = {"bert", "roberta", "xlm-roberta", "camembert", "distilbert", "electra"}


def has_bfloat16() -> bool:
    has = torch.cpu.get_capabilities()
    return bool(has.get("avx512_bf16") or has.get("amx_bf16"))


def length_limit(network: Any) -> int:
    """The most subwords in an input. It comes from the configuration, because some tokenizers report 1e30."""
    # A model without a limit of its own, such as XLNet, gives -1 or nothing.
    positions = max(getattr(network.config, "max_position_embeddings", None) or 0, 0) or 512
    # RoBERTa and its kin number their positions from after the padding id.
    padding = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", None)
    return int(positions - (0 if padding is None else padding + 1))


def _inputs(network: Any, batch: Inputs) -> dict[str, Any]:
    # Each core has a batch of its own. Threads that share one wait for each other, and crawl on a busy machine.
    torch.set_num_threads(1)
    lengths = torch.tensor([len(ids) for ids in batch])
    mask = torch.arange(int(lengths.max())) < lengths[:, None]
    ids = torch.full(mask.shape, getattr(network.config, "pad_token_id", None) or 0)
    ids[mask] = torch.tensor([each for row in batch for each in row])
    return {"input_ids": ids.to(network.device), "attention_mask": mask.long().to(network.device)}


def _index(places: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(np.arange(len(places)), [len(each) for each in places]), np.concatenate(places)


class TorchEncoder:
    def __init__(self, recipe: Recipe) -> None:
        model, self._layers = recipe.model, recipe.layers
        with loading(model) as options:
            config = AutoConfig.from_pretrained(model.folder, **options)
            if config.model_type in _BERT_LIKE:
                config.num_hidden_layers = max(1, *recipe.layers)
            network, report = AutoModel.from_pretrained(
                model.folder, config=config, dtype=torch.float32, output_loading_info=True, **options
            )
            if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
                raise ValueError(f"its weights lack {missing[0]} and {len(missing) - 1} more")
            network = (network.get_encoder() if config.is_encoder_decoder else network).eval().requires_grad_(False)
            states = network(**_inputs(network, [[5, 6, 7], [5, 8, 9]])).last_hidden_state
            if torch.allclose(states[0, 0], states[1, 0], rtol=1e-6, atol=1e-6):
                raise ValueError("it is a decoder, which sees nothing to the right of a word")
        for name, factors in model.changes().items():
            network.get_submodule(name).weight.addmm_(*map(torch.from_numpy, factors))
        self._network = network.to(recipe.device, getattr(torch, recipe.arithmetic))
        self.limit = length_limit(network)

    @torch.inference_mode()
    def __call__(self, batch: Inputs, places: Sequence[np.ndarray]) -> np.ndarray:
        states, wanted = self._network(**_inputs(self._network, batch), output_hidden_states=True), _index(places)
        # Only these leave the device: to copy all would take a GPU as long as the network does.
        layers = torch.stack([states.hidden_states[layer][wanted] for layer in self._layers])
        return np.asarray(layers.sum(dim=0, dtype=torch.float32).cpu().numpy())


class TorchFiller:
    def __init__(self, recipe: Recipe) -> None:
        with loading(recipe.model) as options:
            network, report = AutoModelForMaskedLM.from_pretrained(
                recipe.model.folder, dtype=torch.float32, output_loading_info=True, **options
            )
        self._network, self.fills_gaps = network.eval().requires_grad_(False), not report["missing_keys"]
        self.embeddings, self.limit = network.get_input_embeddings().weight.numpy(), length_limit(network)

    def scores(self, batch: Inputs, gaps: Sequence[np.ndarray]) -> np.ndarray:
        return np.asarray(self._network(**_inputs(self._network, batch)).logits[_index(gaps)].numpy())
