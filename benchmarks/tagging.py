"""From raw text to lemmas and tags, beside spaCy on the same cores. Every figure includes starting the workers.

spaCy gets NumPy's matrix product, which is several times as fast as its own, one thread a process, and the best of
several batch sizes.
"""

import multiprocessing
import sys
import tempfile

import polars as pl
import spacy
from common import CORES, SOURCES, data, table, timed
from thinc.api import use_ops
from threadpoolctl import threadpool_limits

import diachrony as dy
from diachrony.corpus.tags import pipelines


def theirs(texts, exclude, size):
    with use_ops("numpy", use_blis=False), threadpool_limits(1):
        nlp = spacy.load(pipelines.locate("en_core_web_sm"), exclude=exclude)
        paragraphs = [paragraph for text in texts for paragraph in text.split("\n\n")]
        return sum(len(document) for document in nlp.pipe(paragraphs, n_process=CORES, batch_size=size))


if __name__ == "__main__":
    # Forked workers inherit the choice of matrix product.
    multiprocessing.set_start_method("fork")
    frame = pl.read_parquet(data(SOURCES["philtrans"])).gather_every(int(sys.argv[1]) if sys.argv[1:] else 2)
    with tempfile.TemporaryDirectory() as folder:
        reading, corpus = timed(dy.ingest, frame, out=folder, workers=CORES)
        tagging = timed(dy.frequency, corpus, "lemma:be", workers=CORES)[0]
        texts = [corpus.text(name) for name in corpus.documents["id"]]
    unused = ["parser", "ner"]
    size = min((4, 16, 64), key=lambda each: timed(theirs, texts[:40], unused, each)[0])
    peer = timed(theirs, texts, unused, size)[0]
    rows = [
        ("Diachrony, with cleaning, standard forms and storing", reading + tagging),
        ("Diachrony, from its store", tagging),
        (f"spaCy, the same components, batches of {size}", peer),
    ]
    print(f"{corpus.n_tokens:,} tokens\n")
    table(
        ["tagging", "seconds", "thousand tokens/s", "lead"],
        [(name, each, corpus.n_tokens / each / 1e3, peer / each) for name, each in rows],
    )
