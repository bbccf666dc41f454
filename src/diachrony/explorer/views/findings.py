"""A study's headlines, as it wrote them to its folder, each with a link to the view that shows its evidence."""

from dataclasses import dataclass, replace
from typing import Any

from diachrony.api.calls import Call
from diachrony.api.selecting import study_record
from diachrony.explorer import forms
from diachrony.explorer.address import Address
from diachrony.explorer.links import Links
from diachrony.explorer.pages import Page, View
from diachrony.explorer.start.reading import address_of_reading
from diachrony.explorer.start.running import is_finished
from diachrony.explorer.workspace import Workspace
from diachrony.report.blocks import Section
from diachrony.report.draft import Origin
from diachrony.sources.outputs import RUN, read_run

_VIEWS: dict[str, tuple[str, dict[str, str]]] = {
    "info": ("overview", {}),
    "divergence": ("change", {}),
    "style": ("style", {"go": "1"}),
    "entropy": ("variety", {}),
    "scan": ("words", {"show": "scan"}),
    "senses": ("senses", {}),
    "term": ("term", {}),
    "topics": ("topics", {"go": "1"}),
    "vectors": ("words", {"go": "1"}),
}
_OF_THE_STUDY = ("where", "start", "end", "exclude")


@dataclass(frozen=True)
class Entry:
    """A section of the study. One that is missing has no `address`."""

    section: Section
    verb: str = ""
    origin: Origin | None = None
    address: Address | None = None

    def links(self, own: Links) -> Links:
        """Advice in its sentences names the boxes of its view."""
        if self.address is None:
            return own
        return replace(own, address=self.address, boxes=forms.fields_of(self.verb), is_elsewhere=True)


def _address(run: dict[str, Any], address: Address) -> Address:
    """The view with the options that the section was run with."""
    (view, parameters), given = _VIEWS[run["verb"]], run["arguments"]
    options = {name: each for name, each in Call(run["verb"], given).options.items() if name not in _OF_THE_STUDY}
    if run["verb"] == "divergence":
        options["unit"] = given["unit"]
    return address.afresh(view, study=address.get("study"), q=given.get("query"), **parameters, **options)


def _entry(workspace: Workspace, address: Address, study: dict[str, Any], name: str) -> Entry:
    title, run = study.get("titles", {}).get(name, name), read_run(workspace.folder / name / RUN)
    if run is None or name not in study["settings"]:
        return Entry(Section(title, [], notes=[study["problems"].get(name, "This section is not finished.")]))
    origin = Origin(title, run.get("documents", ""), run.get("methods", ""), run["command"])
    return Entry(Section(title, run.get("findings", [])), run["verb"], origin, _address(run, address))


def findings(workspace: Workspace, address: Address) -> Page:
    study, remedies = study_record(workspace.folder), workspace.remedies.options()
    selection = workspace.remedied(remedies).selection
    excluded = workspace.file_of(selection["exclude"]) if "exclude" in selection else None
    again = address.afresh("read", source=workspace.corpus.path, **remedies | selection | {"exclude": excluded})
    if study is None:
        section = Section("Findings", [], notes=["No study has been run here. Every view works without one."])
        return Page(section, onward=[("Run a whole study of this corpus", again)])
    entries = [_entry(workspace, address, study, name) for name in study.get("sections", study["settings"])]
    notes, onward = [], [("The whole report", address.afresh("report", study=address.get("study")))]
    reading = address_of_reading(workspace, address)
    if not is_finished(study) and reading.get("out"):
        onward.append(("Go on with the study", reading.with_view("run")))
    if workspace.remedies.read():
        notes.append("The study ran without the remedies above. Each section's own page has them.")
        onward.append(("Run a new study with the remedies", again))
    return Page(
        Section(workspace.title, [], notes=notes),
        onward=onward,
        cited=[(each.section, each.origin) for each in entries if each.origin],
        template="findings.html",
        values={"entries": entries},
    )


FINDINGS = View("Findings", findings)
