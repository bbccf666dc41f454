"""Recognise LaTeX in plain text. Every pattern is bounded, so an unclosed formula costs little and removes nothing."""

import re
import unicodedata

_ENVIRONMENTS = "equation|align|aligned|eqnarray|gather|multline|displaymath|math|array|[pbv]?matrix|cases|tabular"
_NO_BLANK_LINE = r"\n(?![ \t]*\n)"
FORMULA = re.compile(
    r"\$\$(?P<display>[^$]{1,5000}+)\$\$"
    rf"|\\\[(?P<square>(?:[^\\]|\\[^\[\]]){{1,5000}}+)\\\]"
    rf"|\\\((?:[^\\\n]|\\[^()]|{_NO_BLANK_LINE}){{1,2000}}+\\\)"
    rf"|\\begin\{{(?P<name>(?:{_ENVIRONMENTS})\*?)\}}(?:[^\\]|\\(?!(?:begin|end)\{{(?P=name)\}})){{0,20000}}+"
    r"\\end\{(?P=name)\}"
    r"|\$(?<!\\\$)(?:(?<!\w\$)|(?=[\\^_]))"
    rf"(?P<inline>(?P<padded>\s)?+(?:[^$\n]|{_NO_BLANK_LINE}){{1,600}}+)(?(padded)(?<=\s)|(?<=\S))\$(?!\d)"
)
REFERENCE = re.compile(r"\\(?:cite[a-z]*|(?:eq|page|auto)?ref|label)\*?(?:\[[^\[\]]{0,80}\]){0,2}\{[^{}]{0,500}\}")
_STYLES = (
    "emph|text(?:it|bf|sc|rm|sl|tt|sf|superscript|subscript)?|underline|mbox|(?:sub)*section|chapter|title|caption"
)
_SWITCHES = "noindent|newline|newpage|maketitle|centering|hline|q?quad|item|(?:big|med|small)skip|l?dots"
_SYMBOLS = "d?frac|sqrt|times|cdots?|pm|mp|left|right|circ|sin|cos|tan|log|alpha|beta|gamma|delta|theta|lambda|mu|pi"
COMMAND = re.compile(
    rf"\\(?P<style>{_STYLES}|footnote)\*?\{{(?P<content>(?:[^{{}}]|\{{[^{{}}]{{0,500}}\}}){{0,2000}}+)\}}"
    r"|\\(?:begin|end|usepackage|documentclass|includegraphics|[hv]space\*?)(?:\[[^\[\]]{0,80}\])?\{[^{}]{0,80}\}"
    rf"|\\(?:{_SWITCHES}|{_SYMBOLS})\b"
    r"|\\(?P<accent>['`^\"~])(?:\{(?P<braced>[A-Za-z])\}|(?<=[A-Za-z]..)(?P<letter>[aeiouAEIOU]))"
    r"|\\(?P<escaped>[&%$_])"
)
_ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303"}
_NAMES = re.compile(r"\\(?:text|math|operatorname|mbox|begin|end)[a-z]* ?\{[^{}]*\}|\\[A-Za-z]+")
_PROSE_WORD = re.compile(r"\b(?!(?:sin|cos|tan|log|exp)\b)[^\W\d_]{3,}\b")
_SHORT_WORD = re.compile(r"[\d,] [A-Za-z]{2}")
_TEXT = re.compile(r"\\(?:text|mbox) ?\{([^{}]*)\}")
_MATHEMATICS = re.compile(r"\\[A-Za-z&]|[_^]\{|\w\^\w|=")


def is_formula(match: re.Match[str]) -> bool:
    """Whether a match of `FORMULA` is mathematics, and not the prose between two prices or two stray marks."""
    content = match["inline"] or match["display"] or match["square"]
    if content is None:
        return True
    words = len(_PROSE_WORD.findall(_NAMES.sub(" ", content)))
    signs = len(_MATHEMATICS.findall(content))
    if match["inline"] is None:
        return words <= 3 * signs
    if signs:
        return words <= 2 * signs
    if content[0].isspace():
        return len(content.strip()) == 1 and content.strip().isalpha()
    if content[0].isdigit():
        return words == 0 and not _SHORT_WORD.search(content) and (content[-1].isalnum() or content[-1] in ")]}'′°")
    return words == 0 or content.isupper() or (content.isalnum() and len(content) <= 6)


def prose_in(formula: str) -> str:
    """The sentences that a formula sets as text."""
    return " ".join(text.strip() for text in _TEXT.findall(formula) if len(_PROSE_WORD.findall(text)) >= 3)


def plain(match: re.Match[str]) -> str:
    """The text that a match of `COMMAND` prints."""
    if match["style"]:
        content = COMMAND.sub(plain, match["content"])
        return f" {content} " if match["style"] == "footnote" else content
    if match["accent"]:
        return unicodedata.normalize("NFC", (match["braced"] or match["letter"]) + _ACCENTS[match["accent"]])
    return match["escaped"] or " "
