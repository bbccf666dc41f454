"""The divergence curve with its features on the Royal Society Corpus, beside a plain scikit-learn and SciPy script."""

import tempfile

import numpy as np
import polars as pl
from common import SOURCES, command, corpus, data, table, timed
from scipy import special, stats
from sklearn.feature_extraction.text import CountVectorizer

import diachrony as dy


def counted():
    frame = pl.read_parquet(data(SOURCES["rsc"]))
    counts = CountVectorizer(token_pattern=r"\b[^\W\d_]{2,}\b").fit_transform(frame["text"].to_list())
    return frame["year"].to_numpy(), counts[:, np.asarray(counts.sum(axis=0)).ravel() >= 5]


def plain_script(years, counts, shuffles=0, dates=None):
    """The same curve and tested features. It stays sparse, which the shortest such script would not."""
    totals, sizes = np.asarray(counts.sum(axis=0)).ravel(), np.asarray(counts.sum(axis=1)).ravel()
    rates, random = counts.multiply(1 / np.maximum(sizes, 1)[:, None]).tocsr(), np.random.default_rng(0)

    def contributions(past, future):
        summed = [np.asarray(counts[rows].sum(axis=0)).ravel() for rows in (future, past)]
        p, q = (0.995 * each / each.sum() + 0.005 * totals / totals.sum() for each in summed)
        return special.rel_entr(p, q) / np.log(2), special.rel_entr(q, p) / np.log(2)

    curve = {}
    for year in dates or range(years.min() + 10, years.max() - 8, 2):
        sides = [np.flatnonzero((years >= low) & (years < low + 10)) for low in (year - 10, year)]
        parts, moments = contributions(*sides), []
        for rows in sides:
            mean, square = (np.asarray(each.mean(axis=0)).ravel() for each in (rates[rows], rates[rows].power(2)))
            moments += [mean, np.sqrt(np.maximum(square - mean**2, 0) * len(rows) / (len(rows) - 1)), len(rows)]
        p = stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue
        curve[year] = (parts[0].sum(), [np.argsort(-part * (p < 0.05))[:50] for part in parts])
        for _ in range(shuffles):
            contributions(*np.split(random.permutation(np.concatenate(sides)), [len(sides[0])]))
    return curve


if __name__ == "__main__":
    path = corpus("rsc").path
    dy.divergence(path, unit="word")  # Neither side is timed while it loads its libraries.
    with tempfile.TemporaryDirectory() as folder:
        from_files = timed(lambda: dy.divergence(dy.ingest(data(SOURCES["rsc"]), out=folder), unit="word", shuffles=0))[
            0
        ]
    bare, result = timed(dy.divergence, path, unit="word", shuffles=0)
    floors = timed(dy.divergence, path, unit="word")[0]
    counting, (years, counts) = timed(counted)
    script, curve = timed(plain_script, years, counts)
    with_floors = script + 199 * (timed(plain_script, years, counts, 3)[0] - script) / 3
    rows = [
        ("from files to the curve and its features", from_files, counting + script),
        ("from stored counts", bare, script),
        ("the same with floors from 199 draws (the script's scaled up from 3)", floors, with_floors),
    ]
    table(["divergence, words", "Diachrony (s)", "script (s)", "lead"], [(*row, row[2] / row[1]) for row in rows])
    agreement = np.corrcoef(result.timeline["future"], [value for value, _ in curve.values()])[0, 1]
    print(f"The two curves correlate {agreement:.3f}.")
    times = [command("divergence", path, "--unit", "word")[0] for _ in range(7)]
    print(f"The command with floors takes {np.median(times):.1f} s ({min(times):.1f} to {max(times):.1f} in 7 runs).")
