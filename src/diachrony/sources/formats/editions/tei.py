"""A TEI text with its title, authors and date."""

from diachrony.sources.drafts import Draft
from diachrony.sources.formats.editions import dating, wording
from diachrony.sources.formats.editions.dating import SOURCE
from diachrony.sources.formats.markup import Element, find
from diachrony.sources.options import ReadOptions


def read_element(root: Element, options: ReadOptions) -> Draft:
    """An article's title is a part of its text, and a book's is not."""
    is_grobid = any(element.get("ident") == "GROBID" for element in find(root, "teiHeader//application"))
    is_article = is_grobid or next(find(root, f"{SOURCE}/biblStruct/analytic"), None) is not None
    wording.settle(root)
    title = title_of(root)
    text = wording.text_of(find(root, "teiHeader/profileDesc/abstract", "text"))
    draft = Draft(f"{title}\n\n{text}" if is_article and title and text else text)
    draft.describe(
        title=title,
        author=_authors(root),
        journal=wording.line_of(find(root, f"{SOURCE}//title[@level='j']")),
        doi=next((idno.text for idno in find(root, "teiHeader//idno") if idno.get("type", "").lower() == "doi"), ""),
    )
    dating.date(root, draft, options, is_born_digital=is_grobid)
    return draft


def title_of(root: Element) -> str:
    return wording.line_of(find(root, "teiHeader//titleStmt/title[@type='main']", "teiHeader//titleStmt/title"))


def _authors(root: Element) -> str:
    for path in ("teiHeader/fileDesc/titleStmt/author", f"{SOURCE}//analytic/author", f"{SOURCE}//author"):
        names = [wording.line_of([*find(author, "persName"), author]) for author in find(root, path)]
        if any(names):
            return "; ".join(dict.fromkeys(filter(None, names)))
    return ""
