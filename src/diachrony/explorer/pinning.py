"""From a press of Pin to an entry in the collection, with all that a reader needs to check it."""

import json
import re
from dataclasses import replace

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import hit_at, passages
from diachrony.corpus.store.files import key
from diachrony.errors import DiachronyError
from diachrony.explorer import advice
from diachrony.explorer.address import Address
from diachrony.explorer.pages import Page, Posted
from diachrony.explorer.workspace import Workspace
from diachrony.report import cells
from diachrony.report.blocks import Figure, Panel, Section, walk
from diachrony.report.draft import Origin, Pin

_QUOTED_TOKENS = 60
_GONE = "The page has changed since it was drawn, and no longer has this. Copy your note, and reload the page."


def figure_key(figure: Figure) -> str:
    return key("figure", figure.specification)


def claim_key(sentence: str) -> str:
    return key("claim", sentence)


def passage_key(identifier: str, offset: int, match: str) -> str:
    return key("passage", identifier, offset, " ".join(match.split()))


def end_of(text: str, offset: int, match: str) -> int:
    """Where a match ends that was shown with its white space folded. It is `offset` if the text has none there."""
    found = re.compile(r"\s*" + r"\s+".join(map(re.escape, match.split()))).match(text, offset)
    return found.end() if found and match.strip() else offset


def pin(workspace: Workspace, address: Address, page: Page, posted: Posted) -> None:
    """The action names the kind of pin."""
    origin = Origin(
        page.section.title,
        workspace.describe(page.corpus) if page.corpus else "",
        page.section.methods,
        workspace.repeatable(page.call).command if page.call else "",
    )
    place = address.changed(study=None)
    blank = Pin(posted.action, "", origin, place.view, dict(place.parameters), posted.typed.get("note", "").strip())
    if posted.action == "passage":
        identifier, offset, match = json.loads(posted.subject)
        # Only a concordance is sure to give this very line again.
        if not (page.call and page.call.verb == "concordance"):
            blank = replace(blank, origin=replace(origin, command=""))
        entry = _passage(workspace.corpus.whole, blank, identifier, offset, match)
        workspace.collection.add(passage_key(identifier, offset, match), entry)
    elif posted.action == "claim":
        entry = replace(blank, text=advice.plain(posted.subject), origin=_origin_of(posted.subject, page, origin))
        workspace.collection.add(claim_key(posted.subject), entry)
    else:
        section = page.whole
        if (figure := section.figures.get(posted.subject)) is None:
            raise DiachronyError(_GONE)
        titled = replace(origin, title=section.subject(figure.name))
        entry = replace(blank, text=advice.plain(figure.caption), origin=titled)
        workspace.collection.add(figure_key(figure), entry, figure.specification)


def _origin_of(sentence: str, page: Page, own: Origin) -> Origin:
    """A claim is pinned only if the page still makes it, so that its command repeats it."""

    def sentences(section: Section) -> list[str]:
        return [*section.findings, *(block.text for block, _ in walk(section.blocks) if isinstance(block, Panel))]

    if sentence in (*sentences(page.whole), *page.further_claims):
        return own
    for section, origin in page.cited:
        if sentence in section.findings:
            return origin
    raise DiachronyError(_GONE)


def _passage(corpus: Corpus, blank: Pin, identifier: str, offset: int, match: str) -> Pin:
    """The match in its whole sentence, read from the text."""
    text = corpus.text(identifier)
    if (end := end_of(text, offset, match)) == offset:
        raise DiachronyError(_GONE)
    row = passages(corpus, hit_at(corpus, identifier, offset, end), _QUOTED_TOKENS).row(0, named=True)
    fields = corpus.documents.row(corpus.row(identifier), named=True)
    start, end = row["offset"], end_of(text, row["offset"], row["match"])
    # A row does not say whether a space stands beside its match, which "air-pump" and "(air" lack.
    space_before, space_after = (" " if each.isspace() else "" for each in (text[:start][-1:], text[end : end + 1]))
    return replace(
        blank,
        text=row["match"],
        before=f"{row['left']}{space_before}".lstrip(),
        after=f"{space_after}{row['right']}".rstrip(),
        reference=cells.reference(fields | row),
        page=row["page"],
    )
