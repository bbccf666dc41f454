"""Small files to read, and ways to read them."""

import os
from pathlib import Path

import pytest

from diachrony.sources.reading import ReadOptions, read_sources
from diachrony.sources.records import Document, Problem


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file under the test's folder."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def read():
    """Read sources, and return the documents and the problems."""

    def read(*sources, **options):
        items = list(read_sources(sources, ReadOptions(**options)))
        return [[item for item in items if isinstance(item, kind)] for kind in (Document, Problem)]

    return read


@pytest.fixture
def read_one(write, read):
    """Write a file that must give exactly one document."""

    def read_one(name, content, **options):
        documents, problems = read(write(name, content), **options)
        assert len(documents) == 1, problems
        return documents[0]

    return read_one


@pytest.fixture
def refusal(write, read):
    """Write a file that must give no document, and return the reason."""

    def refusal(name, content, **options):
        documents, problems = read(write(name, content), **options)
        assert documents == []
        assert [problem.skipped for problem in problems] == [True]
        return problems[0].reason

    return refusal


@pytest.fixture(scope="session")
def make_pdf():
    """A PDF from pages, each a list of (x, y, text) in points from the bottom left."""

    def make_pdf(pages):
        font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
        objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
        for page in pages:
            stream = "\n".join(f"BT /F 10 Tf {x} {y} Td <{text.encode().hex()}> Tj ET" for x, y, text in page)
            content = f"/Resources{font}/Contents {len(objects) + 2} 0 R"
            objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{content}>>")
            objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        objects.append("<</CreationDate(D:20040315)>>")
        body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
        for number, content in enumerate(objects, 1):
            index += f"{len(body):010} 00000 n \n"
            body += f"{number} 0 obj\n{content}\nendobj\n"
        trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info {len(objects)} 0 R>>"
        return f"{body}{index}{trailer}\nstartxref\n{len(body)}\n%%EOF".encode()

    return make_pdf


@pytest.fixture(scope="session")
def data():
    """The folder of real samples."""
    if not os.environ.get("DIACHRONY_DATA"):
        pytest.skip("DIACHRONY_DATA is not set")
    return Path(os.environ["DIACHRONY_DATA"])
