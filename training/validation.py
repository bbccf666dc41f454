"""What settings are chosen on: SemCor's held-out words, and the development pairs of MCL-WiC."""

import json
import random
from collections import defaultdict

import numpy as np
import torch
from ageing import aged
from batches import cropped, tensors
from lexicon import is_held_out
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from diachrony.studies.senses import inventory

_LEAST_USAGES, _MOST_USAGES = 25, 40
# The lexicographer file of the most general nouns, which also holds all names of persons, groups and places.
_TOP_NOUNS = 3


def mcl_wic(folder, language):
    """Contexts, two for each pair, and whether each pair has one sense."""
    pairs, tags = (json.loads((folder / f"dev.{language}-{language}.{kind}").read_bytes()) for kind in ("data", "gold"))
    contexts = []
    for pair in pairs:
        for side in "12":
            text, start, end = pair[f"sentence{side}"], int(pair[f"start{side}"]), int(pair[f"end{side}"])
            contexts.append(cropped(text[:start], text[start:end], text[end:]))
    return contexts, [tag["tag"] == "T" for tag in tags]


def semcor(lexicon, is_aged=False):
    """For each word as many pairs of one sense as pairs from two of WordNet's lexicographer files."""
    draws, by_word = random.Random(0), defaultdict(list)
    for lemma, place, usage in lexicon.in_semcor:
        if is_held_out(lemma):
            by_word[lemma, lexicon.senses[place].pos].append((place, usage))
    usages, same = [], []
    for own in (each for each in by_word.values() if len(each) > 2):
        pairs = [draws.sample(own, 2) for _ in range(min(len(own), 60))]
        alike = [pair for pair in pairs if pair[0][0] == pair[1][0]]
        apart = [pair for pair in pairs if len({lexicon.senses[place].field for place, _ in pair}) == 2]
        for both in list(zip(alike, apart, strict=False))[:2]:
            usages += [usage for pair in both for _, usage in pair]
            same += [True, False]
    return [cropped(*(aged(usage[:3], draws) if is_aged else usage[:3])) for usage in usages], same


def nouns(lexicon):
    """For each common held-out noun some contexts, and each one's lexicographer file, which is a coarse sense."""
    by_word, draws = defaultdict(list), random.Random(0)
    for lemma, place, usage in lexicon.in_semcor:
        sense = lexicon.senses[place]
        if is_held_out(lemma) and sense.pos == "n" and sense.field != _TOP_NOUNS:
            by_word[lemma].append((cropped(*usage[:3]), sense.field))
    common = [own for own in by_word.values() if len(own) >= _LEAST_USAGES]
    return [list(zip(*draws.sample(own, min(len(own), _MOST_USAGES)), strict=True)) for own in common]


def best_cut(words):
    """The cut at which the product's own rule best finds the senses. `words` are pairs of directions and senses."""

    def agreement(directions, truth, cut):
        draws = np.random.default_rng(0)
        found = inventory.discover(directions, np.arange(len(truth)), cut, draws)
        chosen = inventory.exemplars(found, draws)
        classifier = inventory.Classifier(directions[chosen], found[chosen], cut)
        return adjusted_rand_score(truth, classifier.classify(directions)[0])

    cuts = np.arange(0.05, 0.9, 0.05)
    means = [np.mean([agreement(*word, cut) for word in words]) for cut in cuts]
    # A few dozen words give a rough curve, so each cut counts with its two neighbours.
    best = np.convolve(means, np.ones(3), "same").argmax()
    print(f"SemCor, {len(words)} nouns: mean adjusted Rand index {means[best]:.3f} at a cut of {cuts[best]:.2f}")
    return cuts[best]


@torch.inference_mode()
def report(model, tokenizer, lexicon, folder, languages):
    """Prints how well the cosine tells each set's pairs apart, and gives the best cut."""

    def directions(contexts):
        return model(tensors(tokenizer, contexts, len(contexts) // 32 + 1)).cpu().numpy()

    sets = {f"MCL-WiC, {language}": mcl_wic(folder, language) for language in languages}
    sets |= {"SemCor": semcor(lexicon), "SemCor, aged": semcor(lexicon, is_aged=True)}
    for name, (contexts, same) in sets.items():
        vectors = directions(contexts)
        area = roc_auc_score(same, (vectors[::2] * vectors[1::2]).sum(axis=1))
        print(f"{name}: {len(same)} pairs, area under the curve {area:.3f}", flush=True)
    return best_cut([(directions(list(contexts)), fields) for contexts, fields in nouns(lexicon)])
