"""The people and parties of a parliament's TEI."""

import datetime
from collections.abc import Iterable
from functools import lru_cache

from diachrony.sources.files import SourceFile
from diachrony.sources.formats.markup import XML_ID, Element, decode_markup, find, parse_xml

_PARTIES = ("parliamentaryGroup", "politicalParty")


@lru_cache(maxsize=4)
def _listed_in(file: SourceFile) -> dict[str, Element]:
    return _by_id(parse_xml(decode_markup(file.read(), None))[0])


def _by_id(root: Element) -> dict[str, Element]:
    return {each.get(XML_ID): each for each in root.iter("{*}person", "{*}org")}


def _on(day: datetime.date, elements: Iterable[Element]) -> list[Element]:
    """Those that hold on the day. A bound may be a mere year."""
    written = day.isoformat()
    return [each for each in elements if each.get("from", "")[:10] <= written <= each.get("to", "9")[:10] + "~"]


class Speakers:
    """They are listed in the file itself, or in those that ParlaMint keeps in its folder or the one above."""

    def __init__(self, root: Element, file: SourceFile) -> None:
        self._listed = _by_id(root)
        corpus = file.stem.partition("_")[0].removesuffix("-en")
        for name in (
            f"{folder}{corpus}{kind}.xml" for folder in ("", "../") for kind in ("-listPerson", "-listOrg", "")
        ):
            if corpus.startswith("ParlaMint") and (other := file.beside(name)):
                self._listed = _listed_in(other) | self._listed

    def describe(self, who: str, day: datetime.date) -> dict[str, str]:
        if (person := self._listed.get(who)) is None:
            return {}
        names = _on(day, find(person, "persName")) or list(find(person, "persName"))
        name = " ".join(part for each in names[:1] for text in each.itertext() for part in text.split())
        bodies = [
            self._listed.get(each.get("ref", "").removeprefix("#")) for each in _on(day, find(person, "affiliation"))
        ]
        parties = [body for role in _PARTIES for body in bodies if body is not None and body.get("role") == role]
        party = next((each.text for body in parties for each in find(body, "orgName[@full='abb']", "orgName")), "")
        gender = next((each.get("value", "") for each in find(person, "sex")), "")
        return {"speaker": name, "party": party or "", "speaker_gender": gender}
