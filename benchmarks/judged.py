"""The scan's score and the senses against human judgements, in DWUG EN and NorDiaChange's first subset.

    python judged.py dwug|nordiachange [MODEL]

These are for measuring alone. Settings are chosen on other data, in `training`.

Each judged usage becomes a document, in which the target is given a lemma of its own. The verbs then look that lemma
up, so that they take exactly the judged usages, in all their inflections.
"""

import sys

import numpy as np
import polars as pl
from common import SCRATCH, data
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import diachrony as dy

PERIODS = [1800, 1900, 2000]


def read(path):
    return pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)


def dwug():
    """The words' graded change, their usages with their clusters, and the language."""
    gold = read(data("dwug_en/stats/opt/stats_groupings.csv"))
    uses = [
        read(data("dwug_en/data", word, "uses.csv"))
        .select("identifier", "grouping", "context", "indexes_target_token", lemma=pl.lit(word))
        .join(read(data("dwug_en/clusters/opt", f"{word}.csv")), on="identifier", how="left")
        for word in gold["lemma"]
    ]
    return gold, pl.concat(uses), "en"


def nordiachange():
    uses = pl.read_parquet(data("senses/nordiachange/uses.parquet"))
    return pl.read_csv(data("senses/nordiachange/change.csv")), uses, "no"


def as_conllu(use, first_grouping):
    start, end = map(int, use["indexes_target_token"].split(":"))
    yield f"# newdoc id = {use['id']}\n# date = {1835 if use['grouping'] == first_grouping else 1985}\n"
    context = use["context"]
    before, after = context[:start].split(), context[end:].split()
    glued = {
        len(before) - 1: not context[start - 1 : start].isspace(),
        len(before): not context[end : end + 1].isspace(),
    }
    for place, token in enumerate([*before, context[start:end], *after]):
        lemma, spacing = use["lemma"] if place == len(before) else "other", "SpaceAfter=No" if glued.get(place) else "_"
        yield f"{place + 1}\t{token}\t{lemma}\tX\tX\t_\t_\t_\t_\t{spacing}\n"
    yield "\n"


def ranking(corpus, gold, model):
    found = dy.scan(corpus, words=[f"lemma:{word}" for word in gold["lemma"]], period=PERIODS, model=model).words
    found = found.drop_nulls("p").select(lemma=pl.col("word").str.strip_prefix("lemma:"), score="score")
    both = gold.join(found, on="lemma")
    pair = both["change_graded"].cast(pl.Float64).to_numpy(), both["score"].to_numpy()
    interval = stats.bootstrap(
        pair, lambda x, y: stats.spearmanr(x, y)[0], paired=True, vectorized=False, rng=np.random.default_rng(0)
    ).confidence_interval
    return f"{stats.spearmanr(*pair)[0]:.3f} ({interval.low:.2f} to {interval.high:.2f}) on {both.height} words"


def agreement(corpus, uses, word, model):
    """Usages that the judges could put into no cluster are left out."""
    found = dy.senses(corpus, f"lemma:{word}", period=PERIODS, model=model, shuffles=19).usages
    both = found.join(uses.filter(pl.col("cluster") != "-1"), on="id")
    return adjusted_rand_score(both["cluster"], both["sense"])


if __name__ == "__main__":
    name, model = sys.argv[1], next(iter(sys.argv[2:]), None)
    gold, uses, language = {"dwug": dwug, "nordiachange": nordiachange}[name]()
    uses = uses.with_columns(id=pl.format("{}-{}", "lemma", "identifier"))
    SCRATCH.mkdir(exist_ok=True)
    with (SCRATCH / f"{name}.conllu").open("w", encoding="utf-8") as file:
        for use in uses.rows(named=True):
            file.writelines(as_conllu(use, uses["grouping"].min()))
    corpus = dy.ingest(SCRATCH / f"{name}.conllu", out=SCRATCH / name, language=language)
    print(f"Spearman correlation with graded change, with its 95% interval: {ranking(corpus, gold, model)}")
    scores = [agreement(corpus, uses, word, model) for word in gold["lemma"]]
    print(f"Mean adjusted Rand index of the senses: {np.mean(scores):.3f}")
