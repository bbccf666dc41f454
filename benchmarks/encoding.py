"""Encoding with bert-base beside transformers, ONNX Runtime and OpenVINO, at the same layers and contexts.

Each peer gets batches of like length, one on each core, and its time leaves out tokenising. It is faithful if its mean
cosine to float32 is at least .998, which is the bar for our own arithmetic.
"""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from common import CORES, ask_peer, corpus, table, timed
from transformers import AutoModel

from diachrony.analyses.terms.encoding.choice import FAITHFUL, choose_recipe, mean_cosine, targets
from diachrony.analyses.terms.encoding.encoder import encoder_for
from diachrony.analyses.terms.encoding.torch_network import has_bfloat16
from diachrony.analyses.terms.usages import contexts_of, find_usages
from diachrony.inference.chance import Chance
from diachrony.inference.comparisons import compare_usages
from diachrony.stats.shift import prt

BATCH = 4
RUNTIMES = ("ONNX Runtime, float32", "ONNX Runtime, int8", "OpenVINO, float32", "OpenVINO, its own choice")


class LastFour(torch.nn.Module):
    def __init__(self, folder, **options):
        super().__init__()
        self.network = AutoModel.from_pretrained(folder, **options).eval()

    def forward(self, ids, mask):
        return sum(self.network(ids, attention_mask=mask, output_hidden_states=True).hidden_states[-4:])


def batches_of(inputs):
    """For inputs in order of length: ids, a mask, and each subword's share in the target."""
    for first in range(0, len(inputs), BATCH):
        own = inputs[first : first + BATCH]
        ids, share = np.zeros((len(own), len(own[-1][0])), np.int64), np.zeros((len(own), len(own[-1][0])), np.float32)
        for row, (numbers, inside) in enumerate(own):
            ids[row, : len(numbers)], share[row, : len(numbers)] = numbers, inside[0] / inside[0].sum()
        yield ids, (ids > 0).astype(np.int64), share


def with_transformers(network, batches):
    @torch.inference_mode()
    def pooled(batch):
        torch.set_num_threads(1)
        return np.einsum("bsd,bs->bd", network(*map(torch.from_numpy, batch[:2])).float().numpy(), batch[2])

    with ThreadPoolExecutor(CORES) as pool:
        return np.concatenate(list(pool.map(pooled, batches)))


def peers(model, batches):
    """Each one's name, seconds and vectors."""
    for arithmetic in ("float32", "bfloat16")[: 1 + has_bfloat16()]:
        network = LastFour(model.folder, dtype=getattr(torch, arithmetic))
        with_transformers(network, batches[:CORES])
        yield f"transformers, {arithmetic}", *timed(with_transformers, network, batches)
    with tempfile.TemporaryDirectory() as name:
        folder, axes = Path(name), {part: {0: "batch", 1: "subwords"} for part in ("ids", "mask")}
        example = tuple(map(torch.from_numpy, batches[-1][:2]))
        network = LastFour(model.folder, attn_implementation="eager").eval()
        torch.onnx.export(
            network, example, folder / "model.onnx", input_names=list(axes), dynamic_axes=axes, dynamo=False
        )
        parts = {
            f"{part}{n}": each[place] for n, each in enumerate(batches) for place, part in enumerate((*axes, "share"))
        }
        np.savez(folder / "batches.npz", **parts)
        for runtime in RUNTIMES:
            yield runtime, *ask_peer("runtimes_side.py", folder, CORES, runtime), np.load(folder / "vectors.npy")


def excess_curve(vectors, usages):
    curve = []
    for later in range(1, len(usages.periods)):
        both = np.isin(usages.period, [later - 1, later])
        if min((usages.period[both] == each).sum() for each in (later - 1, later)) >= 10:
            is_later = usages.period[both] == later
            chance = Chance(usages.hits.document[both], None, 999, 0, is_later)
            shift = prt(vectors[both], is_later)
            test = compare_usages(shift, is_later, chance, np.random.default_rng(later))
            curve.append(test.columns("prt", shift.value, shift.origin)["prt_excess"])
    return curve


if __name__ == "__main__":
    texts = corpus("philtrans")
    usages = find_usages(texts, "current", period=10, most=300, min_usages=10, seed=0)
    contexts, recipe = contexts_of(texts, usages.hits), choose_recipe(texts, None, "last4", "auto")
    inputs = encoder_for(recipe).subwords(contexts)
    order = np.argsort([len(ids) for ids, _ in inputs], kind="stable")
    batches = list(batches_of([inputs[each] for each in order]))
    runs = [(name, seconds, vectors[np.argsort(order)]) for name, seconds, vectors in peers(recipe.model, batches)]
    exact = runs[0][2]
    best = min(seconds for _, seconds, vectors in runs if mean_cosine(exact, vectors) >= FAITHFUL)
    runs.append((f"Diachrony, {recipe.arithmetic}", *timed(targets, recipe, contexts)))
    rows = []
    for name, seconds, vectors in runs:
        centred = mean_cosine(exact - exact.mean(axis=0), vectors - vectors.mean(axis=0))
        agreement = np.corrcoef(excess_curve(exact, usages), excess_curve(vectors, usages))[0, 1]
        figures = [f"{value:.4f}" for value in (mean_cosine(exact, vectors), centred, agreement)]
        rows.append((name, len(contexts) / seconds, best / seconds, *figures))
    print(f"{len(contexts)} usages of 'current', {np.mean([len(ids) for ids, _ in inputs]):.0f} subwords on average\n")
    table(
        ["encoding", "usages/s", "over the best faithful peer", "mean cosine", "centred", "r of PRT less its floor"],
        rows,
    )
