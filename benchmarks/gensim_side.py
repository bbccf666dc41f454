"""gensim's part of vectors.py. gensim needs Python 3.13 or older, so this runs in an interpreter of its own.

python gensim_side.py train FOLDER CORES    writes vectors.npy, and prints the seconds
python gensim_side.py judge FOLDER          prints the scores of vectors.npy on the word lists that gensim ships
"""

import sys
import time
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath


def train(folder, names, cores):
    model = Word2Vec(
        vector_size=100, window=5, negative=5, min_count=5, sample=1e-3, sg=1, shrink_windows=False, workers=int(cores)
    )
    path = str(folder / "sentences.txt")
    model.build_vocab(corpus_file=path)
    started = time.perf_counter()
    model.train(corpus_file=path, total_words=model.corpus_total_words, epochs=5)
    print(time.perf_counter() - started)
    np.save(folder / "vectors.npy", model.wv[names])


def judge(folder, names):
    keyed = KeyedVectors(100)
    keyed.add_vectors(names, np.load(folder / "vectors.npy"))
    similar = [keyed.evaluate_word_pairs(datapath(name))[1][0] for name in ("wordsim353.tsv", "simlex999.txt")]
    print(*similar, keyed.evaluate_word_analogies(datapath("questions-words.txt"))[0])


if __name__ == "__main__":
    job, folder = {"train": train, "judge": judge}[sys.argv[1]], Path(sys.argv[2])
    job(folder, (folder / "names.txt").read_text("utf-8").splitlines(), *sys.argv[3:])
