"""The scan's default score against the human ranking of change in DWUG EN (Schlechtweg et al. 2021, 2024).

Each judged usage becomes a document, in which the target is given a lemma of its own. The scan then looks that lemma
up, so that it takes exactly the judged usages, in all their inflections.
"""

import numpy as np
import polars as pl
from common import SCRATCH, data
from scipy import stats

import diachrony as dy


def read(path):
    return pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)


def as_conllu(word, use):
    start, end = map(int, use["indexes_target_token"].split(":"))
    yield f"# newdoc id = {word}-{use['identifier']}\n# date = {1835 if use['grouping'] == '1' else 1985}\n"
    context = use["context"]
    before, after = context[:start].split(), context[end:].split()
    glued = {
        len(before) - 1: not context[start - 1 : start].isspace(),
        len(before): not context[end : end + 1].isspace(),
    }
    for place, token in enumerate([*before, context[start:end], *after]):
        lemma, spacing = word if place == len(before) else "other", "SpaceAfter=No" if glued.get(place) else "_"
        yield f"{place + 1}\t{token}\t{lemma}\tX\tX\t_\t_\t_\t_\t{spacing}\n"
    yield "\n"


if __name__ == "__main__":
    gold = read(data("dwug_en/stats/opt/stats_groupings.csv")).select("lemma", pl.col("change_graded").cast(pl.Float64))
    SCRATCH.mkdir(exist_ok=True)
    with (SCRATCH / "dwug.conllu").open("w", encoding="utf-8") as file:
        for word in gold["lemma"]:
            for use in read(data("dwug_en/data", word, "uses.csv")).rows(named=True):
                file.writelines(as_conllu(word, use))
    corpus = dy.ingest(SCRATCH / "dwug.conllu", out=SCRATCH / "dwug")
    found = dy.scan(corpus, words=[f"lemma:{word}" for word in gold["lemma"]], period=[1800, 1900, 2000]).words
    both = gold.join(
        found.select(lemma=pl.col("word").str.strip_prefix("lemma:"), score="score"), on="lemma"
    ).drop_nulls()
    pair = both["change_graded"].to_numpy(), both["score"].to_numpy()
    interval = stats.bootstrap(
        pair, lambda x, y: stats.spearmanr(x, y)[0], paired=True, vectorized=False, rng=np.random.default_rng(0)
    ).confidence_interval
    print(
        f"Spearman {stats.spearmanr(*pair)[0]:.3f} (95% interval {interval.low:.2f} to {interval.high:.2f}) on "
        f"{both.height} words"
    )
