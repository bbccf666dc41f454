"""Files that are read as a part of another, or that repeat another."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from diachrony.sources.files import SourceFile
from diachrony.sources.formats.readers import IMAGES
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Problem
lazy from diachrony.sources.formats.bibliographies import jstor
lazy from diachrony.sources.formats.layouts.mets_structure import Structure
lazy from diachrony.sources.formats.layouts.page_files import holds_page
lazy from diachrony.sources.formats.speeches import parlamint

# The richest first.
_FORMS_OF_SITTING = [".vert", ".conllu", ".xml", ".parlamint"]
_TEXTS, _ORIGINALS = (".txt", ".xml", ".hocr"), (".docx", ".odt", ".epub", *IMAGES)


class Companions:
    """`parts` are the files that another brings along, and `repeats` the accounts of those that are passed over."""

    def __init__(self, files: Sequence[SourceFile], options: ReadOptions) -> None:
        self.parts: dict[str, SourceFile] = {}
        self.repeats: dict[str, Problem] = {}
        self._of_mets([file for file in files if file.suffix == ".mets"], options)
        self._of_sittings([file for file in files if file.name.startswith("ParlaMint-")])
        self._of_transcripts(files)
        self._add([jstor.description_of(file) for file in files if file.suffix == ".jstor"])

    def _add(self, parts: Sequence[SourceFile | None]) -> None:
        self.parts |= {part.source: part for part in parts if part}

    def _repeat(self, file: SourceFile, better: SourceFile) -> None:
        reason = f"It was passed over, since {better.name} has the same text."
        self.repeats[file.source] = Problem(file.source, None, reason, skipped=False)

    def _of_mets(self, files: list[SourceFile], options: ReadOptions) -> None:
        """Of two for the same pages, the one with more articles, or else more pages, is read."""
        found = []
        for file in files:
            with suppress(Exception):  # A broken file is reported when its turn comes.
                structure = Structure(file, options)
                if pages := [page.source for page, _ in structure.page_files.values() if page]:
                    named = filter(None, map(structure.beside, structure.locations.values()))
                    self._add([each for each in named if each.suffix in (".pdf", *IMAGES) or holds_page(each)])
                    found.append((len(structure.articles), len(pages), file, pages))
        owners: dict[str, SourceFile] = {}
        for *_, file, pages in sorted(found, key=lambda each: each[:2], reverse=True):
            if all(page in owners for page in pages):
                self._repeat(file, owners[pages[0]])
            for page in pages:
                owners.setdefault(page, file)

    def _of_transcripts(self, files: Sequence[SourceFile]) -> None:
        """A book or an image that has been saved as text, under the same name."""
        texts = {file.source.removesuffix(file.name) + file.stem: file for file in files if file.suffix in _TEXTS}
        for file in files:
            if file.suffix in _ORIGINALS and (text := texts.get(file.source.removesuffix(file.name) + file.stem)):
                self._repeat(file, text)

    def _of_sittings(self, files: list[SourceFile]) -> None:
        sittings = defaultdict(list)
        for file in files:
            sittings[parlamint.sitting_of(file)].append(file)
        sittings.pop(None, None)
        for own in sittings.values():
            texts = [file for file in own if file.suffix in _FORMS_OF_SITTING]
            texts.sort(key=lambda file: (_FORMS_OF_SITTING.index(file.suffix), len(file.name)))
            for other in texts[1:]:
                self._repeat(other, texts[0])
            if texts:
                self._add([parlamint.table_of(texts[0]), *(file for file in own if file.suffix == ".tsv")])
