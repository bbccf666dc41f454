"""The pins with their notes, in the order in which the draft has them."""

from diachrony.explorer.address import Address
from diachrony.explorer.pages import Page, Posted, View
from diachrony.explorer.workspace import Workspace
from diachrony.report.blocks import Section


def collection(workspace: Workspace, address: Address) -> Page:
    pins = workspace.collection.read()
    values = {
        "pins": [(name, pin) for name, pin in pins.items() if not pin.is_removed],
        "removed": [(name, pin) for name, pin in pins.items() if pin.is_removed],
        "folder": workspace.folder,
        "figure": workspace.collection.figure,
    }
    return Page(Section("The collection", []), template="collection.html", values=values)


def edit(workspace: Workspace, address: Address, posted: Posted) -> Address | None:
    """Every button saves the notes first."""
    pins = workspace.collection
    pins.write_notes(posted.typed, posted.seen)
    if posted.action == "move":
        pins.put_before(*posted.subject.split())
    elif posted.action in ("remove", "restore"):
        pins.set_removed(posted.subject, posted.action == "remove")
    elif posted.action == "export":
        return address.changed(draft=posted.subject)
    return None


COLLECTION = View(
    "Collection", collection, actions=dict.fromkeys(("save", "move", "remove", "restore", "export"), edit)
)
