"""Encoding with bert-base beside float32 transformers in batches sorted by length, at the same layers and contexts."""

from dataclasses import replace

import numpy as np
import torch
from common import CORES, corpus, table, timed
from diachrony.analyses.terms.encoding.arithmetic import candidates
from transformers import AutoModel, AutoTokenizer

from diachrony.analyses.terms.encoding.choice import choose_recipe, mean_cosine, targets
from diachrony.analyses.terms.encoding.encoder import encoder_for
from diachrony.analyses.terms.usages import contexts_of, find_usages
from diachrony.inference.chance import Chance
from diachrony.inference.comparisons import compare_usages
from diachrony.stats.shift import prt


@torch.inference_mode()
def transformers_loop(tokenizer, network, contexts, size):
    order = np.argsort([len(ids) for ids in tokenizer([each.text for each in contexts])["input_ids"]])
    vectors = np.full((len(contexts), 768), np.nan, np.float32)
    for first in range(0, len(order), size):
        batch = order[first : first + size]
        inputs = tokenizer(
            [contexts[each].text for each in batch],
            padding=True,
            truncation=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = inputs.pop("offset_mapping")
        summed = sum(network(**inputs, output_hidden_states=True).hidden_states[-4:])
        for row, number in enumerate(batch):
            start, end = contexts[number].spans[0]
            vectors[number] = summed[row, (offsets[row, :, 0] < end) & (offsets[row, :, 1] > start)].mean(dim=0)
    return vectors


def excess_curve(vectors, usages):
    curve = []
    for later in range(1, len(usages.periods)):
        both = np.isin(usages.period, [later - 1, later]) & known
        if min((usages.period[both] == each).sum() for each in (later - 1, later)) >= 10:
            is_later = usages.period[both] == later
            chance = Chance(usages.hits.document[both], None, 999, 0, is_later)
            shift = prt(vectors[both], is_later)
            test = compare_usages(shift, is_later, chance, np.random.default_rng(later))
            curve.append(test.columns("prt", shift.value, shift.origin)["prt_excess"])
    return curve


if __name__ == "__main__":
    torch.set_num_threads(CORES)
    texts = corpus("rsc")
    usages = find_usages(texts, "current", period=10, most=900, min_usages=10, seed=0)
    contexts, default = contexts_of(texts, usages.hits), choose_recipe(texts, None, "last4", "auto")
    peer = AutoTokenizer.from_pretrained(default.model.folder), AutoModel.from_pretrained(default.model.folder).eval()
    size = min((8, 32), key=lambda each: timed(transformers_loop, *peer, contexts[::7], each)[0])
    baseline, exact = timed(transformers_loop, *peer, contexts, size)
    known = ~np.isnan(exact).any(axis=1)
    rows = [(f"transformers, float32, sorted batches of {size}", len(contexts) / baseline, 1.0, "1", "1", "1")]
    for arithmetic in candidates(default.model, default.device):
        recipe = replace(default, arithmetic=arithmetic)
        encoder_for(recipe)
        seconds, fast = timed(targets, recipe, contexts)
        centred = mean_cosine(*(each[known] - each[known].mean(axis=0) for each in (exact, fast)))
        agreement = np.corrcoef(excess_curve(exact, usages), excess_curve(fast, usages))[0, 1]
        figures = [f"{value:.4f}" for value in (mean_cosine(exact[known], fast[known]), centred, agreement)]
        rows.append(
            (
                f"Diachrony, {arithmetic}" + " (default)" * (recipe == default),
                len(contexts) / seconds,
                baseline / seconds,
                *figures,
            )
        )
    length = np.mean([len(ids) for ids, _ in encoder_for(default).subwords(contexts)])
    print(f"{len(contexts)} usages of 'current', {length:.0f} subwords on average, on {default.device}\n")
    table(["encoding", "usages/s", "lead", "mean cosine", "centred", "r of PRT less its floor"], rows)
