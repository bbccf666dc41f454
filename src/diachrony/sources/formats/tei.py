"""TEI, both GROBID's and that of scholarly editions."""

from collections.abc import Iterator

from diachrony.sources.drafts import Draft
from diachrony.sources.formats.markup import Element, Role, find, flatten, name_of, one_line, roles
from diachrony.sources.options import ReadOptions

_ROLES = roles(
    BLOCK="p div div1 div2 div3 div4 div5 div6 div7 head ab lg item list sp speaker opener closer postscript dateline "
    "salute signed byline epigraph argument trailer figdesc front body back text u",
    SPACED="s forename surname namelink genname rolename addrline stage label",
    NOTE="note figure",
    OMIT="formula math table listbibl biblstruct listorg fw gap graphic titlepage teiheader index idno email "
    "affiliation address",
    HIDE="del rdg rdggrp",
    LINE="lb l pb cb",
)
_REJECTED_CHOICES = {"sic", "abbr", "orig", "am"}
_PREFERRED_CHOICES = {"corr", "expan", "reg", "ex"}
_LEFT_OUT_TYPES = {"bibr", "foot", "table", "references", "bibliography", "contents", "index", "editorial"}
_ARTICLE_BOILERPLATE = {"acknowledgement", "funding", "availability", "conflict", "contribution"}
_KEPT = {("ref", "table"), ("note", "foot"), ("div", "editorial")}
_SOURCE = "teiHeader/fileDesc/sourceDesc"
_DATES = (
    "teiHeader/profileDesc/creation//date",
    "teiHeader//correspAction[@type='sent']/date",
    f"{_SOURCE}//origDate",
    f"{_SOURCE}/bibl[@type='firstEdition']//date",
    f"{_SOURCE}//date[@type='published']",
    f"{_SOURCE}//imprint/date",
    f"{_SOURCE}//publicationStmt/date",
    f"{_SOURCE}//date",
    "text/front//docDate",
    "text/body//dateline//date",
)
_DATE_ATTRIBUTES = ("when", "when-iso", "value", "from", "notBefore", "notAfter", "to")


def _role(element: Element, name: str) -> Role:
    kind = element.get("type")
    if name in ("ref", "figure", "note") or name.startswith("div"):
        if kind in _ARTICLE_BOILERPLATE or (kind in _LEFT_OUT_TYPES and (name, kind) not in _KEPT):
            return Role.OMIT
    elif name in _REJECTED_CHOICES and name_of(element.getparent()) == "choice":
        return Role.HIDE if any(name_of(other) in _PREFERRED_CHOICES for other in element.getparent()) else Role.INLINE
    elif name in ("label", "head") and name_of(element.getparent()) == "figure":
        return Role.OMIT if element.getparent().find("{*}label") is not None else Role.BLOCK
    elif name == "w" and element.get("join") is None and element.get("part") is None:
        return Role.SPACED if element.getnext() is not None and name_of(element.getnext()) == "w" else Role.INLINE
    if element.get("break") == "no":
        return Role.JOIN
    return _ROLES.get(name, Role.INLINE)


def read_element(root: Element, options: ReadOptions) -> Draft:
    """An edition is dated by its source: the header's own publication date is that of the digital file."""
    is_grobid = any(element.get("ident") == "GROBID" for element in find(root, "teiHeader//application"))
    is_article = is_grobid or next(find(root, f"{_SOURCE}/biblStruct/analytic"), None) is not None
    title = one_line(find(root, "teiHeader//titleStmt/title[@type='main']", "teiHeader//titleStmt/title"), _role)
    text = flatten(find(root, "teiHeader/profileDesc/abstract", "text"), _role)
    draft = Draft(f"{title}\n\n{text}" if is_article and title and text else text)
    fields = {
        "title": title,
        "author": _authors(root),
        "journal": one_line(find(root, f"{_SOURCE}//title[@level='j']"), _role),
        "doi": next((idno.text or "" for idno in find(root, "teiHeader//idno") if _is_doi(idno)), "").strip(),
    }
    draft.metadata = {key: value for key, value in fields.items() if value}
    published = list(_written_dates(root, "teiHeader/fileDesc/publicationStmt/date"))
    draft.take_date([*_written_dates(root, *_DATES), *(published if is_grobid else [])], options)
    if published and not draft.date and not draft.undated:
        draft.undated = (
            f"Its only date, {published[0]}, is that of the digital edition. "
            "Put the work's year in the file's name, or give a table with --metadata."
        )
    return draft


def _is_doi(idno: Element) -> bool:
    return idno.get("type", "").lower() == "doi"


def _written_dates(root: Element, *paths: str) -> Iterator[str]:
    for element in find(root, *paths):
        if written := next(filter(None, map(element.get, _DATE_ATTRIBUTES)), None) or one_line([element], _role):
            yield written


def _authors(root: Element) -> str:
    for path in ("teiHeader/fileDesc/titleStmt/author", f"{_SOURCE}//analytic/author", f"{_SOURCE}//author"):
        names = [one_line([*find(author, "persName"), author], _role) for author in find(root, path)]
        if any(names):
            return "; ".join(dict.fromkeys(filter(None, names)))
    return ""
