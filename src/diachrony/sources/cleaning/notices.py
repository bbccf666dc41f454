"""What publishers and digital libraries add to a text: licences, statements of copyright and disclaimers."""

import re

_START = r"\*{3} ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,300}\*{3}"
_END_OF_OLD_HEADER = r"\*END[* ]THE SMALL PRINT[^\n]{0,200}?\*END\*"
_CREDIT = r"\s*(?:Produced|E-?text prepared|This e-?(?:text|book) was (?:prepared|produced)) by (?:[^\n]+\n?){1,6}"
_END = r"^[ *]*END OF (?:THE |THIS )?PROJECT GUTENBERG"
_LONGEST_HEADER = 40_000
# From the file's start to its book, and from the end of a book to the next book or the file's end.
GUTENBERG = re.compile(
    rf"(?:\A.{{0,{_LONGEST_HEADER}}}?(?:{_START}|{_END_OF_OLD_HEADER})|{_END}.*?(?:{_START}|\Z))(?:{_CREDIT})?\s*",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)

_YEAR = r"(?:19|20)\d\d"
_MARK = (
    rf"(?:(?:Crown )?Copyright:? ?)?©|\[copyright\]|(?:(?:Crown )?Copyright:? ?)?\([Cc]\)(?= ?{_YEAR}| The Author)"
    rf"|(?:Crown )?Copyright,? (?={_YEAR})|This article is protected by copyright\."
    r"|Published by (?=Elsevier|Oxford Univ|Wiley|Springer)"
)
# A holder's name is capitalised words, years and stops, with only the smallest words between them.
_SMALL = (
    r"(?:of|the|and|for|by|on|behalf|in|part|trading as|de|du|des|für|und|et al|et|plc|an?|to|its"
    r"|under|exclusive|licen[cs]ee?|authors?)"
)
_NAME = rf"(?:[A-ZÀ-Þ0-9&(\[©][^\s.]*|{_SMALL}\b[,;]?|[+,;-]|\(s\))"
_TERMS = (
    r"(?i:all\s+rights\s+(?:are\s+)?reserved[^.]{0,120}"
    r"|this\s+(?:article|work|is\s+an?)\s[^.]{0,80}?(?:open.access|licen[cs]e|copyright|public\s+domain)(?:[^.]|\.(?=\S)){0,400}"
    r"|for\s+permissions?,(?:[^.]|\.(?=\S)){0,120})"
)
_CLAUSE = rf"\s{{0,3}}(?:{_TERMS}|{_NAME}(?:\s{{1,3}}{_NAME}){{0,24}}+)?(?:\.|[ \t]*(?=\n\n|\Z))"
COPYRIGHT = re.compile(
    rf"(?:^|(?<=[.!?)\"”]))[ \t]{{0,3}}(?:{_MARK})(?:(?:{_CLAUSE}){{1,12}}| ?{_YEAR},? [A-Z]{{3,}}\b)[ \t]*"
    r"|[ \t]?Copyright of [^\n]{1,200}? is the property of [^\n]{1,700}?\(Copyright applies to all Abstracts\.\)"
    rf"|[ \t]?\(PsycI(?:NFO|nfo) Database Record[^()]{{0,9}}(?:\(c\)[^()]{{0,60}})?\)\.?",
    re.MULTILINE,
)
COPYRIGHT_SIGNS = ("©", "opyright", "(c) 19", "(c) 20", "(C) 19", "(C) 20", ") The Author", "Published by ", "(PsycI")

# A stop within 4.0 or an address ends no sentence.
_IN_SENTENCE = r"(?:[^.]|\.(?=\S))"
OPEN_LICENCE = re.compile(
    r"(?:Open\s+Access\s+)?"
    r"(?:This\s+(?:article|work|paper)\s+is|This\s+is\s+an\s+[Oo]pen.[Aa]ccess|Published\s+by)\s"
    rf"{_IN_SENTENCE}{{0,80}}?under\s{_IN_SENTENCE}{{0,40}}?Creative\s+Commons{_IN_SENTENCE}{{0,600}}+\."
    rf"(?:\s+(?={_IN_SENTENCE}{{0,200}}?(?:Creative\s+Commons|this\s+licen[cs]e|must\s+maintain\s+attribution))"
    rf"{_IN_SENTENCE}{{1,600}}+\.){{0,5}}"
)

_DISCLAIMERS = (
    r"[A-Z][\w ]{1,30}\s(?:remains|stays)\s+neutral\s+with\s+regard[^.]{1,150}\."
    r"|All\s+claims\s+expressed\s+in\s+this\s+article[^.]{1,300}\.[^.]{1,300}\."
    r"|The\s+statements,\s+opinions\s+and\s+data(?:[^.]{1,300}\.){2}"
)
PUBLISHERS_NOTE = re.compile(
    rf"(?:^|(?<=\. ))(?:Disclaimer/)?Publisher['’]?s [Nn]ote\b"
    rf"(?:[:.]?\s*(?:{_DISCLAIMERS})|(?::|\.?\n)\s*[^\n]{{1,700}}$(?!\n\S))",
    re.MULTILINE,
)
