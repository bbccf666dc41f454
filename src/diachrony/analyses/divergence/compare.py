"""Two subcorpora against each other."""

from dataclasses import asdict

import numpy as np
import polars as pl

from diachrony.analyses.divergence.contrast import Contrast, Settings, Side
from diachrony.analysis import Analysis, Tables, by_group, few_shuffles_note, generator
from diachrony.corpus.corpus import Corpus
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.stats import kld

SIDES = ("first", "second")
_EXAMPLES = 5


def compare(corpus: Corpus, filters: tuple[str, str], settings: Settings, by: str | None) -> Analysis:
    chosen = [corpus.documents["id"].is_in(corpus.where(text).documents["id"].implode()).to_numpy() for text in filters]
    if shared := int((chosen[0] & chosen[1]).sum()):
        raise DiachronyError(
            f"{shared:,} documents match both {filters[0]!r} and {filters[1]!r}. Give filters that do not overlap."
        )
    return by_group(
        corpus,
        by,
        lambda members: _compare(corpus.subset(members), [each[members] for each in chosen], filters, settings),
    )


def _compare(corpus: Corpus, chosen: list[np.ndarray], filters: tuple[str, str], settings: Settings) -> Analysis:
    counts = settings.count(corpus)
    contrast = Contrast(counts, settings, SIDES)
    rows = {side: np.flatnonzero(each & contrast.usable) for side, each in zip(SIDES, chosen, strict=True)}
    for text, own in zip(filters, rows.values(), strict=True):
        if len(own) < settings.min_documents:
            raise TooLittleData(f"{text!r} gives {len(own)} documents, and a side needs {settings.min_documents}.")
    first, second = (Side(own, kld.moments(counts.matrix[own])) for own in rows.values())
    row, listed = contrast.measure(second, first, generator(settings.seed), settings.shuffles)
    listed = contrast.with_phrases(listed, [rows[side] for side in listed["direction"]])
    summary = pl.DataFrame(
        {
            "direction": SIDES,
            "filter": filters,
            "n_documents": [len(own) for own in rows.values()],
            "n_tokens": [corpus.sizes[own].sum() for own in rows.values()],
            "divergence": [row[side] for side in SIDES],
            **{name: [row.get(f"{side}_{name}") for side in SIDES] for name in ("floor", "low", "high", "excess", "p")},
            "n_distinct_shuffles": pl.Series([row.get("n_distinct_shuffles")] * 2, dtype=pl.Float64).cast(pl.Int64),
        }
    )
    leading = listed.filter(contrast.telling(counts.names.gather(listed["place"])))
    leading = leading.filter(pl.int_range(pl.len()).over("direction") < _EXAMPLES)

    def examples() -> pl.DataFrame:
        found = contrast.examples(leading["place"].to_numpy(), [rows[side] for side in leading["direction"]])
        return contrast.named(leading).select("direction", "feature").hstack(found)

    facts = {**asdict(settings), "filters": list(filters), "n_features": len(counts.names)}
    tables = Tables(summary=summary, features=contrast.named(listed), passages=examples)
    return Analysis(tables, facts, few_shuffles_note(summary["n_distinct_shuffles"].head(1)))
