"""Skip-gram beside gensim's: the same sentences, dimensions, full window, negatives, subsampling and cores.

Quality is judged on the word lists that gensim ships, and by how many of a word's ten neighbours share its class.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import CORES, corpus, table, timed
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath

from diachrony.analyses.vectors.chains import chain_words, sentences_of
from diachrony.corpus.search.counts import numbering
from diachrony.stats import skipgram
from diachrony.stats.shift import unit_length


def ours(words, bounds, n_words, structured):
    model = skipgram.Model(n_words, skipgram.Settings(structured=structured), 0)
    model.train(words, bounds, (0,), CORES)
    return model.vectors


def with_gensim(path, names, n_tokens):
    model = Word2Vec(
        vector_size=100, window=5, negative=5, min_count=5, sample=1e-3, sg=1, shrink_windows=False, workers=CORES
    )
    model.build_vocab(corpus_file=path)
    seconds, _ = timed(model.train, corpus_file=path, total_words=n_tokens, epochs=5)
    return seconds, model.wv[names]


def quality(vectors, names, classes):
    keyed = KeyedVectors(100)
    keyed.add_vectors(names, vectors)
    similar = [keyed.evaluate_word_pairs(datapath(name))[1][0] for name in ("wordsim353.tsv", "simlex999.txt")]
    analogies = keyed.evaluate_word_analogies(datapath("questions-words.txt"))[0]
    common = unit_length(vectors[:10_000])
    nearest = np.argsort(-common[:3000] @ common.T, axis=1)[:, 1:11]
    return [f"{value:.3f}" for value in (*similar, analogies, (classes[nearest] == classes[:3000, None]).mean())]


if __name__ == "__main__":
    texts = corpus("philtrans")
    vocabulary = chain_words(texts, 5)
    numbers, names = numbering(texts, "word", vocabulary), vocabulary.to_list()
    words, bounds = sentences_of(texts, numbers)
    tagged = pl.DataFrame({"word": numbers[texts.column("word").ids], "class": texts.column("pos").ids}).filter(
        pl.col("word") >= 0
    )
    classes = tagged.group_by("word").agg(pl.col("class").mode().min()).sort("word")["class"].to_numpy()
    ours(words[: bounds[100]], bounds[:101], len(names), True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sentences.txt"
        path.write_text(
            "".join(" ".join(each) + "\n" for each in np.split(np.array(names, object)[words], bounds[1:-1]))
        )
        runs = {"gensim, plain": with_gensim(str(path), names, len(words))}
    for name, structured in (("Diachrony, plain", False), ("Diachrony, structured", True)):
        runs[name] = timed(ours, words, bounds, len(names), structured)
    print(f"{len(words):,} tokens of {len(names):,} words, 5 epochs\n")
    rows = [
        (name, 5 * len(words) / seconds / 1e3, runs["gensim, plain"][0] / seconds, *quality(vectors, names, classes))
        for name, (seconds, vectors) in runs.items()
    ]
    table(["skip-gram", "thousand words/s", "lead", "WordSim-353", "SimLex-999", "analogies", "same class"], rows)
