"""However odd a corpus is, a study gives a report, and each section a result or a reason."""

import datetime

import polars as pl
import pytest
from texts import ENCODER, papers

import diachrony as dy

FRAME = papers(0, 1).select("id", "year", "journal", "text")
ODD = {
    "one document": FRAME.head(1),
    "one year": FRAME.with_columns(year=1790),
    "two years far apart": FRAME.with_columns(year=pl.when(pl.col("year") < 1780).then(5).otherwise(2000)),
    "equal texts": FRAME.with_columns(text=pl.col("text").first()),
    "no words": FRAME.with_columns(text=pl.lit("1 2 , 3 . 4")),
    "one word each": FRAME.with_columns(text=pl.lit("current")),
    "days": FRAME.with_columns(date=pl.date_range(datetime.date(2020, 1, 1), datetime.date(2020, 2, 29))).drop("year"),
    "months in groups": FRAME.with_columns(
        date=pl.format("{}-{}", 1900 + pl.col("year") // 12, (pl.col("year") % 12 + 1).cast(pl.String).str.zfill(2)),
        journal=(pl.col("year") % 7 // 3).cast(pl.String),
    ).drop("year"),
}


@pytest.mark.parametrize("name", ODD)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_study_of_an_odd_corpus(name, tmp_path):
    by = "journal" if "groups" in name else None
    study = dy.study(ODD[name], out=tmp_path, text_column="text", term="current", model=ENCODER, by=by, workers=1)
    assert "info" in study.results and len(study.results) + len(study.problems) >= 8
    assert "nan" not in " ".join(finding for result in study.results.values() for finding in result.findings).split()
