"""What outlasts a page: the open studies, the list of recent ones, and the jobs."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from diachrony.api.selecting import opened, selected
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.layout import read_manifest
from diachrony.errors import DiachronyError
from diachrony.explorer.address import Address
from diachrony.explorer.jobs import Jobs
from diachrony.explorer.kept import Entries
from diachrony.explorer.workspace import Workspace

_MOST_RECENT, _MOST_OPEN = 12, 4


@dataclass(frozen=True)
class Given:
    """The documents that the explorer was started on, and the folder that was named for them."""

    corpus: Corpus
    folder: Path | None


class Desk:
    """`home` is the folder for new studies and dropped files."""

    def __init__(self, given: Given | None, model: str | None, home: Path | None) -> None:
        self.model, self.jobs = model, Jobs()
        self.home = home or platformdirs.user_documents_path() / "Diachrony"
        self.recent = Entries(platformdirs.user_state_path("diachrony") / "recent.json")
        self._given, self._lock = given, threading.Lock()
        self._open: dict[str, Workspace] = {}

    def has_study(self, address: Address) -> bool:
        return bool(address.get("study") or self._given)

    def workspace(self, address: Address) -> Workspace:
        """The address's study, or the one that the explorer was started on. It is opened anew after an ingest."""
        study = address.get("study")
        with self._lock:
            workspace = self._open.pop(study, None)
            if workspace is None or read_manifest(workspace.corpus.path) != workspace.corpus.store.manifest:
                workspace = self._opened(study)
                self._note(workspace)
            self._open[study] = workspace
            for old in list(self._open)[:-_MOST_OPEN]:
                del self._open[old]
            return workspace

    def _opened(self, study: str) -> Workspace:
        if study or self._given is None:
            folder = Path(study).expanduser().resolve()
            return Workspace(opened(folder), folder, self.model)
        corpus = self._given.corpus
        if read_manifest(corpus.path) != corpus.store.manifest:
            corpus = selected(Corpus.open(corpus.path), corpus.selection)
        return Workspace(corpus, self._given.folder, self.model)

    def _note(self, workspace: Workspace) -> None:
        """A list that cannot be written must not keep a study from opening."""
        with suppress(OSError, DiachronyError), self.recent.editing() as entries:
            entries.pop(str(workspace.folder), None)
            entries[str(workspace.folder)] = workspace.title
            for old in list(entries)[:-_MOST_RECENT]:
                del entries[old]
