"""PubMed's XML, whose files hold up to 30,000 records and are read one record at a time."""

from collections.abc import Iterator

from lxml import etree

from diachrony.sources.dates.parsing import from_parts
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.bibliographies.records import draft_of
from diachrony.sources.formats.markup import Element, Role, flatten, not_well_formed, one_line
from diachrony.sources.options import ReadOptions


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    with file.open() as stream:
        records = etree.iterparse(stream, tag=("PubmedArticle", "PubmedBookArticle"), resolve_entities=False)
        try:
            for number, (_, record) in enumerate(records, 1):
                yield _draft(record, number, options)
                record.clear()
        except etree.XMLSyntaxError as error:
            raise not_well_formed(error) from None


def _role(element: Element, name: str) -> Role:
    return Role.OMIT if name == "math" else Role.INLINE


def _text(root: Element, *paths: str) -> str:
    return one_line((each for path in paths for each in root.iterfind(path)), _role)


def _draft(record: Element, number: int, options: ReadOptions) -> Draft:
    """The labels of an abstract's parts and its statement of copyright stand outside its text."""
    year, month, day, other = (_text(record, f".//PubDate/{part}") for part in ("Year", "Month", "Day", "MedlineDate"))
    authors = (
        f"{_text(each, 'ForeName', 'Initials')} {_text(each, 'LastName', 'CollectiveName')}".strip()
        for each in record.iterfind(".//AuthorList/Author")
    )
    return draft_of(
        number,
        flatten(record.iterfind(".//Abstract/AbstractText"), _role),
        [from_parts(year, month, day), year, other, other[:4]],
        options,
        id=_text(record, "*/PMID"),
        title=_text(record, ".//ArticleTitle", ".//BookTitle"),
        author="; ".join(filter(None, authors)),
        journal=_text(record, ".//Journal/Title"),
        doi=_text(record, "PubmedData/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"),
        volume=_text(record, ".//JournalIssue/Volume"),
        type=_text(record, ".//PublicationType"),
        language=_text(record, ".//Language"),
    )
