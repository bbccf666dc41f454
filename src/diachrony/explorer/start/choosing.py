"""The first page, and the folders of this machine."""

from pathlib import Path

from diachrony.api.selecting import study_record
from diachrony.errors import DiachronyError
from diachrony.explorer.address import Address
from diachrony.explorer.desk import Desk
from diachrony.explorer.forms import Field
from diachrony.explorer.pages import Page, Posted, View
from diachrony.explorer.start import running, uploads
from diachrony.report.blocks import Section
from diachrony.sources.outputs import holds_corpus

_ENTRIES_A_PAGE = 200


def _opening(folder: Path, address: Address) -> Address | None:
    """The first page of the study or corpus in a folder, if it holds one."""
    if study_record(folder):
        return address.afresh("findings", study=folder)
    return address.afresh("overview", study=folder) if holds_corpus(folder) else None


def start(desk: Desk, address: Address) -> Page:
    made_here = {
        str(each): run.get("title", each.name) for each in sorted(desk.home.glob("*")) if (run := study_record(each))
    }
    recent = dict(reversed(desk.recent.read().items()))
    studies = [(title, folder, _opening(Path(folder), address)) for folder, title in (recent | made_here).items()]
    values = {
        "studies": [each for each in studies if each[2]],
        "home": desk.home,
        "most_bytes": uploads.MOST_BYTES,
        "most_files": uploads.MOST_FILES,
        "limit": uploads.LIMIT,
    }
    return Page(Section("Start", []), template="start.html", values=values)


def demo(desk: Desk, address: Address, posted: Posted) -> Address:
    folder = desk.home / "demo"
    study = study_record(folder)
    if study and running.is_finished(study):
        return address.afresh("findings", study=folder)
    return running.begin(desk, address.afresh("run", demo=True, out=folder))


def browse(desk: Desk, address: Address) -> Page:
    folder = Path(address.get("folder", "~")).expanduser().absolute()
    if not folder.is_dir():
        raise DiachronyError(f"There is no folder {folder}. Correct --folder, or empty it for your own.")
    entries = sorted(folder.glob("[!.]*"), key=lambda each: (not each.is_dir(), each.name.casefold()))
    first, place, links = address.page_of(len(entries), _ENTRIES_A_PAGE)
    shown = entries[first : first + _ENTRIES_A_PAGE]
    values = {
        "folder": folder,
        "opening": _opening(folder, address),
        "folders": [each for each in shown if each.is_dir()],
        "files": [each for each in shown if not each.is_dir()],
    }
    notes = [place] if links else []
    return Page(
        Section("Choose a folder or a file", [], notes=notes), links=links, template="browse.html", values=values
    )


START = View("Start", start, actions={"demo": demo})
BROWSE = View(
    "Choose a folder", browse, fields=(Field("folder", "Folder", "your home folder", size=60),), marks=("page",)
)
