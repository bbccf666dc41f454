"""A draft as a Word document, or as Markdown in a zip archive with its figures."""

import io
import re
import textwrap
import zipfile
from collections.abc import Iterable

lazy import docx
lazy from docx.enum.style import WD_STYLE_TYPE
lazy from docx.shared import Cm, Pt, RGBColor

from diachrony import charts
from diachrony.report.draft import Picture, Text

_WIDEST, _TALLEST = 15, 19
_PREFIXES = {"Title": "# ", "Heading 1": "## ", "Quote": "> "}
# What Markdown would take for markup anywhere, and at the start of a paragraph.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$^@#]")
_OPENING = re.compile(r"^(\d*)([-+=:]|(?<=\d)[.)])")


def as_word(parts: Iterable[Text | Picture]) -> bytes:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    code = document.styles.add_style("Code", WD_STYLE_TYPE.PARAGRAPH).font
    code.name, code.size = "Courier New", Pt(9)
    caption, quotation = document.styles["Caption"], document.styles["Quote"]
    caption.font.bold, caption.font.color.rgb = False, RGBColor(0x44, 0x44, 0x44)
    quotation.font.italic, quotation.paragraph_format.left_indent = False, Cm(1)
    quotation.paragraph_format.keep_with_next = True
    for part in parts:
        if isinstance(part, Picture):
            picture = document.add_picture(io.BytesIO(part.png))
            scale = min(Cm(_WIDEST) / picture.width, Cm(_TALLEST) / picture.height)
            picture.width, picture.height = round(picture.width * scale), round(picture.height * scale)
            document.paragraphs[-1].paragraph_format.keep_with_next = True
            continue
        paragraph = document.add_paragraph(style=part.style)
        for place, text in enumerate(part.runs):
            paragraph.add_run(charts.style.drawable(text), "Strong" if place % 2 else None)
    document.save(content := io.BytesIO())
    return content.getvalue()


def as_markdown(parts: Iterable[Text | Picture]) -> bytes:
    content, paragraphs = io.BytesIO(), []
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for part in parts:
            if isinstance(part, Picture):
                archive.writestr(f"figures/{part.name}.png", part.png)
                archive.writestr(f"figures/{part.name}.svg", part.svg)
                paragraphs.append(f"![{_escaped(part.description)}](figures/{part.name}.png)")
            else:
                paragraphs.append(_paragraph(part))
        archive.writestr("draft.md", "\n\n".join(paragraphs) + "\n")
    return content.getvalue()


def _paragraph(text: Text) -> str:
    if text.style == "Code":
        return textwrap.indent(text.runs[0], "    ")
    runs = [f"**{_escaped(run)}**" if place % 2 else _escaped(run) for place, run in enumerate(text.runs)]
    return _PREFIXES.get(text.style, "") + _OPENING.sub(r"\1\\\2", "".join(runs).strip())


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))
