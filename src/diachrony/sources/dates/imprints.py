"""The date in a book's imprint, as catalogues copy it."""

import re

_YEAR = r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)"
# The cataloguer's correction: 1706 [1705], 1706 [i.e. 1705], MDCCVI. [1706].
_CORRECTED = re.compile(
    rf"(?:{_YEAR}|\bM[MDCLXVI. ,]{{2,25}})[.,]?\s*\[(?:i\. ?e\.?,? ?|vielmehr |recte )?([^\[\]]{{0,20}}{_YEAR}\??)\]"
)
_BETWEEN = re.compile(rf"\[?between ({_YEAR}) and {_YEAR}\??\]?\.?", re.IGNORECASE)
_PRINTED = re.compile(
    r"\b(?:(?:im)?print|publish|sold|gedruckt|verlegt|imprim|chez|apud|typis|excud|yeare?\b|anno\b|jahre?\b|copyright)"
    r"|©|^\[?[cp]\d|^[^\d]{3,}[,:] *\[?c?\d{4}\??\]?\.?$",
    re.IGNORECASE,
)
_NOT_THEN = re.compile(r"\b(?:before|after|not|vor|nach|avant|après|ante|post|century|b\.? ?c\.?e?)\b", re.IGNORECASE)
_ROMAN_AT_END = re.compile(r"\bM[MDCLXVI. ]{2,25}$")
_AFTER_PLACE = re.compile(r"[^\W\d][^\d,]{2,40}, *(\d.*\d{4}|\w+\.? \d\d?\w{0,2},? \d{4})\.?")


def date_in(imprint: str) -> str | None:
    """The part of it that is the date."""
    if corrected := _CORRECTED.search(imprint):
        return corrected[1]
    if match := _BETWEEN.fullmatch(imprint):
        return match[1]
    if _NOT_THEN.search(imprint):
        return None
    if _PRINTED.search(imprint):
        years = set(re.findall(_YEAR, imprint)) or set(_ROMAN_AT_END.findall(imprint))
        return years.pop() if len(years) == 1 else None
    return match[1] if (match := _AFTER_PLACE.fullmatch(imprint)) else None
