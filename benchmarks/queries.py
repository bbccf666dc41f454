"""The time that each kind of query takes on the Royal Society Corpus, once its indexes are made."""

from common import corpus, table, timed

from diachrony.corpus.search.query import search

QUERIES = [
    "air",
    "the",
    "cannot",
    "sea-water",
    "of the",
    "phlogist*",
    "air NEAR/5 water",
    '[word=".*-water"]',
    '[lemma="be"] []{0,2} [tag="VBN"]',
    '[tag="JJ"]* [tag="NN"]+',
]


def row(texts, query):
    runs = [timed(lambda: len(search(texts, query))) for _ in range(5)]
    return f"`{query}`", f"{runs[0][1]:,}", round(1000 * min(seconds for seconds, _ in runs))


if __name__ == "__main__":
    texts = corpus("rsc")
    table(["query", "matches", "ms"], (row(texts, query) for query in QUERIES))
