"""The corpus and its audit, with a button for each remedy."""

from dataclasses import replace

from diachrony.analyses.audit.audit import Remedy
from diachrony.errors import DiachronyError
from diachrony.explorer.address import Address
from diachrony.explorer.forms import BY, PERIOD
from diachrony.explorer.kept import remedy_key
from diachrony.explorer.pages import Page, Posted, View
from diachrony.explorer.start.reading import address_of_reading
from diachrony.explorer.workspace import Workspace
from diachrony.report.blocks import Table
from diachrony.report.sections.corpus import AUDIT


def overview(workspace: Workspace, address: Address) -> Page:
    result = workspace.call(address, "info")
    blocks = [each for each in result.section.blocks if not (isinstance(each, Table) and each.title == AUDIT)]
    found = [(each, {remedy_key(remedy): remedy for remedy in each.remedies}) for each in result.analysis.found]
    return Page.of(
        result,
        section=replace(result.section, details=lambda: blocks),
        onward=[
            ("When did the language change?", address.elsewhere("change")),
            ("Look up a word", address.elsewhere("search")),
            ("Read the files again, with other dates or options", address_of_reading(workspace, address)),
        ],
        template="overview.html",
        values={"title": AUDIT, "found": found, "in_force": workspace.remedies.read()},
    )


def _offered(workspace: Workspace, address: Address, name: str) -> Remedy:
    findings = workspace.call(address, "info").analysis.found
    for remedy in (remedy for finding in findings for remedy in finding.remedies):
        if remedy_key(remedy) == name:
            return remedy
    raise DiachronyError("The audit has changed since this page was drawn. Reload the page.")


def apply(workspace: Workspace, address: Address, posted: Posted) -> Address | None:
    if posted.subject in workspace.remedies.read():
        return None
    remedy = _offered(workspace, address, posted.subject)
    if remedy.option == "language":
        return address_of_reading(workspace, address).changed(language=remedy.value)
    # One that would leave no document is refused here.
    workspace.remedied(workspace.remedies.options(remedy))
    workspace.remedies.add(remedy)
    return address.changed(period=None) if remedy.option == "period" else None


OVERVIEW = View("Overview", overview, "info", (PERIOD, BY), actions={"remedy": apply})
