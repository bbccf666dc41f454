"""The zip archives that EPUB, DOCX and ODT files are."""

import io
import zipfile

from diachrony.errors import DiachronyError
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.markup import Element, decode_markup, parse_xml
from diachrony.sources.limits import check_expansion, check_size

_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"


class Package:
    def __init__(self, file: SourceFile) -> None:
        self.content = file.read()
        if not zipfile.is_zipfile(io.BytesIO(self.content)):
            raise DiachronyError(f"It is no {file.suffix[1:].upper()} file, or it has a password. Save it again.")
        self._archive = zipfile.ZipFile(io.BytesIO(self.content))
        if any(part.flag_bits & 1 for part in self._archive.infolist()):
            raise DiachronyError("It has a password. Save a copy without one.")
        sizes = [part.file_size for part in self._archive.infolist()]
        check_expansion(sum(sizes), len(self.content))
        check_size(max(sizes, default=0))

    def __contains__(self, name: str) -> bool:
        return name in self._archive.NameToInfo

    def markup(self, name: str) -> str:
        if name not in self:
            raise DiachronyError(f"It lacks its part {name}. Save or download it again.")
        return decode_markup(self._archive.read(name), None)

    def xml(self, name: str) -> Element:
        return parse_xml(self.markup(name))[0]


def dublin_core(root: Element, name: str) -> list[Element]:
    return [each for each in root.iter(_DUBLIN_CORE + name) if (each.text or "").strip()]


def title_in(package: Package, part: str) -> str:
    """A word processor's author and date are those of whoever typed the text, so the title alone is taken."""
    return "".join(each.text for each in dublin_core(package.xml(part), "title")[:1]) if part in package else ""
