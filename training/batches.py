"""Batches of groups: some usages of one word, and for each pair of them how alike their senses are."""

import random
from collections import defaultdict

import numpy as np
import torch
from ageing import aged
from lexicon import Usage, inflected, is_held_out

GROUP = 8
_REACH = 90
# Against one usage of a word's own in a sense: each of up to ten that synonyms lend it, and its definition.
_LENT, _DEFINED = 0.3, 0.5
# The share of the usages that are aged.
_AGED = 0.2
# A stranger stands at most so many tagged words from a usage of the host, which is mostly in the same text.
_NEAR = 200
# What makes two senses of a word alike: their definitions' cosine above the usual, one lexicographer file, and kinship.
_USUAL_COSINE, _SAME_FIELD, _KIN = 0.2, 0.3, 0.4


def cropped(left, word, right):
    """The text within reach on each side, in whole words, and the target's span in it."""
    if len(left) > _REACH:
        left = left[-_REACH:].split(" ", 1)[-1]
    if len(right) > _REACH:
        right = right[:_REACH].rsplit(" ", 1)[0]
    return left + word + right, len(left), len(left) + len(word)


def tensors(tokenizer, contexts, n_parts):
    """The contexts in parts of like length, each as its rows, its input ids, their mask, and the target's mask."""
    encodings = tokenizer([text for text, _, _ in contexts]).encodings
    lengths = np.array([len(each) for each in encodings])
    parts = []
    for rows in np.array_split(np.argsort(lengths, kind="stable"), n_parts):
        # With few different shapes, the processor's kernels are compiled once.
        ids = np.full((len(rows), -(-lengths[rows].max() // 4) * 4), tokenizer.pad_token_id)
        target = np.zeros(ids.shape, bool)
        for place, row in enumerate(rows):
            _, start, end = contexts[row]
            ids[place, : lengths[row]] = encodings[row].ids
            target[place, : lengths[row]] = [first < end and last > start for first, last in encodings[row].offsets]
        mask = np.arange(ids.shape[1]) < lengths[rows, None]
        parts.append([torch.from_numpy(each) for each in (rows, ids, mask, target)])
    return parts


class Batches(torch.utils.data.Dataset):
    """A batch depends on its own number alone, so training can resume at any step."""

    def __init__(self, lexicon, definitions, tokenizer, n_groups, strangers):
        self._lexicon, self._definitions, self._tokenizer, self._n_groups = lexicon, definitions, tokenizer, n_groups
        senses, self._with_stranger = lexicon.senses, strangers
        self._lendable = [_lendable(sense) for sense in senses]
        self._strangers = {
            pos: [place for place, sense in enumerate(senses) if sense.pos == pos and len(self._lendable[place]) >= 2]
            for pos in "nvar"
        }
        self._tagged = defaultdict(list)
        for number, (lemma, _, _) in enumerate(lexicon.in_semcor):
            self._tagged[lemma].append(number)
        self._weights = {
            lemma: np.sqrt([sum(self._sources(lemma, place)) for place in places])
            for lemma, places in lexicon.senses_of.items()
            if not is_held_out(lemma) and sum(len(self._lendable[place]) for place in places) >= 3
        }
        self._lemmas = list(self._weights)
        # A word teaches most if it has several well attested senses. Scholars ask most about nouns.
        minor = np.array([each.sum() - 0.8 * each.max() for each in self._weights.values()])
        nouns = [np.mean([senses[place].pos == "n" for place in lexicon.senses_of[lemma]]) for lemma in self._lemmas]
        self._cumulative = np.cumsum(minor**0.75 * (1 + np.array(nouns))).tolist()

    def _sources(self, lemma, place):
        """The weights of a word's own usages in a sense, of those that are lent to it, and of the definition."""
        own = self._lexicon.senses[place].usages.get(lemma, [])
        n_lent = len(self._lendable[place]) - sum(usage.ending is not None for usage in own)
        return len(own), _LENT * min(n_lent, 10), _DEFINED

    def _respelled(self, lemma, place, usage):
        """A usage of a synonym, or of a stranger, with `lemma` in its place."""
        is_irregular = (lemma, self._lexicon.senses[place].pos) in self._lexicon.irregular
        return usage._replace(word=lemma if is_irregular else inflected(lemma, usage.ending))

    def _usage(self, lemma, place, draws):
        sense = self._lexicon.senses[place]
        source = draws.choices(["own", "lent", "defined"], self._sources(lemma, place))[0]
        if source == "own":
            return draws.choice(sense.usages[lemma])
        if source == "lent":
            return self._respelled(lemma, place, draws.choice(self._lendable[place]))
        return Usage("", lemma, f": {sense.definition}", "")

    def _likeness(self, first, second):
        """WordNet's senses are finer than a reader's, so two of them may be all but one."""
        if first == second:
            return 1.0
        senses = self._lexicon.senses
        likeness = self._definitions[first] @ self._definitions[second] - _USUAL_COSINE
        likeness += _SAME_FIELD * (senses[first].field == senses[second].field)
        likeness += _KIN * self._lexicon.are_kin(first, second)
        return min(max(likeness, 0.0), 1.0)

    def _strange(self, lemma, pos, draws):
        """Another word's sense, in usages with `lemma` in that word's place.

        Where it can be, it is from a text that has the host too, so that the subject does not give it away.
        """
        near = []
        if self._tagged[lemma]:
            number = draws.choice(self._tagged[lemma])
            near = [
                (place, usage)
                for other, place, usage in self._lexicon.in_semcor[max(number - _NEAR, 0) : number + _NEAR]
                if self._lexicon.senses[place].pos == pos and usage.ending is not None
                if other != lemma and not is_held_out(other)
            ]
        if near:
            place, usage = draws.choice(near)
        else:
            place = draws.choice(self._strangers[pos])
            usage = draws.choice(self._lendable[place])
        usages = [usage, *draws.choices(self._lendable[place], k=GROUP // 2 - 2)]
        return [(place, self._respelled(lemma, place, each)) for each in usages]

    def _group(self, draws):
        """Pairs of a sense and a usage. Some groups get a stranger's sense, as if the word had gained a new one."""
        lemma = draws.choices(self._lemmas, cum_weights=self._cumulative)[0]
        chosen = draws.choices(self._lexicon.senses_of[lemma], self._weights[lemma].tolist(), k=GROUP // 2)
        group = [(place, self._usage(lemma, place, draws)) for place in chosen for _ in range(2)]
        if draws.random() < self._with_stranger:
            strange = self._strange(lemma, self._lexicon.senses[chosen[0]].pos, draws)
            group[-len(strange) :] = strange
        return group

    def __getitem__(self, step):
        """The inputs, each group's rows in them, each pair's likeness, and whether a pair has two different texts."""
        draws, contexts, likeness, is_pair = random.Random(step), [], [], []
        for _ in range(self._n_groups):
            group = self._group(draws)
            likeness.append([[self._likeness(first, second) for first, _ in group] for second, _ in group])
            texts = [(usage.left, usage.right) for _, usage in group]
            is_pair.append([[first != second for first in texts] for second in texts])
            contexts += [cropped(*(aged(each[:3], draws) if draws.random() < _AGED else each[:3])) for _, each in group]
        # A rare sense has few usages, which a group then holds twice.
        distinct = list(dict.fromkeys(contexts))
        rows = torch.tensor([distinct.index(context) for context in contexts]).view(-1, GROUP)
        return tensors(self._tokenizer, distinct, 4), rows, torch.tensor(likeness).float(), torch.tensor(is_pair)


def _lendable(sense):
    own = (usages for lemma, usages in sense.usages.items() if not is_held_out(lemma))
    return [usage for usages in own for usage in usages if usage.ending is not None]
