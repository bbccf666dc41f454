"""What the scan allows to be said: of each word that it tested, and of them all."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from diachrony.inference import claims
from diachrony.inference.chance import Chance
from diachrony.inference.claims import VERDICTS, Claim, Evidence
from diachrony.inference.dating import Date
from diachrony.studies.scan.confirming import Confirmed
from diachrony.wording import capitalised, listed, plural

_NAMED = 4
_KINDS = {
    "new sense": "It gains a sense.",
    "lost sense": "It loses a sense.",
    "shift of senses": "One of its senses gains on another.",
    "subject": "Its senses keep their shares, so it is only used of other things.",
    None: "",
}


def about(table: pl.DataFrame, confirmed: Sequence[Confirmed], chance: Chance) -> list[Claim]:
    """`table` gives the words' order, and the dates at which they were tested. The one headline sums up the others."""
    by_word = {each.word: each for each in confirmed if each.evidence.verdict != "untestable"}
    if not by_word:
        reason = "no word has usages in enough documents on both sides of a date to be tested"
        return [claims.untestable("words", reason, "More texts")]
    rows = table.filter(pl.col("word").is_in(list(by_word))).select("word", "tested_at").rows()
    each = [_word(by_word[word], date, chance, len(rows)).aside() for word, date in rows]
    best, tested = min((claim.verdict for claim in each), key=VERDICTS.index), plural(len(rows), "word")
    leading = [by_word[claim.subject] for claim in each if claim.verdict == best]
    overall, opening = Evidence.best([own.evidence for own in leading]), claims.holding(chance)
    if best == "none":
        missed = f"a score of up to about {np.median([own.detectable(len(rows)) for own in leading]):.2g}"
        statement = f"{opening}no change of use goes beyond chance among the {tested} tested"
        return [claims.not_found("words", overall, statement, f"{missed} above its floor"), *each]
    of_sense = [own for own in leading if own.kind != "subject"]
    if of_sense:
        statement = f"{opening}{len(of_sense)} of the {tested} tested changed in sense"
        named = listed(map(_with_date, of_sense[:_NAMED]))
        statement += f", most of all {named}" if len(of_sense) > _NAMED else f": {named}"
    else:
        named = listed(map(_with_date, leading), _NAMED)
        statement = (
            f"{opening}none of the {tested} tested changed in sense, but other things are spoken of with {named}"
        )
    if best != "mix":
        return [claims.found("words", overall, statement), *each]
    fields = listed(dict.fromkeys(claim.field for claim in each if claim.verdict == "mix"))
    sentence = f"{capitalised(statement)}. But the mix of {fields} can account for every one."
    return [Claim("words", "mix", q=overall.q, sentence=sentence), *each]


def _with_date(confirmed: Confirmed) -> str:
    if confirmed.account is None:
        return f"“{confirmed.word}”"
    return f"“{confirmed.word}” within {confirmed.account.change.turns[0].limits}"


def _word(confirmed: Confirmed, tested_at: Date, chance: Chance, n_tests: int) -> Claim:
    word, evidence = confirmed.word, confirmed.evidence
    if evidence.verdict != "none":
        return claims.about_use(word, evidence, confirmed.account, chance).followed_by(_KINDS[confirmed.kind])
    missed = f"a score of up to about {confirmed.detectable(n_tests):.2g} above its floor"
    statement = f"the use of “{word}” from {tested_at} on does not differ beyond chance from that before"
    return claims.not_found(word, evidence, claims.holding(chance) + statement, missed)
