"""The author's words in TEI: one reading of each passage, with no word glued to another or cut in two."""

import re
from collections.abc import Iterable
from itertools import pairwise

from diachrony.sources.formats.markup import GAP, TIE, Element, Role, flatten, name_of, one_line, roles

# It stands for a letter that cannot be read. Unicode counts it as a letter, so its word stays one word.
ILLEGIBLE = "\ua78f"
_ROLES = roles(
    BLOCK="p div div0 div1 div2 div3 div4 div5 div6 div7 head ab lg item list sp opener closer postscript dateline "
    "salute signed byline epigraph argument trailer figdesc front body back text u",
    SPACED="s forename surname namelink genname rolename addrline label",
    NOTE="note figure",
    OMIT="formula math table listbibl biblstruct listorg fw gap graphic titlepage teiheader index idno email "
    "affiliation address speaker stage castlist listperson doctitle docauthor docimprint docdate imprimatur "
    "kinesic vocal incident desc",
    HIDE="del metamark surplus am interp interpgrp linkgrp spangrp fs certainty witdetail wit",
    LINE="lb l pb cb",
)
_PREFERRED = ["corr", "expan", "reg", "ex", "lem"]
_LEFT_OUT_TYPES = {
    *["bibr", "foot", "table", "references", "bibliography", "contents", "tableofcontents", "index", "editorial"],
    *["titlepage", "halftitle", "dramatispersonae", "castlist", "characters", "listofactors", "imprint", "speaker"],
    *["acknowledgement", "funding", "availability", "conflict", "contribution", "errata"],
}
_KEPT = {("ref", "table"), ("note", "foot"), ("div", "editorial")}
_PHRASE_NAMES = "persName placeName orgName name rs date time term title foreign q quote said bibl seg num measure cell"
_PHRASES = [f"{{*}}{name}" for name in _PHRASE_NAMES.split()]
_CLINGING = ("-", "‐", "'", "’", "(", "[", "“", "‘", "„", "/")
_LONE_GAP = re.compile(rf" ?(?<![\w'’]){ILLEGIBLE}+(?![\w'’])")
_MOST_LOST_LETTERS = 10


def role(element: Element, name: str) -> Role:
    if name in ("ref", "figure", "note", "list") or name.startswith("div"):
        kind = re.sub("[^a-z]", "", element.get("type", "").lower())
        if kind in _LEFT_OUT_TYPES and (name, kind) not in _KEPT:
            return Role.OMIT
    elif name in ("label", "head") and name_of(element.getparent()) == "figure":
        return Role.OMIT if element.getparent().find("{*}label") is not None else Role.BLOCK
    elif name == "seg" and name_of(element.getparent()) == "u" and not (element.tail or "").strip():
        return Role.BLOCK
    if element.get("break") == "no" or (name == "g" and element.get("ref", "").endswith("hyphen")):
        return Role.JOIN
    return _ROLES.get(name, Role.INLINE)


def text_of(elements: Iterable[Element]) -> str:
    text = flatten(elements, role)
    return _LONE_GAP.sub("", text) if ILLEGIBLE in text else text


def line_of(elements: Iterable[Element]) -> str:
    return one_line(elements, role)


def settle(root: Element) -> None:
    """Rewrite the tree, so that its text can be read from left to right."""
    for element in list(root.iter("{*}choice", "{*}app", "{*}subst", "{*}rdgGrp")):
        _choose(element)
    for gap in list(root.iter("{*}gap")):
        _mark_lost_letters(gap)
    _space_tokens([each for each in root.iter("{*}w", "{*}pc") if name_of(each.getparent()) != "w"])
    for phrase in root.iter(*_PHRASES):
        following = None if phrase.tail else phrase.getnext()
        is_part = phrase.get("part") or phrase.get("rend") == "decorInit" or name_of(phrase.getparent()) == "w"
        if following is not None and f"{{*}}{following.tag.rpartition('}')[2]}" in _PHRASES and not is_part:
            phrase.tail = GAP


def _choose(element: Element) -> None:
    """Keep the editor's reading, or else the first. The white space between the readings is only layout."""
    is_substitution, children = name_of(element) == "subst", list(element)
    if not is_substitution:
        readings = [each for each in children if name_of(each) not in ("note", "wit")]
        chosen = next((each for name in _PREFERRED for each in readings if name_of(each) == name), None)
        children = readings[:1] if chosen is None else [chosen]
        element[:] = children
    if not (element.text or "").strip():
        element.text = None
    for child in children:
        child.tail = child.tail if (child.tail or "").strip() else None


def _mark_lost_letters(gap: Element) -> None:
    extent = f"{gap.get('quantity', '')} {gap.get('extent', '')} {gap.get('unit', '')}".lower()
    previous = gap.getprevious()
    before = gap.getparent().text if previous is None else previous.tail
    is_in_word = (before or "")[-1:].isalpha() and (gap.tail or "")[:1].isalpha()
    if "letter" in extent or "char" in extent or (is_in_word and not re.search("[a-z]", extent)):
        number = re.search("[1-9][0-9]?", extent)
        gap.clear(keep_tail=True)
        gap.tag, gap.text = "unclear", ILLEGIBLE * min(int(number[0]) if number else 1, _MOST_LOST_LETTERS)


def _is_joined(one: Element, other: Element) -> bool:
    if one.get("join") in ("right", "both") or other.get("join") in ("left", "both") or one.get("part") in ("I", "M"):
        return next(one.iterancestors("{*}s"), None) is next(other.iterancestors("{*}s"), None)
    return False


def _space_tokens(tokens: list[Element]) -> None:
    """Where a text has spaces of its own between its tokens, as in <w>do</w><w>n't </w>, it gets no more."""

    def has_space(token: Element) -> bool:
        following = token.getnext()
        return (
            bool(token.tail)
            or (token.text or "").endswith(" ")
            or (following is not None and name_of(following) == "c")
        )

    is_spaced = 2 * sum(map(has_space, tokens)) > len(tokens)
    for one, other in pairwise(tokens):
        if _is_joined(one, other):
            one.tail = TIE + (one.tail or "")
        elif not is_spaced and not one.tail and not _clings(one, other):
            one.tail = " "


def _clings(one: Element, other: Element) -> bool:
    if name_of(other) == "pc":
        return not (other.text or "").startswith(("(", "[", "“", "„"))
    return name_of(one) == "pc" and (one.text or "").endswith(_CLINGING)
