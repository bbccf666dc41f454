"""HTML and XML tags that were left in a text, most often in a table's cell."""

import re

_ATTRIBUTE = r"""\s+[\w:.-]+\s*=\s*(?:"[^"<]{0,5000}"|'[^'<]{0,5000}'|[^\s"'<>]{1,2000})"""
_NAME = r"[A-Za-z][\w:.-]{0,40}"
TAG = re.compile(
    rf"<(?P<code>script|style)(?:{_ATTRIBUTE})*+\s*>[^<]*+</(?P=code)>"
    r"|<!--[^<]{0,5000}?-->|<!DOCTYPE[^<>]{0,300}>|<\?xml[^<>]{0,300}>"
    rf"|<(?P<closing>/)?(?P<name>{_NAME})(?P<attributes>(?:{_ATTRIBUTE})*+)\s*(?P<empty>/)?>",
    re.IGNORECASE,
)
_ALL_QUOTED = re.compile(r"""(?:[^="']+=\s*(?:"[^"]*"|'[^']*'))+""")
_PARAGRAPHS = "p div h1 h2 h3 h4 h5 h6 li dt dd ul ol blockquote pre section article table tr hr sec title head"
_INLINE = "a b i u s em strong span font small big code tt mark abbr sub sup italic bold sc underline hi emph wbr"
_REPLACEMENTS = {
    **dict.fromkeys(_PARAGRAPHS.split(), "\n\n"),
    **dict.fromkeys(_INLINE.split(), ""),
    **dict.fromkeys(["br", "lb", "pb"], "\n"),
}
_NEVER_CLOSED = {"br", "hr", "p", "li", "td", "tr", "wbr"}


class Remover:
    """Gives the replacement for a match of `TAG`. A text may also speak of tags, such as `<unk>` or `<script>`.

    So a tag goes only if it shows by itself that it is markup, or the text is marked up and closes or fills the tag.
    """

    def __init__(self, text: str) -> None:
        tags = [(match["name"].lower(), bool(match["closing"])) for match in TAG.finditer(text) if match["name"]]
        self._closed = {name for name, closing in tags if closing}
        opened = {name for name, closing in tags if not closing}
        self._is_marked_up = bool((opened & self._closed) - {"script"} or (opened | self._closed) & _NEVER_CLOSED)

    def _is_markup(self, match: re.Match[str]) -> bool:
        name, attributes = (match["name"] or "").lower(), match["attributes"]
        if match["empty"] or name in _NEVER_CLOSED or (attributes and _ALL_QUOTED.fullmatch(attributes)):
            return True
        return self._is_marked_up and (not name or name in self._closed or bool(attributes))

    def __call__(self, match: re.Match[str]) -> str:
        if not self._is_markup(match):
            return match[0]
        if match["name"] is None:
            return " "
        name = match["name"].lower().rpartition(":")[2]
        replacement = _REPLACEMENTS.get(name, " ")
        return " " if not replacement and name != "sub" and _opens_note(match, name) else replacement


def _opens_note(match: re.Match[str], name: str) -> bool:
    """Whether a note's mark would join the word before it, as in `air<sup>1</sup>`, but not in `M<sup>r</sup>`."""
    before, after = match.string[max(match.start() - 3, 0) : match.start()], match.string[match.end() : match.end() + 2]
    if match["closing"] or not (before[-1:].isalnum() or before.endswith(">")):
        return False
    if name in ("sup", "a") and re.fullmatch(r"[^\W\d]{3}", before) and re.fullmatch(r"\w<", after):
        return True
    return after[:1].isdigit() and (name in ("sup", "a") or not before[-1].isdigit())
