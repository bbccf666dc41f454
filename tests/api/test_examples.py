"""What the docs tell a newcomer to do."""

import re
import shlex
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from texts import ENCODER, papers

import diachrony as dy
from diachrony.cli import main

ROOT = Path(__file__).parents[2]


def test_the_notebook_runs():
    notebook = NotebookClient(nbformat.read(ROOT / "examples/tour.ipynb", 4), timeout=600).execute()
    assert all(cell.outputs for cell in notebook.cells if cell.cell_type == "code")


def test_the_tutorial_can_be_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("diachrony.corpus.words.languages._ENCODERS", {"en": ENCODER})
    monkeypatch.setattr("diachrony.studies.senses.space.default_adapter", lambda _: ENCODER)
    Path("papers").mkdir()
    frame = papers()
    frame.select("id", "year", "journal").write_csv("papers/metadata.csv")
    for name, text in frame.select("id", "text").rows():
        Path(f"papers/{name}.txt").write_text(text.replace("current", "fixed air"))
    tutorial = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    commands = re.findall(r"^diachrony (?!explore)(.*)", tutorial, re.MULTILINE)
    assert len(commands) > 5 and [main(shlex.split(command)) for command in commands] == [0] * len(commands)
    exec(re.search(r"```python\n(.*?)```", tutorial, re.DOTALL)[1], {})


def test_the_demo_reads_every_address(tmp_path):
    study = dy.demo(out=tmp_path, only="corpus")
    assert study.corpus.span.startswith("1790–") and len(study.corpus) > 230 and study.report.is_file()


def test_links_in_the_docs_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
