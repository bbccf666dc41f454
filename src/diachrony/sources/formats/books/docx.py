"""Word's DOCX, with its tracked changes accepted, and without comments, headers and footers."""

import io
from collections.abc import Iterator

import mammoth

from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import html_pages
from diachrony.sources.formats.books.packages import Package, title_in
from diachrony.sources.limits import too_deep
from diachrony.sources.options import ReadOptions

_LINKS_OF_NOTES = "//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"
_WITHOUT_CONTENTS = "p[style-name^='toc '] => !"


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    package = Package(file)
    try:
        markup = mammoth.convert_to_html(
            io.BytesIO(package.content),
            convert_image=lambda image: [],
            style_map=_WITHOUT_CONTENTS,
            include_embedded_style_map=False,
        ).value
    except RecursionError:
        raise too_deep() from None
    root = html_pages.parse(markup)
    for link in root.xpath(_LINKS_OF_NOTES):
        link.set("hidden", "")
    draft = Draft(html_pages.page_text(root))
    draft.describe(title=title_in(package, "docProps/core.xml"))
    yield draft
