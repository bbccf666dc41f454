"""OpenDocument text, with its tracked changes accepted, and without comments, headers and footers."""

from collections.abc import Iterator

from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.books.packages import Package, title_in
from diachrony.sources.formats.markup import Role, find, flatten, roles
from diachrony.sources.options import ReadOptions

_ROLES = roles(
    BLOCK="p h",
    SPACED="s tab",
    NOTE="note text-box",
    OMIT="table-of-content alphabetical-index bibliography object image title desc",
    HIDE="tracked-changes annotation note-citation forms",
    LINE="line-break",
)


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    package = Package(file)
    draft = Draft(flatten(find(package.xml("content.xml"), "body"), lambda _, name: _ROLES.get(name, Role.INLINE)))
    draft.describe(title=title_in(package, "meta.xml"))
    yield draft
