"""The Proceedings of the Old Bailey. A trial is a document."""

from collections.abc import Iterator

from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.editions import wording
from diachrony.sources.formats.markup import Element, find
from diachrony.sources.options import ReadOptions

_FIELDS = {"offence": "offenceCategory", "verdict": "verdictCategory", "punishment": "punishmentCategory"}


def is_proceedings(root: Element) -> bool:
    return next(find(root, ".//interp[@value='BAILEY']"), None) is not None


def _values(part: Element, path: str) -> list[str]:
    return list(dict.fromkeys(each.get("value", "") for each in find(part, path)))


def read_element(root: Element, file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """A session's advertisements and summaries are documents too, with their `type`. Its title page is none."""
    parts = [each for each in root.iter("{*}div1") if each.get("type") != "frontMatter"]
    for number, part in enumerate(parts or root.iter("{*}div0"), 1):
        draft = Draft(wording.text_of([part]), id=part.get("id"), row=number)
        fields = {name: "; ".join(_values(part, f".//interp[@type='{kind}']")) for name, kind in _FIELDS.items()}
        draft.describe(**fields, type=part.get("type"))
        dates = [date for each in (part, *part.iterancestors()) for date in _values(each, "interp[@type='date']")]
        draft.take_date(dates, options, "the date of the session")
        yield draft
