"""Skip-gram beside gensim's: the same sentences, dimensions, full window, negatives, subsampling and cores.

Quality is judged on the word lists that gensim ships, and by how many of a word's ten neighbours share its class.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import CORES, ask_peer, corpus, table, timed

from diachrony.analyses.vectors.chains import chain_words, sentences_of
from diachrony.corpus.search.counts import numbering
from diachrony.stats import skipgram
from diachrony.stats.shift import unit_length


def ours(words, bounds, n_words, structured):
    model = skipgram.Model(n_words, skipgram.Settings(structured=structured), 0)
    model.train(words, bounds, (0,), CORES)
    return model.vectors


def quality(vectors, folder, classes):
    np.save(folder / "vectors.npy", vectors)
    common = unit_length(vectors[:10_000])
    nearest = np.argsort(-common[:3000] @ common.T, axis=1)[:, 1:11]
    same_class = (classes[nearest] == classes[:3000, None]).mean()
    return [f"{value:.3f}" for value in (*ask_peer("gensim_side.py", "judge", folder), same_class)]


if __name__ == "__main__":
    texts = corpus("philtrans")
    vocabulary = chain_words(texts, 5)
    numbers, names = numbering(texts, "standard", vocabulary), vocabulary.to_list()
    words, bounds = sentences_of(texts, numbers)
    tagged = pl.DataFrame({"word": numbers[texts.column("standard").ids], "class": texts.column("pos").ids}).filter(
        pl.col("word") >= 0
    )
    classes = tagged.group_by("word").agg(pl.col("class").mode().min()).sort("word")["class"].to_numpy()
    ours(words[: bounds[100]], bounds[:101], len(names), True)
    runs = {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        sentences = np.split(np.array(names, object)[words], bounds[1:-1])
        (folder / "sentences.txt").write_text("".join(" ".join(each) + "\n" for each in sentences))
        (folder / "names.txt").write_text("\n".join(names))
        (peer_seconds,) = ask_peer("gensim_side.py", "train", folder, CORES)
        runs["gensim, plain"] = peer_seconds, np.load(folder / "vectors.npy")
        for name, structured in (("Diachrony, plain", False), ("Diachrony, structured", True)):
            runs[name] = timed(ours, words, bounds, len(names), structured)
        rows = [
            (name, 5 * len(words) / seconds / 1e3, peer_seconds / seconds, *quality(vectors, folder, classes))
            for name, (seconds, vectors) in runs.items()
        ]
    print(f"{len(words):,} tokens of {len(names):,} words, 5 epochs\n")
    table(["skip-gram", "thousand words/s", "lead", "WordSim-353", "SimLex-999", "analogies", "same class"], rows)
