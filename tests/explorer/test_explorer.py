"""The explorer in Chromium, as a user walks through it."""

import re
import signal
import urllib.error
import urllib.request

import polars as pl
import pytest
from playwright.sync_api import expect
from texts import ENCODER, papers

import diachrony as dy

HOSTILE = "<img src=x onerror=alert(1)></script>"
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return dy.ingest(
        papers(0, 4).with_columns(text=pl.col("text") + " " + HOSTILE, title=pl.lit(HOSTILE)),
        out=tmp_path_factory.mktemp("explored"),
    )


@pytest.fixture(scope="module")
def address(corpus, start):
    process = start("explore", corpus.path, "--port", 0, "--no-browser", "--model", ENCODER)
    yield re.search(r"http\S+", process.stdout.readline())[0]
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=20)[1]


def visit(page, address, view, **fields):
    page.goto(address)
    page.get_by_role("link", name=view, exact=True).click()
    for label, value in fields.items():
        field = page.locator(f".controls [name={label}]")
        field.select_option(value) if label in ("show", "by", "sort", "unit") else field.fill(value)
    page.get_by_role("button", name="Show").press("Enter")
    page.wait_for_url(lambda url: "from=" in url)
    drawn(page)


def drawn(page):
    expect(page.locator("#reproduce")).to_be_visible()
    expect(page.locator(".chart:not([data-drawn])")).to_have_count(0)


def click(page, figure, mark):
    with page.expect_navigation():
        page.locator(f"#figure-{figure} [aria-label*='{mark}']").last.click(force=True)
    drawn(page)


def test_from_the_curve_to_the_document(page, address):
    page.goto(address)
    expect(page.get_by_text("240 documents in English")).to_be_visible()
    visit(page, address, "Change")
    with page.expect_navigation():
        page.locator("#figure-divergence .mark-symbol path[aria-label*='When: 1780']").first.click()
    drawn(page)
    click(page, "date", "Feature: oxygen")
    expect(page.locator("#figure-feature svg")).to_be_visible()
    page.locator(".concordance a").first.click()
    expect(page.locator("#match")).to_have_text("oxygen")
    assert HOSTILE in page.inner_text(".document") and page.inner_text("h2") == HOSTILE


def test_search_sorts_filters_and_pages(page, address):
    visit(page, address, "Search", q="oxygen; phlogiston")
    click(page, "frequency", "Series: oxygen; When: 1805")
    assert {date[:3] for date in page.locator(".concordance .when").all_inner_texts()} == {"180"}
    visit(page, address, "Search", q="current", show="concordance", sort="right", near="boat", where="journal=A")
    first = page.locator(".concordance tr").all_inner_texts()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    assert len(first) == 40 and all("boat" in line for line in first)
    visit(page, address, "Search", q="current", show="collocates")
    expect(page.locator("table")).to_contain_text("electric")


def test_a_view_exports_and_shows_how_to_reproduce_it(page, address):
    visit(page, address, "Search", q="oxygen", period="20")
    for name, start in {"timeline.csv": b"start,end,query", "SVG": b"<svg", "PDF": b"%PDF", "PNG": b"\x89PNG"}.items():
        with page.expect_download() as download:
            page.get_by_role("link", name=name, exact=True).first.click()
        assert download.value.path().read_bytes().startswith(start)
    command, python = page.locator("#reproduce pre").all_inner_texts()
    assert (
        command.startswith("diachrony frequency")
        and command.endswith("oxygen --period 20")
        and "dy.frequency(" in python
    )


def test_a_terms_clusters_are_named_and_merged(page, address, corpus):
    visit(page, address, "Term", q="current", clusters="4", period="10")
    click(page, "prt", "When: 1790")
    expect(page.locator("#chosen")).to_contain_text("Behind the shift into 1790–1799")
    page.get_by_text("Give names").click()
    for number in (1, 2):
        page.fill(f"[name=cluster-{number}]", HOSTILE)
    page.get_by_role("button", name="Save names").click()
    expect(page.locator(".names input")).to_have_count(3)
    assert dy.term(corpus, "current", clusters=4, period=10, model=ENCODER).clusters["name"][0] == HOSTILE
    drawn(page)
    page.get_by_text("A map of the usages").click()
    page.locator("#figure-map .mark-symbol path").first.click(force=True)
    expect(page.locator("#match")).to_have_text("current")


def test_topics_are_named_and_become_a_field(page, address):
    visit(page, address, "Topics", topics="4", iterations="60")
    click(page, "hierarchy", "Topic: 2:")
    expect(page.locator("#chosen table")).to_contain_text(HOSTILE)
    page.get_by_text("Give names").click()
    page.fill("[name=topic-1]", "Leading")
    page.fill("[name=topic_group-1]", "Larger")
    page.get_by_role("button", name="Save names").click()
    expect(page.locator("#figure-shares svg")).to_contain_text("Larger")
    visit(page, address, "Overview", by="topic_group")
    expect(page.locator("#figure-sizes svg")).to_contain_text("Larger")


def test_the_map_has_a_slider_and_leads_to_neighbours(page, address):
    visit(page, address, "Words", period="20")
    expect(page.locator("#figure-map svg")).to_contain_text("1800–1819")
    page.locator("#figure-map input[type=range]").press("ArrowLeft")
    expect(page.locator("#figure-map svg")).to_contain_text("1780–1799")
    click(page, "map", "Word: ")
    expect(page.locator("#chosen")).to_contain_text("Neighbours of")
    visit(page, address, "Words", word="moon star", period="20")
    expect(page.locator("#figure-pairs svg")).to_be_visible()
    visit(page, address, "Words", show="scan")
    word = page.locator("table a").first.inner_text()
    page.locator("table a").first.click()
    expect(page.locator("#chosen")).to_contain_text(f"Neighbours of “{word}”")


def test_a_long_job_blocks_nothing_and_can_be_cancelled(page, address):
    page.goto(address.replace("/?", "/topics?topics=5&iterations=900000&"))
    expect(page.locator("#task")).to_contain_text("Sampling topics")
    visit(page, address, "Search", q="moon")
    page.locator("main").get_by_role("link", name="Topics").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    page.goto(address)
    expect(page.get_by_text("Running in the background")).to_have_count(0)


def test_errors_say_what_to_do_and_an_old_bookmark_is_renewed(page, address):
    page.goto(address.replace("/?", "/term?q=curent&"))
    expect(page.get_by_role("alert")).to_contain_text("Near spellings: current")
    page.goto(address.split("?")[0] + "search?q=moon&token=from-last-week")
    expect(page.get_by_text("“moon” occurs")).to_be_visible()
    assert len(page.faults) == 1 and "403" in page.faults.pop()


def status(url, data=None, **headers):
    try:
        return urllib.request.urlopen(urllib.request.Request(url, data, headers)).status
    except urllib.error.HTTPError as error:
        assert b"documents" not in error.read()
        return error.code


def test_only_the_token_from_the_explorers_own_pages_gets_in(address):
    assert status(address) == 200
    assert [
        status(url) for url in (address.split("?")[0], address + "x", address.split("?")[0] + "static/../overview")
    ] == [403, 403, 403]
    assert status(address, Host="rebound.example") == status(address, Origin="http://127.0.0.1:1") == 403
    assert status(address.replace("/?", "/topics?"), b"action=name", Origin="https://elsewhere.example") == 403


def test_it_listens_on_loopback_only(address):
    import psutil

    port = int(re.search(r":(\d+)/", address)[1])
    assert {
        each.laddr.ip for each in psutil.net_connections() if each.laddr.port == port and each.status == "LISTEN"
    } == {"127.0.0.1"}
