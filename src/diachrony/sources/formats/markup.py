"""Parse XML safely, and turn a tree of XML or HTML into paragraphs."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import lru_cache
from html.entities import html5
from typing import Any

from lxml import etree

from diachrony.errors import DiachronyError
from diachrony.sources.formats.text import decode
from diachrony.sources.limits import MAX_NESTING, too_deep

Element = Any
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

_DECLARED = re.compile(rb"""<(?:\?xml|meta)[^<>]{0,200}?(?:encoding|charset) ?= ?["']?([\w-]+)""", re.IGNORECASE)
_DETECTED = re.compile(r"utf|ucs|unicode|(?:iso-?8859-1|latin-?1|(?:windows|cp)-?1252|(?:us-)?ascii)$", re.IGNORECASE)
_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_OWN_ENTITY = re.compile(r"""<!ENTITY\s+([\w.-]+)\s+["']""")
_OUTSIDE_DECLARATIONS = re.compile(r"(?<=[>\[])\s*+(?:%[\w.-]++;\s*+)+(?=<!|\]\s*>)")
_ENTITY = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(?!(?:amp|lt|gt|quot|apos);)([^\W\d][\w.-]*);", re.S
)

# Marks in the text under construction. They are Unicode's noncharacters, which no real text holds.
# A gap is a space but before punctuation, and a tie takes away the spaces around it.
GAP, _LINE, _JOIN, _PARAGRAPH, TIE = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
_GAPS = re.compile(rf"{GAP}(?:[ ,;–-]{{0,3}}{GAP})+")
_EMPTY_BRACKETS = re.compile(rf"\( ?{GAP} ?\)|\[ ?{GAP} ?\]")
_CLOSING_GAP = re.compile(rf"[,;] ?{GAP} ?(?=\))| ?{GAP} ?(?=[.,;:)\]](?!\w))|(?<=[(\[]){GAP} ?")
_HYPHEN_AT_LINE_END = re.compile(r"([-¬⸗\xad])[ \t]*\n")
_JOINED = re.compile(rf"[-¬⸗\xad]?[ {GAP}{_LINE}]{{0,9}}{_JOIN}[ {GAP}{_LINE}{_JOIN}]*")
_TIED = re.compile(rf" ?{TIE}[ {TIE}]*")
_LINES = re.compile(rf"{_LINE}[ {GAP}{_LINE}]*")


class Role(Enum):
    """What an element means for the running text."""

    INLINE = "its text runs on"
    SPACED = "its text stands between spaces"
    BLOCK = "its text is a paragraph"
    NOTE = "its text follows the paragraph that it interrupts"
    OMIT = "it is left out, and leaves a space"
    HIDE = "it is left out, even from the middle of a word"
    LINE = "a line ends"
    JOIN = "a line ends inside a word"


_MARKS = {
    Role.INLINE: "",
    Role.SPACED: " ",
    Role.BLOCK: _PARAGRAPH,
    Role.NOTE: GAP,
    Role.OMIT: GAP,
    Role.HIDE: "",
    Role.LINE: _LINE,
    Role.JOIN: _JOIN,
}
Roles = Callable[[Element, str], Role]


def roles(**names: str) -> dict[str, Role]:
    """`roles(BLOCK="p div")` gives a role for each element name."""
    return {name: Role[role] for role, listed in names.items() for name in listed.split()}


def decode_markup(content: bytes, encoding: str | None) -> str:
    """The usual encodings are recognised from the bytes, since editors leave old declarations behind."""
    declared = _DECLARED.search(content, 0, 2048)
    if encoding is None and declared and not _DETECTED.match(declared[1].decode()):
        encoding = declared[1].decode()
    return _XML_DECLARATION.sub("", decode(content, encoding))


def parse_xml(text: str) -> tuple[Element, list[str]]:
    """The root, and the names of the entities that could not be resolved without reading another file."""
    own = set(_OWN_ENTITY.findall(text))
    unknown: dict[str, None] = {}

    def resolve(match: re.Match[str]) -> str:
        if match[1] is None or match[1] in own:
            return match[0]
        if f"{match[1]};" not in html5:
            unknown[match[1]] = None
        return "".join(f"&#{ord(character)};" for character in html5.get(f"{match[1]};", " "))

    if "<!ENTITY" in text:
        text = _OUTSIDE_DECLARATIONS.sub("", text)
    parser = etree.XMLParser(
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    try:
        return etree.fromstring(_ENTITY.sub(resolve, text).encode(), parser), list(unknown)
    except etree.XMLSyntaxError as error:
        raise not_well_formed(error) from None


def not_well_formed(error: etree.XMLSyntaxError) -> DiachronyError:
    if "amplification" in error.msg or "entity reference loop" in error.msg:
        return DiachronyError("The XML's entities expand beyond the limit. It is probably damaged.")
    if "depth" in error.msg:
        return too_deep()
    return DiachronyError(f"The XML is not well-formed: {error.msg[:200]}. Correct it or download it again.")


def name_of(element: Element) -> str:
    """The element's name, in lower case and without its namespace."""
    return _bare_name(element.tag)


@lru_cache(maxsize=4096)
def _bare_name(tag: object) -> str:
    return tag.rpartition("}")[2].rpartition(":")[2].lower() if isinstance(tag, str) else ""


def find(root: Element, *paths: str) -> Iterator[Element]:
    """The elements at each path in turn, in any namespace."""
    for path in paths:
        yield from root.iterfind(re.sub(r"(^|/)(?=[A-Za-z])", r"\1{*}", path))


def flatten(elements: Iterable[Element], role_of: Roles) -> str:
    """The text of the elements, with a blank line between paragraphs."""
    paragraphs = (part for element in elements for part in _marked_text(element, role_of).split(_PARAGRAPH))
    return "\n\n".join(filter(None, map(_tidy, paragraphs)))


def one_line(elements: Iterable[Element], role_of: Roles) -> str:
    """The text of the first element that has any."""
    return next(filter(None, (" ".join(flatten([element], role_of).split()) for element in elements)), "")


def _marked_text(root: Element, role_of: Roles) -> str:
    flows: list[list[str]] = [[]]  # The running text, and then each note that is open.
    notes: list[str] = []
    opened: list[Role] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            role = Role.BLOCK if element is root else role_of(element, name_of(element))
            opened.append(role)
            if len(opened) > MAX_NESTING:
                raise too_deep()
            flows[-1].append(_MARKS[role])
            if role is Role.NOTE:
                flows.append([_PARAGRAPH])
            if role is Role.OMIT or role is Role.HIDE:
                walk.skip_subtree()
            elif element.text:
                flows[-1].append(element.text)
            continue
        role = opened.pop()
        if role is Role.NOTE:
            notes += flows.pop()
        elif role is Role.BLOCK and len(flows) == 1:
            flows[0] += [*notes, _PARAGRAPH]
            notes.clear()
        elif role is Role.BLOCK or role is Role.SPACED:
            flows[-1].append(_MARKS[role])
        if element.tail and element is not root:
            flows[-1].append(element.tail)
    return "".join(flows[0])


def _tidy(paragraph: str) -> str:
    text = " ".join(_HYPHEN_AT_LINE_END.sub(rf"\1{_LINE}", paragraph).split())
    if TIE in text:
        text = _TIED.sub("", text)
    if _JOIN in text:
        text = _JOINED.sub("", text)
    if GAP in text:
        text = _EMPTY_BRACKETS.sub(GAP, _GAPS.sub(GAP, text))
        text = " ".join(_CLOSING_GAP.sub("", _GAPS.sub(GAP, text)).replace(GAP, " ").split())
    if _LINE in text:
        text = _LINES.sub("\n", text).replace(" \n", "\n").strip()
    return text
