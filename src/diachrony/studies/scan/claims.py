"""What the scan allows to be said: of each word that it tested, and of them all."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from diachrony.corpus.selection.periods import Periods
from diachrony.inference import claims
from diachrony.inference.claims import Claim, Evidence
from diachrony.studies.scan.confirming import Confirmed
from diachrony.wording import listed, plural

_NAMED = 4


def about(table: pl.DataFrame, confirmed: Sequence[Confirmed], periods: Periods) -> list[Claim]:
    """`table` gives the words' order and dates. The one headline sums up the others."""
    by_word = {each.word: each for each in confirmed if each.evidence.verdict != "untestable"}
    if not by_word:
        reason = "no word has usages in enough documents on both sides of a date to be tested"
        return [claims.untestable("words", reason, "More texts")]
    rows = table.filter(pl.col("word").is_in(list(by_word))).select("word", "date").rows()
    each = [_word(by_word[word], date, periods, len(rows)) for word, date in rows]
    overall, tested = Evidence.best([own.evidence for own in by_word.values()]), plural(len(rows), "word")
    if overall.verdict == "none":
        missed = f"a score of up to about {np.median([own.detectable(len(rows)) for own in by_word.values()]):.2g}"
        statement = f"no change of use goes beyond chance among the {tested} tested"
        return [claims.not_found("words", overall, statement, f"{missed} above its floor"), *each]
    passing = [claim for claim in each if claim.verdict == overall.verdict]
    leading = listed(f"“{claim.subject}” (from {claim.date})" for claim in passing[:_NAMED])
    statement = f"of the {tested} tested, {len(passing)} changed in use beyond chance, most of all {leading}"
    return [claims.found("words", overall, statement), *each]


def _word(confirmed: Confirmed, date: claims.Date, periods: Periods, n_tests: int) -> Claim:
    word, evidence = confirmed.word, confirmed.evidence
    if evidence.verdict == "none":
        missed = f"a score of up to about {confirmed.detectable(n_tests):.2g} above its floor"
        statement = f"the use of “{word}” from {date} on does not differ beyond chance from that before"
        return claims.not_found(word, evidence, statement, missed).aside()
    # The test compares all that is before the date with all that is after it, so it does not narrow the date down.
    dates = date, periods.frame["start"][0], periods.frame["end"][-1]
    return claims.found(word, evidence, f"“{word}” is used differently from {date} on than before", dates=dates).aside()
