"""WordNet's senses, and usages of them from SemCor and from WordNet's own examples."""

import re
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# Pointers between senses that a reader would hardly tell apart: derived forms, verb groups and similar adjectives.
_KIN = {"+", "$", "&", "\\"}
ENDINGS = ("", "s", "ed", "ing")


class Usage(NamedTuple):
    """`ending` is one of `ENDINGS`, or None for a form that no rule gives."""

    left: str
    word: str
    right: str
    ending: str | None


@dataclass
class Sense:
    """One of WordNet's synsets. `field` is its lexicographer file, and `usages` are by lemma."""

    pos: str
    offset: int
    field: int
    lemmas: list[str]
    definition: str
    kin: set[tuple[str, int]]
    usages: dict[str, list[Usage]] = field(default_factory=lambda: defaultdict(list))


def is_held_out(lemma):
    """A tenth of the words are never a target in training."""
    return zlib.crc32(lemma.encode()) % 10 == 0


def inflected(lemma, ending):
    if ending in ("s", "ed") and re.search("[^aeiou]y$", lemma):
        return lemma[:-1] + ("ies" if ending == "s" else "ied")
    if ending == "s" and re.search("(s|x|z|ch|sh)$", lemma):
        return lemma + "es"
    if lemma.endswith("e") and (ending == "ed" or (ending == "ing" and not lemma.endswith("ee"))):
        return lemma[:-1] + ending
    return lemma + ending


def _usage(text, start, end, lemma):
    ending = next((each for each in ENDINGS if inflected(lemma, each) == text[start:end].lower()), None)
    return Usage(text[:start], text[start:end], text[end:], ending)


class Lexicon:
    """`senses_of` has the places in `senses` of each lemma's senses. Lemmas of several words are left out."""

    def __init__(self, wordnet: Path, semcor: Path):
        self.irregular = defaultdict(set)
        self.senses, self.senses_of = [], defaultdict(list)
        for pos, name in _FILES.items():
            for form, *lemmas in map(str.split, (wordnet / f"{name}.exc").read_text().splitlines()):
                for lemma in lemmas:
                    self.irregular[lemma, pos].add(form)
            for line in (wordnet / f"data.{name}").read_text().splitlines():
                if not line.startswith(" "):
                    self._add_sense(pos, line)
        self.in_semcor = []
        for row in pq.read_table(semcor).to_pylist():
            self._add_usage(row)

    def _add_sense(self, pos, line):
        head, gloss = line.split(" | ", 1)
        offset, number, _, n_words, *rest = head.split()
        words, (n_pointers, *pointers) = rest[: 2 * int(n_words, 16) : 2], rest[2 * int(n_words, 16) :]
        lemmas = [word.lower().split("(")[0] for word in words]
        pointers = [pointers[4 * place : 4 * place + 3] for place in range(int(n_pointers))]
        kin = {(to.replace("s", "a"), int(target)) for symbol, target, to in pointers if symbol in _KIN}
        sense = Sense(pos, int(offset), int(number), list(dict.fromkeys(lemmas)), gloss.split('"')[0].strip("; "), kin)
        for lemma in filter(str.isalpha, sense.lemmas):
            self.senses_of[lemma].append(len(self.senses))
            forms = {*(inflected(lemma, each) for each in ENDINGS), *self.irregular.get((lemma, pos), ())}
            for example in re.findall('"([^"]+)"', gloss):
                if found := next((each for each in re.finditer(r"\w+", example) if each[0].lower() in forms), None):
                    sense.usages[lemma].append(_usage(example, *found.span(), lemma))
        self.senses.append(sense)

    def _add_usage(self, row):
        """Debian's build of WordNet 3.0 moves some offsets by a few bytes, so the nearest is taken."""
        lemma, offset = row["lemma"], int(row["synset"].split("-")[0])
        own = [place for place in self.senses_of.get(lemma, ()) if self.senses[place].field == row["lexname"]]
        if own:
            place = min(own, key=lambda place: abs(self.senses[place].offset - offset))
            usage = _usage(row["text"], row["start"], row["end"], lemma)
            self.senses[place].usages[lemma].append(usage)
            self.in_semcor.append((lemma, place, usage))

    def are_kin(self, first, second):
        first, second = self.senses[first], self.senses[second]
        return (second.pos, second.offset) in first.kin
