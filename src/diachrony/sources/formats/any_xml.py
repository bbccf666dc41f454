"""XML of any dialect, read by the names of its record, text and date."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from diachrony.sources.drafts import Draft
from diachrony.sources.formats.markup import Element, Role, flatten, name_of, one_line, roles
from diachrony.sources.metadata.columns import describe
from diachrony.sources.options import ReadOptions

_ROLES = roles(BLOCK="p para paragraph div head", OMIT="math tex-math formula", LINE="br lb l")
_LONGEST_FIELD = 1000
_DATE_PARTS = ("year", "month", "day")


def holds_words(element: Element) -> bool:
    """Whether it has text of its own, beside any in its children."""
    return any((text or "").strip() for text in (element.text, *(child.tail for child in element)))


def attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2].lower(): value for name, value in element.items()}


def _role(element: Element, name: str) -> Role:
    """Elements side by side, with no text between them, are not parts of one sentence."""
    if name in _ROLES:
        return _ROLES[name]
    neighbours = [element.getparent().text, element.tail, getattr(element.getprevious(), "tail", None)]
    return Role.INLINE if any((text or "").strip() for text in neighbours) else Role.SPACED


def _path(name: str) -> list[str]:
    return re.sub(r"[<>]|\w+:", "", name.lower()).replace("@", "/@").replace("//", "/").strip("/ ").split("/")


def _has_path(element: Element, steps: list[str]) -> bool:
    return name_of(element) == steps[-1] and (
        len(steps) == 1 or (element.getparent() is not None and _has_path(element.getparent(), steps[:-1]))
    )


def records_in(root: Element, name: str) -> list[Element]:
    """The outermost elements of that name."""
    steps, found, waiting = _path(name), [], [root]
    while waiting:
        element = waiting.pop()
        if _has_path(element, steps):
            found.append(element)
        else:
            waiting += reversed(element)
    return found


class _Reader:
    def __init__(self, records: list[Element], options: ReadOptions) -> None:
        self._records, self._options = set(records), options
        self._holders = {holder for record in records for holder in record.iterancestors()}
        self._own_names = {name_of(child) for record in records for child in record}
        self._shared = cache(self._date_around)

    def _date_in(self, root: Element) -> tuple[dict[str, str], Element] | None:
        """The date's fields and their holder, by the first match that lies in no other record."""
        *steps, last = _path(self._options.date or "")
        waiting = [root]
        while waiting:
            element = waiting.pop(0)
            value = attributes(element).get(last.removeprefix("@"))
            if value and (not steps or _has_path(element, steps)):
                return {"date": value}, element
            if _has_path(element, [*steps, last]) and (fields := _date_fields(element)):
                return fields, element.getparent() if element is not root else root
            waiting += [child for child in element if child not in self._records and child not in self._holders]
        return None

    def _date_around(self, holder: Element | None) -> dict[str, str]:
        """A date that several records share, as a volume's is, with the other fields beside it."""
        while holder is not None:
            if found := self._date_in(holder):
                others = _fields(found[1]) if found[1] is not holder else {}
                return {name: value for name, value in others.items() if name not in self._own_names} | found[0]
            holder = holder.getparent()
        return {}

    def draft(self, record: Element) -> Draft:
        names = [name for name in (self._options.text or "").split(",") if name.strip()]
        parts = [part for name in names for part in records_in(record, name)] if names else [record]
        fields = attributes(record) | _fields(
            record, apart={each for part in parts for each in (part, *part.iterancestors())}
        )
        if self._options.date:
            own = self._date_in(record)
            dates = own[0] if own else self._shared(record.getparent())
            fields = dates | {name: value for name, value in fields.items() if name not in ("date", *_DATE_PARTS)}
        draft = Draft(
            flatten(parts, _role),
            lacks=f"The record has no <{self._options.text}>, or that is empty." if names else None,
        )
        describe(fields, draft, self._options)
        draft.dated_by = f"its {self._options.date}" if self._options.date else draft.dated_by
        return draft


def _date_fields(element: Element) -> dict[str, str]:
    """A year takes the month and day beside it."""
    is_year = name_of(element) == "year" and element.getparent() is not None
    parts = {
        name: value
        for name, value in _fields(element.getparent() if is_year else element).items()
        if name in _DATE_PARTS
    }
    if "year" in parts:
        return parts
    written = attributes(element).get("when") or one_line([element], _role) or next(iter(element.values()), "")
    return {"date": written} if written else {}


def _fields(element: Element, apart: frozenset[Element] | set[Element] = frozenset()) -> dict[str, str]:
    values = defaultdict(list)
    for child in element:
        if child not in apart and (value := one_line([child], _role)):
            values[name_of(child)].append(value)
    return {name: "; ".join(each) for name, each in values.items() if max(map(len, each)) <= _LONGEST_FIELD}


def read_records(records: list[Element], options: ReadOptions) -> Iterator[Draft]:
    """Ids that come twice, as those do that count within a volume, give way to the records' numbers."""
    reader = _Reader(records, options)
    drafts = [reader.draft(record) for record in records]
    ids = Counter(draft.id for draft in drafts if draft.id)
    are_usable = max(ids.values(), default=1) == 1 and not all(name.isdecimal() and len(name) < 4 for name in ids)
    for number, draft in enumerate(drafts, 1):
        draft.row, draft.id = number, draft.id if are_usable else None
        yield draft
