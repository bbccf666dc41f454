"""The precision and recall of the features of `style`, against the annotation of GUM.

    python style.py [FILE.conllu...]

The four GUM files among the data are always taken. The texts are read without their annotation, so the errors of the
tokeniser and the tagger count. A match is right if the annotation confirms it at one of its words.
"""

import re
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
from common import data, table

import diachrony as dy
from diachrony.analyses.style.features import ENGLISH


@dataclass
class Word:
    form: str
    lemma: str
    upos: str
    tag: str
    features: str
    head: int
    relation: str
    misc: str
    is_first: bool
    start: int = 0
    governor: Word | None = None
    previous: Word | None = None
    dependents: list = field(default_factory=list)

    def has(self, relation):
        return any(each.relation.startswith(relation) for each in self.dependents)

    def heads_clause(self, tag, *relations):
        return self.tag == tag and self.relation in relations and not self.has("aux") and not self.has("mark")

    def follows(self, *tags):
        """Adverbs between them are passed over."""
        word = self.previous
        while word and word.tag == "RB":
            word = word.previous
        return word is not None and word.tag in tags


NOUNS = ("NN", "NNS", "NNP", "NNPS")


def pronoun(person):
    return lambda word: (
        word.upos == "PRON" and f"Person={person}" in word.features and word.lemma not in ("it", "its", "itself")
    )


def modal(*lemmas):
    return lambda word: word.tag == "MD" and word.lemma in lemmas


GOLD = {
    "passives": lambda word: word.has("aux:pass"),
    # GUM divides words into their morphemes.
    "nominalisations": lambda word: (
        word.upos == "NOUN"
        and bool(re.search(r"MSeg=[^|]*-\w{0,3}(ion|ment|ness|ity|iti|itie)(-e?s)?(\||$)", word.misc))
    ),
    "-ing clauses after a comma": lambda word: word.heads_clause("VBG", "advcl", "acl") and word.follows(","),
    "-ed clauses after a comma": lambda word: word.heads_clause("VBN", "advcl", "acl") and word.follows(","),
    "-ed clauses after a noun": lambda word: word.heads_clause("VBN", "acl") and word.follows(*NOUNS),
    "-ing clauses after a noun": lambda word: word.heads_clause("VBG", "acl") and word.follows(*NOUNS),
    "that-relative clauses": lambda word: word.lemma == "that" and "PronType=Rel" in word.features,
    "wh-relative clauses": lambda word: (
        word.lemma in ("which", "who", "whom", "whose") and "PronType=Rel" in word.features
    ),
    "noun compounds": lambda word: word.relation == "compound" and word.upos == word.governor.upos == "NOUN",
    "first-person pronouns": pronoun(1),
    "second-person pronouns": pronoun(2),
    "third-person pronouns": pronoun(3),
    "modals of possibility": modal("can", "may", "might", "could"),
    "modals of necessity": modal("ought", "should", "must"),
    "modals of prediction": modal("will", "would", "shall"),
    # Hedges are not annotated as such. A match is right if it is an adverb there, and no noun phrase.
    "hedges": lambda word: word.relation == "advmod",
    "sentence length": lambda word: word.is_first,
    "lexical density": lambda word: word.upos in ("NOUN", "PROPN", "VERB", "ADJ", "ADV"),
}
WITHOUT_RECALL = ("hedges",)


def sentence_of(block):
    rows = [line.split("\t") for line in block.splitlines() if re.match(r"\d+\t", line)]
    words = [Word(*row[1:6], int(row[6]), row[7], row[9], is_first=row[0] == "1") for row in rows]
    for place, word in enumerate(words):
        word.previous = words[place - 1] if place else None
        if word.head:
            word.governor = words[word.head - 1]
            word.governor.dependents.append(word)
    return re.search(r"^# text = (.*)", block, re.MULTILINE)[1], words


def documents(paths):
    """Each document's text and words, by its id. One that two files have is taken once."""
    found = {}
    for path in paths:
        for document in re.split(r"^# newdoc id = ", Path(path).read_text(), flags=re.MULTILINE)[1:]:
            text, words = "", []
            for block in document.strip().split("\n\n"):
                sentence, own = sentence_of(block)
                text, words = text + ("\n\n" if "# newpar" in block else " ") + sentence, words + own
            found[document.split()[0]] = text.strip(), words
    return found


def place(words, text):
    """Find each word in the cleaned text. Those that cleaning took out are dropped."""
    position, placed = 0, []
    for word in words:
        start = text.find(word.form, position, position + len(word.form) + 12)
        if start >= 0:
            word.start, position = start, start + len(word.form)
            placed.append(word)
    return placed


def measure(paths):
    """For each feature, its matches, how many of them are right, and the share of the annotated cases that it finds."""
    gold, results = documents(paths), {}
    with tempfile.TemporaryDirectory() as folder:
        texts = pl.DataFrame({"id": list(gold), "text": [text for text, _ in gold.values()], "year": 2020})
        corpus = dy.ingest(texts, out=folder, workers=1)
        words = {name: place(own, corpus.text(name)) for name, (_, own) in gold.items()}
        for feature in ENGLISH:
            cases = {(name, word.start) for name, own in words.items() for word in own if GOLD[feature.name](word)}
            lines = dy.concordance(corpus, feature.query, context=0, workers=1).lines.select("id", "offset", "match")
            found = [
                cases & {(name, start + each) for each in range(len(match))} for name, start, match in lines.rows()
            ]
            recall = None if feature.name in WITHOUT_RECALL else len(set().union(*found)) / max(len(cases), 1)
            results[feature] = len(found), sum(map(bool, found)), recall
    return results, sum(map(len, words.values())), sum(len(own) for _, own in gold.values())


if __name__ == "__main__":
    results, n_placed, n_words = measure([*sorted(data("formats", "conllu").glob("GUM*")), *sys.argv[1:]])
    print(f"{n_placed:,} of {n_words:,} annotated words were found in the cleaned texts.")
    rows = [
        [
            feature.name,
            feature.biber or "",
            n,
            f"{right / n:.0%}" if n else "",
            "" if recall is None else f"{recall:.0%}",
        ]
        for feature, (n, right, recall) in results.items()
    ]
    table(["feature", "Biber", "matches", "precision", "recall"], rows)
