"""A word's senses, and the forms in which they are named and their lines labelled."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import citations
from diachrony.corpus.selection.periods import labels as period_labels
from diachrony.corpus.selection.periods import moment
from diachrony.errors import DiachronyError, require_unchanged
from diachrony.explorer.address import Address
from diachrony.explorer.forms import BY, PERIOD, Field
from diachrony.explorer.pages import Link, Page, Posted, View
from diachrony.explorer.views.naming import Nameable
from diachrony.explorer.views.search import ways_on
from diachrony.explorer.workspace import Workspace
from diachrony.report.blocks import Panel
from diachrony.report.sections.senses import DOUBTFUL
from diachrony.studies.senses.inventory import RARE
from diachrony.studies.senses.labels import BY_HAND
from diachrony.wording import plural

_LINES_A_PAGE = 20
_BOX = pl.format("{}:{}", "offset", "id").alias("box")


def _found(workspace: Workspace, address: Address) -> Any:
    return workspace.call(address, "senses", address.get("q"))


def _names(result: Any) -> pl.DataFrame:
    """A row for each sense, with the user's own `name` or the empty one."""
    senses = result.senses.filter(pl.col("sense") != RARE).unique("sense", keep="first").sort("sense")
    return senses.select("sense", "words", "line", name=pl.when("is_named").then("name").otherwise(pl.lit("")))


def _by_hand(result: Any) -> pl.DataFrame:
    return result.stored_labels.read().filter(by=BY_HAND).with_columns(_BOX)


def _cited(whole: Corpus, labelled: pl.DataFrame) -> pl.DataFrame:
    """Labelled lines as passages, wherever in the corpus they are."""
    places = whole.documents["id"].is_in(labelled["id"].implode()).arg_true().to_numpy()
    lines = labelled.with_columns(pl.col("left", "match", "right").fill_null(""), page=None, name=None)
    return lines.join(citations(whole, places), on="id", maintain_order="left")


def _chosen_lines(address: Address, result: Any) -> tuple[str, pl.DataFrame, list[Link]]:
    """The usages of the sense that was clicked, in the period that was clicked."""
    periods, corpus, number = result.analysis.periods, result.corpus, address.number("sense", 0)
    if (lines := result.usages.filter(sense=number)).is_empty():
        raise DiachronyError(f"There is no sense {number} any more. Press Show for those that there are.")
    title, chosen = f"“{lines['name'][0]}”", np.ones(len(corpus), bool)
    if group := address.get("group"):
        chosen &= corpus.groups(address.get("by")).get(group, False)
        title += f" in {group}"
    if address.get("at"):
        place = int(periods.of(moment(address.get("at"), "The date").astype("M8[D]")))
        chosen &= periods.of(corpus.days) == place
        title += f" in {period_labels(periods.frame)[place]}"
    lines = lines.filter(pl.col("id").is_in(corpus.documents["id"].filter(chosen).implode()))
    first, page, links = address.page_of(lines.height, _LINES_A_PAGE)
    return f"{title}: {plural(lines.height, 'usage')}. {page}", lines.slice(first, _LINES_A_PAGE), links


def senses(workspace: Workspace, address: Address) -> Page:
    result = _found(workspace, address)
    names, labelled = _names(result), _by_hand(result)

    def with_labels(lines: pl.DataFrame) -> pl.DataFrame:
        boxes = lines.drop("^label$").with_columns(_BOX)
        return boxes.join(labelled.select("box", "label"), on="box", how="left", maintain_order="left")

    title, lines, links = _chosen_lines(address, result) if address.get("sense") else ("", result.usages.clear(), [])
    blocks = [each for each in result.section.blocks if not (isinstance(each, Panel) and each.title == DOUBTFUL)]
    splits = address.listed("split")
    return Page.of(
        result,
        section=replace(result.section, details=lambda: blocks),
        links=links,
        onward=ways_on(address, address.get("q")),
        template="senses.html",
        values={
            "file": result.analysis.labels_file,
            "nameable": [Nameable(f"Sense {n}", str(n), name, words or line) for n, words, line, name in names.rows()],
            "splits": {str(n): address.changed(split=[*splits, n], sense=None, at=None) for n in names["sense"]},
            "chosen_title": title,
            "chosen_lines": with_labels(lines).rows(named=True),
            "doubtful": with_labels(result.doubtful).rows(named=True),
            "labelled": _cited(result.corpus.whole, labelled).rows(named=True),
        },
    )


def _changed(posted: Posted, present: dict[str, str]) -> dict[str, str]:
    """What was typed and is not saved already. Nothing is saved over what another tab has saved since."""
    typed = {box: " ".join(text.split()) for box, text in posted.typed.items()}
    for box, text in typed.items():
        require_unchanged(present.get(box), posted.seen[box], text)
    return {box: text for box, text in typed.items() if text != present.get(box, "")}


def name(workspace: Workspace, address: Address, posted: Posted) -> Address:
    result = _found(workspace, address)
    present = {str(number): own for number, own in _names(result).select("sense", "name").rows()}
    # A sense that is no longer listed was merged, and saving its name again would rename the one that took it in.
    changed = {
        box: text for box, text in _changed(posted, present).items() if box in present or text not in present.values()
    }
    if gone := changed.keys() - present.keys():
        raise DiachronyError(f"Sense {min(gone)} was merged since this page was drawn. Reload the page.")
    if changed:
        result.name({int(box): text for box, text in changed.items()})
    return address.changed(sense=None, at=None, page=None)


def label(workspace: Workspace, address: Address, posted: Posted) -> None:
    result = _found(workspace, address)
    changed = _changed(posted, dict(_by_hand(result).select("box", "label").rows()))
    rows = [(*box.split(":", 1), text) for box, text in changed.items()]
    lines = pl.DataFrame(rows, dict.fromkeys(("offset", "id", "label"), pl.String), orient="row")
    result.store_labels(lines)


SENSES = View(
    "Senses",
    senses,
    "senses",
    (
        Field("q", "Term", "a word or phrase", size=18),
        PERIOD,
        BY,
        Field("max_usages", "Usages", "3000", size=5),
        Field("split", "Split senses", size=4, is_focus=True),
    ),
    marks=("sense", "at", "group", "page"),
    needs=("q",),
    invitation="Type a word to find its senses, and when each appeared. The first run takes a minute or two, and you "
    "can use the other pages meanwhile.",
    actions={"name": name, "label": label},
)
