"""The alternations of old print and the confusions of scanners that are looked for in any corpus.

Each is written `printed>standard`, with ^ and $ for a word's ends. They change nothing by themselves: the corpus must
bear them out, and it adds rules of its own.
"""

from enum import IntEnum

import polars as pl

# The kinds of change that mend a scanner's work, not a printer's.
SCANNING = ["misreading", "run together", "broken", "debris"]


class Kind(IntEnum):
    SPELLING = 0
    NATIONAL = 1  # A spelling that is still right somewhere, as in colour and color.
    LONG_S = 2
    CONFUSION = 3
    SPACE = 4  # Lost or added.


_OF_ANY_PRINTER = "^v>^u u>v vv>w i>j j>i y>i æ>ae œ>oe"
_SPELLINGS = {
    "en": """
        'd$>ed$ 'd$>d$ y'd$>ied$ p'd$>pped$ 't$>ed$ pt$>pped$ kt$>ked$ xt$>xed$ sht$>shed$ cht$>ched$ st$>ssed$ 'n>en
        'r>er ck>c cke$>c$ que$>c$ all$>al$ full$>ful$ e$>$ at$>ate$ id$>ide$ yd$>ide$ es$>s$ ie$>y$ yes$>ies$
        llies$>lleys$ nies$>neys$ i>y ll>l l>ll nn>n tt>t t>tt pp>p rr>r mm>m ss>s ff>f dd>d gg>g ea>ee ee>ea ee>e ee>ie
        ei>ie ie>ei ea>e e>ea eat>ete oa>o oak>oke oo>o ou>o ow>ou aun>an use>oose ^in>^en ^en>^in ^im>^em ^em>^im
        xion>ction tient>cient ce$>se$ z>s ym>em ^æ>^e ^ae>^e ^œ>^e ^oe>^e præ>pre prae>pre ^shew>^show ^thro$>^through$
        ^altho$>^although$ ^cloaths$>^clothes$
        ^gaz$>^gas$ gramme>gram til$>tile$ ul$>ule$
    """,
    "de": """
        th>t ey>ei ay>ai c>k c>z ck>k tz>z ff>f ss>s ß>s ß>ss ss>ß ll>l l>ll m>mm n>nn nn>n dt>t ie>i ir>ier aa>a ee>e
        oo>o h> mb>m ^ae>^ä ^oe>^ö ^ue>^ü e>ä ä>e et$>t$
    """,
    "fr": "oi>ai oî>aî ans$>ants$ ens$>ents$ est>êt ost>ôt ast>ât ^es>^é ez$>és$ sç>s ems$>emps$ e>é e>è é>è é>e ë>e",
    "nl": "sch$>s$ sch>s ee>e oo>o ae>aa y>ij gh>g ck>k ph>f",
}
# Each line is one choice, which a corpus makes for all its words.
_NATIONAL = {
    "en": [
        "our>or",
        "tre$>ter$ tres$>ters$ tred$>tered$ bre$>ber$ bres$>bers$",
        "ise>ize isi>izi isa>iza",
        "yse>yze ysi>yzi",
        "elled>eled elling>eling eller>eler",
        "aem>em aec>ec oet>et",
        *["ence>ense", "ogue>og", "sulph>sulf", "grey>gray", "mould>mold", "dgement>dgment"],
    ],
    "de": ["graph>graf phot>fot phon>fon phant>fant"],
}
# Both sides are in the dictionary, but a reform has settled which is modern.
_REFORMED = {
    "de": """
        daß>dass muß>muss müß>müss laß>lass läß>läss faß>fass ^paß>^pass npaß>npass epaß>epass haß>hass luß>luss
        nuß>nuss kuß>kuss chuß>chuss wuß>wuss chloß>chloss miß>miss wiß>wiss biß>biss riß>riss zeß>zess reß>ress
        meß>mess geß>gess rußl>russl
    """
}
# Words whose apostrophe makes them two tokens.
CLIPPED = {
    "en": {
        **{("tho", "'"): "though", ("altho", "'"): "although", ("thro", "'"): "through"},
        **{("wou", "'d"): "would", ("cou", "'d"): "could", ("shou", "'d"): "should"},
    }
}
_CONFUSIONS = """
    c>e e>c b>h li>h h>b l>i i>l 1>l 1>i 0>o rn>m m>rn in>m u>n n>u ii>u ri>n cl>d l>t t>l t>f o>e e>o a>s s>a vv>w
"""
# A national rule's `choice` numbers its line from 1, and is negative for the way back. A reform has 0.
RULES = {"printed": pl.String, "standard": pl.String, "kind": pl.Int8, "choice": pl.Int8}


def usual_rules(language: str) -> pl.DataFrame:
    rows: list[tuple[str | int, ...]] = []
    for choice, line in enumerate(_NATIONAL.get(language, []), 1):
        for one, other in (rule.split(">") for rule in line.split()):
            rows += [(one, other, Kind.NATIONAL.value, choice), (other, one, Kind.NATIONAL.value, -choice)]
    kinds = {
        Kind.NATIONAL: _REFORMED.get(language, ""),
        Kind.SPELLING: f"{_OF_ANY_PRINTER} {_SPELLINGS.get(language, '')}",
        Kind.LONG_S: "f>s",
        Kind.CONFUSION: _CONFUSIONS,
    }
    rows += [(*rule.split(">"), kind.value, 0) for kind, rules in kinds.items() for rule in rules.split()]
    return pl.DataFrame(rows, RULES, orient="row").unique(["printed", "standard"], keep="first", maintain_order=True)
