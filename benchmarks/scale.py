"""Time for each token, and memory, at a publisher's size and at a tenth of it.

The corpora are built from the Royal Society's texts. In each further copy, a share of the longer words gets an ending
of its own, so that the vocabulary keeps growing. `python scale.py study` runs a whole study too, which takes hours.
"""

import shutil
import sys

import numpy as np
import polars as pl
from common import SCRATCH, SOURCES, command, data, table

import diachrony as dy

CASES = {"long documents": (300_000_000, None), "short documents": (70_000_000, 700_000)}


def write(folder, n_tokens, n_documents):
    """Files of texts until there are so many tokens, or so many documents of about 100 tokens."""
    folder.mkdir(parents=True)
    for copy in range(100):
        for part in range(10):
            frame = (
                pl.scan_parquet(data(SOURCES["rsc"]))
                .select("id", "year", "journal", "text", "n_tokens")
                .gather_every(10, part)
                .collect()
            )
            text = (
                pl.col("text").str.replace_all(r"\b([a-z]{9,})\b( [a-z]{5} )", f"${{1}}{chr(96 + copy)}q${{2}}")
                if copy
                else "text"
            )
            frame = frame.with_columns(text, id=pl.format("{}-{}", "id", pl.lit(copy)))
            if n_documents is None:
                frame = frame.filter(pl.col("n_tokens").cum_sum() - pl.col("n_tokens") < n_tokens)
                n_tokens -= frame["n_tokens"].sum()
            else:
                frame = (
                    frame.with_columns(pl.col("text").str.extract_all(r"(?s).{400,700}\s"))
                    .explode("text")
                    .drop_nulls("text")
                )
                frame = frame.sample(min(n_documents, frame.height), seed=0).with_columns(
                    id=pl.format("{}-{}", "id", pl.int_range(pl.len()))
                )
                n_documents -= frame.height
            frame.drop("n_tokens").write_parquet(folder / f"{copy}-{part}.parquet")
            if n_tokens <= 0 or n_documents == 0:
                return


def run(n_tokens, n_documents):
    folder = SCRATCH / "scale"
    shutil.rmtree(folder, ignore_errors=True)
    write(folder / "source", n_tokens, n_documents)
    corpus = folder / "corpus"
    jobs = {
        "ingest": command("ingest", folder / "source", "--out", corpus),
        "info": command("info", corpus),
        "frequency": command("frequency", corpus, "the"),
        "concordance": command("concordance", corpus, "of the", "--sort", "right"),
        "divergence": command("divergence", corpus, "--unit", "word"),
    }
    if "study" in sys.argv:
        jobs["study"] = command("study", corpus, "--term", "mercury", "--out", folder / "study")
    opened = dy.open(corpus)
    size = f"{len(opened):,} documents, {opened.n_tokens:,} tokens, {len(opened.column('word').names):,} types"
    shutil.rmtree(folder)
    return size, opened.n_tokens, jobs


if __name__ == "__main__":
    for name, (n_tokens, n_documents) in CASES.items():
        tenth, whole = run(n_tokens // 10, n_documents and n_documents // 10), run(n_tokens, n_documents)
        print(f"{name}: {whole[0]}; a tenth: {tenth[0]}\n")
        rows = [
            (
                job,
                *tenth[2][job],
                *whole[2][job],
                float(np.divide(whole[2][job][0] / whole[1], tenth[2][job][0] / tenth[1])),
            )
            for job in whole[2]
        ]
        table([name, "a tenth (s)", "GB", "whole (s)", "GB", "ratio of time for each token"], rows)
