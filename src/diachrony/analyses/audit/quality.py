"""Sudden changes in the quality of the text, such as a new source of OCR."""

import numpy as np
import polars as pl
from scipy import special

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import Counts, forms_matching
from diachrony.corpus.selection import periods
from diachrony.inference.chance import LEVEL

MEASURES = {
    "misread_words": "misread words",
    "one_off_words": "words that occur nowhere else",
    "stray_letters": "single letters",
    "mixed_tokens": "tokens that mix letters with digits or symbols",
    "odd_symbols": "unusual symbols",
    "capitals": "capitalised words",
}
# A break needs this chance that a document after it is noisier than one before (or the reverse), this ratio of the
# two sides' means, and this difference between them.
_SEPARATION, _RATIO, _DIFFERENCE = 0.75, 1.5, 0.002
_MARKS, _MARK_RATIO, _MARK_DIFFERENCE, _MARK_DOCUMENTS = 40, 5, 0.6, 50
_LEAST_DOCUMENTS, _MOST_DOCUMENTS = 20, 400
BREAKS = {"measure": pl.String, "before": pl.Float64, "after": pl.Float64, "separation": pl.Float64, "q": pl.Float64}


def noise(counts: Counts) -> dict[str, np.ndarray]:
    """For each measure, its share of each document's tokens."""
    names = counts.names
    kinds = {
        "one_off_words": counts.corpus.column("word").looks_like_word & (counts.totals == 1),
        "stray_letters": names.str.contains(r"^[b-hj-z]$").to_numpy(),
        "mixed_tokens": (
            names.str.contains(r"\p{L}")
            & names.str.contains(r"[^\p{L}\p{M}.'’\-]")
            & ~names.str.contains(r"^\d+\p{L}{1,2}\.?$")
        ).to_numpy(),
        "odd_symbols": names.str.contains(r"^[^\p{L}\p{N}.,;:!?()'\"‘’“”„«»\-–—&%$£]+$").to_numpy(),
    }
    shares = counts.matrix @ np.array(list(kinds.values()), np.float32).T / counts.corpus.sizes[:, None]
    found, corpus = dict(zip(kinds, shares.T, strict=True)), counts.corpus
    quality = corpus.documents.select("id").join(corpus.standard.quality, on="id", maintain_order="left")["quality"]
    return found if quality.has_nulls() else found | {"misread_words": 1 - quality.to_numpy()}


def capitals(corpus: Corpus) -> dict[str, np.ndarray]:
    """The share of capitalised words. A printer who stops capitalising nouns changes every tag, though no word."""
    return {"capitals": forms_matching(corpus, r"^\p{Lu}\p{Ll}") / corpus.sizes}


def _marks(counts: Counts) -> dict[str, np.ndarray]:
    """For each common mark of punctuation or symbol, which documents have it. A new source often has new ones."""
    places = (~counts.names.str.contains(r"[\p{L}\p{N}]")).arg_true().to_numpy()
    places = places[np.lexsort((counts.names[places].arg_sort().arg_sort(), -counts.totals[places]))[:_MARKS]]
    held = (counts.matrix[:, places] > 0).toarray().T
    return dict(zip(counts.names[places], held.astype(np.float32), strict=True))


def find_breaks(counts: Counts, shares: dict[str, np.ndarray]) -> pl.DataFrame:
    """The dates at which the documents just before and just after differ in noise so much that they hardly overlap.

    The difference must show both among the nearest documents, so that it is sudden, and among many, so that it lasts.
    It must also pass a rank test, which is corrected for all the dates and measures.
    """
    corpus = counts.corpus
    unit = "Y" if (corpus.days[-1] - corpus.days[0]).astype(np.int64) > 3650 else corpus.precision
    times = periods.in_units(corpus.days, unit)
    reach = int(np.clip(len(corpus) // 20, _LEAST_DOCUMENTS, _MOST_DOCUMENTS))
    cuts = np.flatnonzero(np.diff(times)) + 1
    measures = {f"{MEASURES[name]}, as a share of the tokens": values for name, values in shares.items()}
    marks = {f"documents that have the mark {name}": values for name, values in _marks(counts).items()}
    # Among few documents, a mark may be no more than one author's habit.
    marks = marks if reach >= _MARK_DOCUMENTS else {}
    candidates = []
    cuts = cuts[(cuts >= _LEAST_DOCUMENTS) & (cuts <= len(corpus) - _LEAST_DOCUMENTS)]
    for cut in cuts.tolist():
        wide, near = _sides(times, cut, reach), _sides(times, cut, _LEAST_DOCUMENTS)
        for name, values in (measures | marks).items():
            means = [float(values[side].mean()) for side in wide]
            ratio, difference = (_MARK_RATIO, _MARK_DIFFERENCE) if name in marks else (_RATIO, _DIFFERENCE)
            if max(means) >= max(ratio * min(means), min(means) + difference):
                separations = [_separation(values[before], values[after]) for before, after in (wide, near)]
                q = _p_value(separations[0], *(len(values[side]) for side in wide)) * len(cuts) * len(measures | marks)
                if min(separations) >= _SEPARATION and q < LEVEL:
                    candidates.append((sum(separations) / 2, cut, name, *means, q))
    breaks: list[tuple] = []
    for candidate in sorted(candidates, reverse=True):
        if all(abs(candidate[1] - other[1]) > reach for other in breaks):
            breaks.append(candidate)
    breaks.sort(key=lambda each: each[1])
    table = pl.DataFrame([(*each[2:5], each[0], each[5]) for each in breaks], schema=BREAKS, orient="row")
    days = periods.as_days(times[[each[1] for each in breaks]], unit)
    return table.insert_column(0, periods.shown(days, unit).alias("date"))


def _sides(times: np.ndarray, cut: int, reach: int) -> tuple[slice, slice]:
    """At least `reach` documents on each side, in whole dates, because the order within a date means nothing."""
    low = np.searchsorted(times, times[max(cut - reach, 0)])
    return slice(low, cut), slice(cut, np.searchsorted(times, times[min(cut + reach, len(times)) - 1], "right"))


def _p_value(separation: float, n_before: int, n_after: int) -> float:
    """Of Mann and Whitney's test, two-sided. Ties only make it stricter."""
    return float(2 * special.ndtr((0.5 - separation) / np.sqrt((n_before + n_after + 1) / (12 * n_before * n_after))))


def _separation(before: np.ndarray, after: np.ndarray) -> float:
    """The chance that a document from the noisier side is the noisier of a random pair, with ties as half."""
    ordered = np.sort(before)
    chance = (np.searchsorted(ordered, after) + np.searchsorted(ordered, after, "right")).mean() / 2 / len(before)
    return float(max(chance, 1 - chance))
