"""From raw text to lemmas and tags, beside spaCy on the same cores. Every figure includes starting the workers."""

import tempfile

import polars as pl
import spacy
from common import CORES, SOURCES, data, table, timed

import diachrony as dy
from diachrony.corpus.tags import pipelines


def ours(frame, folder):
    corpus = dy.ingest(frame, out=folder, workers=CORES)
    dy.frequency(corpus, "lemma:be", workers=CORES)
    return corpus


def theirs(texts, exclude):
    nlp = spacy.load(pipelines.locate("en_core_web_sm"), exclude=exclude)
    paragraphs = [paragraph for text in texts for paragraph in text.split("\n\n")]
    return sum(len(document) for document in nlp.pipe(paragraphs, n_process=CORES, batch_size=64))


if __name__ == "__main__":
    frame = pl.read_parquet(data(SOURCES["philtrans"])).gather_every(10)
    with tempfile.TemporaryDirectory() as folder:
        seconds, corpus = timed(ours, frame, folder)
        texts = [corpus.text(name) for name in corpus.documents["id"]]
    rows = [("Diachrony, with cleaning and storing", seconds)]
    rows.append(("spaCy, default pipeline", timed(theirs, texts, [])[0]))
    rows.append(("spaCy, the same components", timed(theirs, texts, ["parser", "ner"])[0]))
    print(f"{corpus.n_tokens:,} tokens\n")
    table(
        ["tagging", "seconds", "thousand tokens/s", "Diachrony's lead"],
        [(name, each, corpus.n_tokens / each / 1e3, each / seconds) for name, each in rows],
    )
