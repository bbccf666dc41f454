"""Tell an analysis where the quality of the text breaks, so that a peak on a break is marked."""

import polars as pl

from diachrony.analyses.audit.audit import quality_breaks
from diachrony.analysis import Analysis
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.selection import periods


def mark_breaks(corpus: Corpus, analysis: Analysis) -> Analysis:
    """Adds the fact `breaks`, and to a table of `peaks` the column `quality_break`: one within half a window."""
    tagged = analysis.facts.get("unit") == "pos3"
    name = ("breaks", corpus.identity, tagged)
    dates = corpus.store.remembered(name, lambda: quality_breaks(corpus, capitals=tagged)["date"].to_list())
    days = [periods.moment(date, "A break").astype("M8[D]") for date in dates]
    for each in [*analysis.groups.values(), analysis]:
        in_years = each.tables["timeline"].dtypes["group" in each.tables["timeline"].columns].is_integer()
        each.facts["breaks"] = [day.item().year if in_years else day.item() for day in days]
        if "peaks" in each.tables:
            peaks, reach = each.tables["peaks"], periods.Width.parse(each.facts["window"]).days / 2
            near = [
                next(
                    (
                        str(date)
                        for date, day in zip(dates, days, strict=True)
                        if abs((day - periods.moment(peak, "A peak")).astype(int)) <= reach + 1
                    ),
                    None,
                )
                for peak in peaks["date"]
            ]
            each.tables.add(peaks=peaks.with_columns(quality_break=pl.Series(near, dtype=pl.String)))
    return analysis
