"""What tokenising needs to know of English. spaCy takes seconds to load, and lacks the abbreviations of old print."""

import re

from diachrony.folding import APOSTROPHES

CLITIC = rf"(?i:[{APOSTROPHES}](?:s|d|m|ll|re|ve))"
NEGATION = rf"(?i:n[{APOSTROPHES}]t)"
# None of these is also a word that often ends a sentence, as Mass. and No. would be.
_ABBREVIATED = """
    Mr Mrs Ms Messrs Mons Monsr Dr Drs Prof Rev Revd Hon Rt St Mt Esq Jr Sr Bart Capt Col Gen Lieut Lt Maj Sgt Adm Gov
    Sen Rep Co Corp Inc Ltd Bros Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Phil Trans Soc Acad Proc Fig Figs Vol
    Chap Sect Tab Eq Fahr Wm Thos Geo Chas vs cf viz ibid vol pp al b c d e f g h j k l m n o p q r s t u v w x y z
"""
ABBREVIATIONS = frozenset(_ABBREVIATED.split())
_PRONOUNS = (
    "i|you|he|she|it|we|they|who|what|where|when|why|how|that|there|this|these|those|could|should|would|must|might"
)
# In "observ'd", 'd is no word.
_CONTRACTION = re.compile(rf"(can)(not)|(.+)({NEGATION}|[{APOSTROPHES}]s)|({_PRONOUNS})({CLITIC})", re.IGNORECASE)


def split_word(word: str) -> list[str]:
    """A word in the pieces that taggers expect: `do` and `n't`, `Boyle` and `'s`."""
    contraction = _CONTRACTION.fullmatch(word)
    return [piece for piece in contraction.groups() if piece] if contraction else [word]
