"""From files to a draft, in the browser alone."""

import asyncio
import io
import shlex
import zipfile
from concurrent.futures import ThreadPoolExecutor

import mammoth
import numpy as np
import polars as pl
import pytest
from browsing import HOSTILE, at, download, drawn, exploring, finding, follow, go, occurs, pin, press, show
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from texts import papers

import diachrony as dy
from diachrony.cli import main
from diachrony.explorer.start import uploads
from diachrony.report.draft import Text
from diachrony.report.draft_files import as_markdown


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def address(start, home):
    with exploring(start, "--home", home) as address:
        yield address


def scanned(text, year, random):
    """Two pages. From 1780 on, the scanner misreads."""
    if year >= 1780:
        text = "".join(
            random.choice(list("qxz1^")) if each.isalpha() and random.random() < 0.02 else each for each in text
        )
    return f"{text}\f\nOn the last page the barometer stood high. It fell at night."


def run_study(page, **boxes):
    page.select_option("#box-only", "corpus,words,entropy")
    for name, value in boxes.items():
        page.fill(f"#box-{name}", value)
    page.get_by_role("button", name="Run the study").dblclick()
    page.wait_for_url("**/findings?*")
    drawn(page)


def test_from_a_folder_of_scans_to_a_draft(page, address, tmp_path):
    frame, random, folder = papers(), np.random.default_rng(0), tmp_path / "scans"
    folder.mkdir()
    for name, year, text in frame.select("id", "year", "text").rows():
        (folder / f"{name.replace('-', '_paper_')}.txt").write_text(scanned(text, year, random))
    (folder / "a letter.txt").write_text("Sir,\f\nI saw a\nmeteor last night. It was *bright*.")
    page.goto(address)
    follow(page, "Choose a folder")
    show(page, folder=str(tmp_path))
    follow(page, "scans/")
    follow(page, "Use this folder")
    expect(page.locator("main")).to_contain_text("txt: 181 files")
    expect(page.locator(".unused")).to_contain_text("It has no date")
    follow(page, "Type dates, authors and titles")
    follow(page, "Last")
    for column, value in {"Date": "3 May 1761", "Author": "Ann Lee", "Title": HOSTILE, "Journal": "Letters"}.items():
        page.get_by_label(f"{column} of a letter.txt").fill(value)
    press(page, "Save and go back")
    run_study(page, title="Of the air")
    assert "181 documents in English, dated 1750–1809" in finding(page)
    pin(page, page.locator(".entry", has_text="Variety").get_by_role("button", name="Pin").first)

    follow(page, "The corpus")
    expect(page.locator(".audit")).to_contain_text("The quality of the text breaks at 1780")
    press(page, "Keep the texts before 1780")
    follow(page, "Search")
    show(page, q="barometer", show="concordance")
    assert finding(page) == "“barometer” occurs 90 times in 90 documents."
    show(page, q="phlogiston", show="frequency")
    figure = page.locator("#figure-frequency").get_by_role("button", name="Pin")
    pin(page, figure, "# 1. It is *steady*.")
    expect(figure).to_have_attribute("aria-pressed", "true")
    show(page, q="meteor", show="concordance")
    pin(page, page.locator(".concordance").get_by_role("button", name="Pin"), "A witness")
    follow(page, "meteor", ".concordance")
    assert page.locator(".document .page").last.get_attribute("data-page") == "2"
    page.evaluate("find('bright')")
    pin(page, page.get_by_role("button", name="Pin this passage"))
    press(page, "Undo: Only texts before 1780")

    follow(page, "Collection")
    page.get_by_label("Your note").first.fill("Typed just before the export")
    with download(page, "Export for Word", "button").open("rb") as file:
        word = mammoth.convert_to_html(file).value
    with zipfile.ZipFile(download(page, "Export as Markdown", "button")) as archive:
        markdown = MarkdownIt().render(archive.read("draft.md").decode())
        assert archive.read("figures/figure-1.png").startswith(b"\x89PNG")
    title = HOSTILE.replace("<", "&lt;").replace(">", "&gt;")
    for draft in (word, markdown):
        assert draft.count("<img") == 1 and draft.count("A witness") == 1
        for part in (
            "Of the air",
            "Typed just before the export",
            "<p># 1. It is *steady*.</p>",
            "I saw a <strong>meteor</strong> last night.",
            "It was *<strong>bright</strong>*.",
            f"Ann Lee, “{title}”, Letters, 1761-05-03, id a letter, p. 2.",
            "Only texts before 1780",
            "Frequencies are matches per million tokens",
        ):
            assert part in draft
    command = next(line for line in markdown.splitlines() if "diachrony frequency" in line).split("<code>")[1]
    main([*shlex.split(command.replace("&lt;", "<"))[1:], "--out", str(tmp_path / "again")])
    assert pl.read_csv(tmp_path / "again" / "timeline.csv")["count"].sum() == 2 * 90
    follow(page, "Diachrony")
    follow(page, "Of the air")
    page.get_by_role("link", name="The whole report").click()
    expect(page.locator(".chart[data-drawn]").first).to_be_visible()


def test_a_dropped_table_has_its_columns_and_language_settled(page, address, home, tmp_path):
    text = "Die Luft ist ein flüssiger Körper, welcher die ganze Erde umgibt und den wir mit jedem Atemzug einziehen."
    rows = {"Jahrgang": [1790 + number for number in range(12)], "Wortlaut": [f"{text} {n}" for n in range(12)]}
    pl.DataFrame(rows).write_csv(tmp_path / "luft.csv", separator=";")
    page.goto(address)
    with page.expect_navigation():
        page.get_by_label("Choose files").set_input_files(tmp_path / "luft.csv")
    expect(page.locator("main")).to_contain_text("Name the right one with Text column")
    show(page, text_column="Wortlaut", date_column="Jahrgang")
    page.fill("#box-title", "Luft")
    follow(page, "Read them as German")
    run_study(page)
    assert page.inner_text("h2") == "Luft" and "12 documents in German, dated 1790–1801" in finding(page)
    assert [path.name for path in home.glob("dropped/*/*/*")] == ["luft.csv"]


@pytest.mark.parametrize("name", ["texts/../../b.txt", "/etc/b.txt", "b.txt", "texts/a.txt", "texts/large.txt"])
def test_a_drop_that_leaves_its_folder_repeats_a_name_or_is_too_large_is_refused_whole(name, tmp_path, monkeypatch):
    async def content(size):
        yield b"a" * size

    monkeypatch.setattr(uploads, "MOST_BYTES", 10)
    drops = uploads.Uploads(tmp_path)
    # The browser's driver has an event loop in this thread.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, drops.receive("one", "texts/a.txt", content(4))).result()
        with pytest.raises(dy.DiachronyError):
            thread.submit(asyncio.run, drops.receive("one", name, content(7 if "large" in name else 1))).result()
    assert [path.name for path in tmp_path.rglob("*")] == ["dropped"]


def test_remedies_notes_and_what_was_typed_outlast_a_second_tab_and_a_restart(page, start, tmp_path):
    frame = papers(0, 2)
    copies = frame.head(3).with_columns(id="copy-" + pl.col("id"))
    dy.study(pl.concat([frame, copies]), out=tmp_path, only="corpus")
    with exploring(start, tmp_path) as address:
        go(page, address, "overview")
        press(page, "Leave out 3 duplicates")
        go(page, address, "search?q=phlogiston&show=concordance")
        assert finding(page) == occurs(frame, "phlogiston")
        main([*shlex.split(page.locator("#reproduce pre").first.inner_text())[1:], "--out", str(tmp_path / "lines")])
        assert pl.read_csv(tmp_path / "lines" / "lines.csv").height == 2 * 60
        pin(page, page.locator(".findings").get_by_role("button", name="Pin"), "first")
        other = page.context.new_page()
        for each in (page, other):
            go(each, address, "collection")
        for each, note in ((other, "from one tab"), (page, "from another")):
            each.get_by_label("Your note").first.fill(note)
            press(each, "Save notes")
        expect(page.get_by_label("Your note").first).to_have_value("from one tab\n\nfrom another")
        page.get_by_label("Your note").first.fill("not saved")
    page.get_by_role("button", name="Save notes").click()
    expect(page.get_by_role("alert")).to_contain_text("The explorer has stopped")
    assert "ERR_CONNECTION_REFUSED" in page.faults.pop()
    with exploring(start, tmp_path, port=address.split(":")[2].split("/")[0]) as address:
        go(page, address, "collection")
        expect(page.get_by_label("Your note").first).to_have_value("not saved")
        press(page, "Remove")
        page.get_by_text("Removed (1)").click()
        press(page, "Put back")
        expect(page.get_by_label("Your note").first).to_have_value("not saved")
        go(page, address, "search?q=phlogiston&show=concordance")
        assert finding(page) == occurs(frame, "phlogiston")
        press(page, "Undo: Without 3 duplicates")
        assert finding(page) == occurs(pl.concat([frame, copies]), "phlogiston")


def test_a_spelling_is_corrected_and_the_correction_taken_back(page, address, make):
    corpus = make(["We shew that the air is fixed, and we show that it is the same air."] * 30)
    go(page, address, f"spellings?study={corpus.path}")
    page.get_by_label("Another printed word").fill("fixed")
    page.get_by_label("Its standard form").fill("bound")
    press(page, "Save corrections")
    go(page, address, f"search?study={corpus.path}&q=standard:bound&show=concordance")
    assert "occurs 30 times" in finding(page)
    follow(page, "Spellings")
    show(page, find="fix")
    page.get_by_label("Correct fixed").fill("")
    press(page, "Save corrections")
    go(page, address, f"search?study={corpus.path}&q=standard:bound&show=concordance")
    assert "occurs 0 times" in finding(page)


def test_a_job_with_the_default_encoder_is_cancelled_and_goes_on_from_there(page, address, make):
    frame = papers(0, 8)
    texts = [f"The moon was seen {number} times. The moon rose at {number}." for number in range(frame.height)]
    corpus = make(texts, year=frame["year"])
    page.goto(at(address, f"term?study={corpus.path}&q=moon&heads=no&shuffles=99&affinity_cap=0&period=20"))
    expect(page.locator("#task")).to_contain_text("Encoding 960 usages, in batches: 1 of 4")
    page.get_by_role("button", name="Cancel").first.click()
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    kept = {path: path.stat().st_mtime_ns for path in corpus.path.glob("layers/usages/*/[0-9a-f]*/usages.parquet")}
    press(page, "Run again")
    assert 1 <= len(kept) < 4 and all(path.stat().st_mtime_ns == time for path, time in kept.items())
    stored = pl.read_parquet(list(corpus.path.glob("layers/usages/*/[0-9a-f]*/usages.parquet")))
    assert stored.height == stored["key"].n_unique() == pl.read_csv(download(page, "usages.csv")).height == 960
    expect(page.locator("#reproduce")).to_contain_text("bert-base-uncased")


@given(st.text(st.sampled_from("ab1 .)#*_-+=:<>&;[]()!`~\\|$"), min_size=1).filter(str.strip))
def test_a_note_stays_text_in_markdown(note):
    with zipfile.ZipFile(io.BytesIO(as_markdown([Text("Normal", (note,))]))) as archive:
        opening, line, _ = MarkdownIt().enable("strikethrough").parse(archive.read("draft.md").decode())
    assert opening.type == "paragraph_open" and {each.type for each in line.children} == {"text"}
    assert "".join(each.content for each in line.children) == " ".join(note.split())
