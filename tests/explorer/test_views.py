"""From each view to its lines, with numbers and dates that are counted in the texts themselves."""

import shlex
import urllib.error
import urllib.request

import polars as pl
import pytest
from browsing import HOSTILE, at, click, download, drawn, exploring, finding, follow, go, occurs, press, show
from playwright.sync_api import expect
from texts import ENCODER, papers

import diachrony as dy
from diachrony.cli import main

FRAME = papers(0, 4).with_columns(
    text=pl.col("text") + pl.when(id="1760-0").then(pl.lit(" Aether, aether and aether.")).otherwise(pl.lit("")),
    title=pl.lit(HOSTILE),
)
TERM = "term?q=current&clusters=6&period=10&heads=no&shuffles=99"
TOPICS = "topics?iterations=60&shuffles=19"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return dy.ingest(FRAME.with_columns(text=pl.col("text") + " " + HOSTILE), out=tmp_path_factory.mktemp("explored"))


@pytest.fixture(scope="module")
def address(corpus, start):
    with exploring(start, corpus.path, "--model", ENCODER) as address:
        yield address


def dated(first, last):
    return FRAME.filter(pl.col("year").is_between(first, last))


def years(page):
    return {int(year) for year in page.locator(".concordance .when").all_inner_texts()}


def test_a_peak_and_then_a_word_give_the_lines_of_that_window(page, address):
    page.goto(address)
    expect(page.get_by_text("240 documents in English")).to_be_visible()
    follow(page, "Change")
    click(page, "divergence", "When: 1780", beside=7, above=-25)
    expect(page.locator("#chosen")).to_contain_text("What changes around 1780")
    for word, first, last in (("phlogiston", 1770, 1779), ("oxygen", 1780, 1789)):
        click(page, "date", f"Feature: {word}")
        expect(page.locator("#chosen")).to_contain_text(occurs(dated(first, last), word))
        assert years(page) <= set(range(first, last + 1))
    follow(page, "oxygen", ".concordance")
    expect(page.locator("#match")).to_have_text("oxygen")
    assert HOSTILE in page.inner_text(".document") and page.inner_text("h2") == HOSTILE
    page.go_back()
    show(page, unit="pos3")
    assert page.inner_text("h2") == "Change in grammar" and page.input_value("#box-feature") == ""


def test_a_concordance_downloads_whole_and_its_filter_keeps_both_counts(page, address, tmp_path):
    go(page, address, "search?q=current&show=concordance&sort=right&near=boat&where=journal=A")
    own, lines = FRAME.filter(journal="A"), page.locator(".concordance tr").all_inner_texts()
    table = pl.read_csv(download(page, "lines.csv"))
    assert len(lines) == 40 and all("boat" in line for line in lines)
    assert own.filter(pl.col("text").str.contains("boat")).height <= table.height < 2 * own.height
    assert finding(page).startswith(occurs(own, "current")) and f"in {table.height} of these lines" in finding(page)
    follow(page, "Last")
    assert page.locator(".concordance tr").count() == (table.height - 1) % 40 + 1
    main([*shlex.split(page.locator("#reproduce pre").first.inner_text())[1:], "--out", str(tmp_path)])
    assert pl.read_csv(tmp_path / "lines.csv").equals(table)


def test_a_view_exports_its_figures(page, address):
    go(page, address, "search?q=oxygen&period=20")
    for name, start in {"timeline.csv": b"start,end,query", "SVG": b"<svg", "PDF": b"%PDF", "PNG": b"\x89PNG"}.items():
        assert download(page, name).read_bytes().startswith(start)
    command, python = page.locator("#reproduce pre").all_inner_texts()
    assert command.endswith("oxygen --period 20") and "dy.frequency(" in python


def test_the_selection_is_chosen_goes_along_and_matches_the_numbers_after_going_back(page, address):
    go(page, address, "search?q=moon&show=concordance&from=1760")
    page.get_by_role("button", name="Choose values for Where").click()
    page.select_option("#chooser [name=field]", "journal")
    expect(page.locator("#chooser li").first).to_have_text("A100 documents")
    page.locator("#chooser li input").first.check()
    press(page, "Use these")
    first = occurs(dated(1760, 1809).filter(journal="A"), "moon")
    assert finding(page) == first
    show(page, where="journal=B", to="1790")
    assert finding(page) == occurs(dated(1760, 1790).filter(journal="B"), "moon")
    page.go_back()
    expect(page.locator(".findings")).to_contain_text(first)
    assert [page.input_value(f"#box-{name}") for name in ("where", "from", "to")] == ['journal="A"', "1760", ""]
    follow(page, "moon", ".concordance")
    follow(page, "Overview")
    assert "100 documents in English, dated 1760–1809" in finding(page)


def test_a_groups_point_leads_to_that_group(page, address):
    go(page, address, "search?q=oxygen&by=subject&period=10")
    series = page.locator("#figure-frequency .mark-symbol > [aria-label*='Series: sky; When: 1790']")
    with page.expect_navigation():
        series.dispatch_event("click")
    assert finding(page) == occurs(dated(1790, 1799).filter(subject="sky"), "oxygen")
    go(page, address, f"{TERM}&by=subject")
    point = page.locator("#figure-prt-by-group .mark-symbol > [aria-label*='Series: body; When: 1780']")
    value = float(point.get_attribute("aria-label").split("PRT: ")[1].split(";")[0])
    with page.expect_navigation():
        point.dispatch_event("click")
    expect(page.locator("#chosen")).to_contain_text(f"Behind the shift into 1780–1789, in body PRT is {value:.3f}")
    assert set(page.locator("#chosen table").first.locator("a").all_inner_texts()) <= set(
        dated(1770, 1789).filter(subject="body")["id"]
    )


def test_a_collocate_leads_to_as_many_lines_as_it_has(page, address):
    go(page, address, "search?q=current&show=collocates&period=1750,1780,1810")
    follow(page, "electric", "table")
    assert f"occurs {dated(1780, 1809).height} times" in finding(page) and min(years(page)) == 1780


def test_two_sides_are_compared_and_the_mix_is_held_fixed(page, address):
    go(page, address, "compare")
    show(page, first="1760s", second="1800s", adjust="subject")
    click(page, "features", "Feature: phlogiston")
    expect(page.locator("#chosen")).to_contain_text(occurs(dated(1760, 1769), "phlogiston"))
    follow(page, "Style")
    press(page, "Show")
    expect(page.locator("#reproduce")).to_contain_text("The mix of subject was held fixed.")


def test_a_shift_leads_to_its_usage_and_another_term_starts_afresh(page, address):
    go(page, address, TERM)
    click(page, "prt", "When: 1780", beside=-20)
    with page.expect_navigation():
        page.locator("#chosen table a").first.click()
    expect(page.locator("#match")).to_have_text("current")
    page.go_back()
    show(page, q="oxygen")
    assert page.inner_text("h2") == "The term “oxygen”" and page.locator("#chosen").count() == 0
    page.get_by_text("A map of the usages").click()
    page.locator("#figure-map .chart").press("ArrowRight")
    expect(page.locator("#figure-map [role=status]")).to_contain_text("[oxygen]")
    page.locator("#figure-map .chart").press("Enter")
    expect(page.locator("#match")).to_have_text("oxygen")


def test_errors_name_the_box_and_link_to_the_next_step(page, address):
    go(page, address, "term?q=aether")
    expect(page.get_by_role("alert")).to_contain_text("3 usages in 1 document,")
    follow(page, "Search", "main")
    assert finding(page) == "“aether” occurs 3 times in 1 document."
    go(page, address, "search?q=moon&shuffles=many")
    page.get_by_role("alert").get_by_role("link", name="Shuffles").click()
    expect(page.locator("#box-shuffles")).to_be_focused()
    go(page, address, "term?q=curent")
    expect(page.get_by_role("alert")).to_contain_text("Near spellings: current")


def names(page):
    return {
        label.inner_text().split("\n")[0]: label.locator("input").input_value()
        for label in page.locator(".names label").all()
    }


def give_names(page, given):
    page.locator("#names").evaluate("panel => (panel.open = true)")
    for label, name in given.items():
        page.get_by_label(label, exact=True).fill(name)
    with page.expect_navigation():
        page.get_by_role("button", name="Save names").dblclick()
    drawn(page)
    page.locator("#names").evaluate("panel => (panel.open = true)")


def test_names_of_clusters_outlast_merging_older_tabs_and_edits_of_their_file(page, address, corpus):
    older = page.context.new_page()
    for each in (older, page):
        go(each, address, f"{TERM}&seed=1")
    fifth = page.locator("summary", has_text="5: ").inner_text()
    give_names(page, {"Cluster 1": HOSTILE, "Cluster 3": HOSTILE, "Cluster 2": "1914: the mills"})
    file = next(path for path in corpus.path.glob("names/clusters-*") if "mills" in path.read_text())
    file.write_text(file.read_text().replace("cluster,6,,", "cluster,6,edited,"))
    give_names(older, {"Cluster 1": HOSTILE, "Cluster 3": HOSTILE})
    give_names(page, {"Cluster 5": "five"})
    assert names(page) == {
        "Cluster 1 + 3": HOSTILE,
        "Cluster 2": "1914: the mills",
        "Cluster 4": "",
        "Cluster 5": "five",
        "Cluster 6": "edited",
    }
    expect(page.locator("summary", has_text="five")).to_have_text(f"five ({fifth.rsplit('(')[-1]}")
    older.get_by_label("Cluster 5", exact=True).fill("other")
    older.get_by_role("button", name="Save names").click()
    expect(older.get_by_role("alert")).to_contain_text("“five” was saved here")
    older.reload()
    expect(older.get_by_label("Cluster 5")).to_have_value("other")
    assert "five" in file.read_text()


def n_documents(page):
    return int(page.inner_text(".about").split(" · ")[1].split()[0])


def test_a_topics_number_means_the_model_on_screen(page, address):
    go(page, address, f"{TOPICS}&topics=30")
    main_topics = pl.read_csv(download(page, "mixtures.csv"))["topic"]
    minor = min(set(range(1, 31)) - set(main_topics))
    listed = pl.read_csv(download(page, "documents.csv")).filter(topic=minor)
    give_names(page, {"Topic 2": "1914: the mills", "Group 1": "Larger"})
    give_names(page, {"Topic 1": "Leading"})
    assert names(page)["Topic 2"] == "1914: the mills"
    other = page.context.new_page()
    go(other, address, f"{TOPICS}&topics=3")
    follow(page, "Overview")
    for number, expected in ((2, (main_topics == 2).sum()), (minor, listed.height)):
        show(page, where=f"topic={number}")
        assert n_documents(page) == expected
    show(page, where="", by="topic_group")
    expect(page.locator("#figure-sizes svg")).to_contain_text("Larger")
    go(other, address, f"{TOPICS}&topics=30")
    click(other, "hierarchy", "Topic: 3:", beside=-15)
    expect(other.locator("#chosen table")).to_contain_text(HOSTILE)
    go(other, address, "overview?where=topic=3")
    assert n_documents(other) == (main_topics == 3).sum()


def test_the_map_keeps_its_period_and_marks_the_word(page, address):
    go(page, address, "words?period=20")
    expect(page.locator("#figure-map svg")).to_contain_text("1800–1819")
    page.locator("#figure-map input[type=range]").press("ArrowLeft")
    expect(page.locator("#figure-map svg")).to_contain_text("1780–1799")
    assert b"1780\xe2\x80\x931799" in download(page, "SVG").read_bytes()
    with page.expect_navigation():
        page.locator("#figure-map .mark-symbol > [aria-label*='Word: moon']").first.dispatch_event("click")
    drawn(page)
    expect(page.locator("#chosen")).to_contain_text("Neighbours of “moon”")
    expect(page.locator("#figure-map svg")).to_contain_text("1780–1799")
    expect(page.locator("#figure-map .mark-symbol > [stroke-width='2.5'][aria-label*='Word: moon']")).to_have_count(1)
    show(page, word="moon star")
    expect(page.locator("#figure-pairs svg")).to_be_visible()


def test_every_word_of_the_scan_leads_to_its_passages(page, address):
    go(page, address, "words?show=scan&candidates=14&shuffles=99")
    word = page.locator("table a").nth(12).inner_text()
    follow(page, word, "table:has(th:text-is('Verdict'))")
    assert {each.lower() for each in page.locator("#chosen mark").all_inner_texts()} == {word}


def test_senses_are_split_named_and_labelled(page, address):
    go(page, address, "senses?q=current&period=10&shuffles=99")
    follow(page, "Split sense 1")
    given = {label: f"{1900 + place}: kind" for place, label in enumerate(names(page))}
    give_names(page, given)
    assert len(given) > 1 and names(page) == given
    click(page, "shares", "When: 1790")
    lines = page.locator("#chosen blockquote")
    assert {int(year) // 10 for year in lines.locator(".date").all_inner_texts()} == {179}
    line = lines.first.locator("cite a").get_attribute("href")
    lines.first.get_by_label("Its sense").fill("mine")
    press(page, "Save labels", within="#chosen")
    page.get_by_text("Your labels (1)").click()
    expect(page.locator("#labelled cite a")).to_have_attribute("href", line)
    assert "mine" in pl.read_csv(download(page, "usages.csv"))["name"]
    page.locator("#labelled input").fill("")
    press(page, "Save labels", within="#labelled")
    assert "mine" not in names(page).values()


def test_a_job_that_is_left_shows_its_progress_and_then_a_link(page, address):
    page.goto(at(address, "topics?topics=5&iterations=900000"))
    expect(page.locator("#task")).to_contain_text("Sampling topics")
    follow(page, "Search")
    line = page.locator("#jobs li", has_text="Sampling topics")
    expect(line).not_to_have_text(line.inner_text())
    line.get_by_role("link").click()
    page.get_by_role("button", name="Cancel").first.click()
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    page.goto(at(address, "topics?topics=4&iterations=12000&shuffles=19"))
    expect(page.locator("#task")).to_be_visible()
    follow(page, "Search")
    expect(page.locator("#jobs")).to_have_text("Topics is ready.")
    follow(page, "Topics", "#jobs")
    expect(page.locator("#reproduce")).to_contain_text("--iterations 12000")


def test_an_old_bookmark_is_renewed(page, address):
    page.goto(address)
    page.goto(address.split("?")[0] + "search?q=moon&token=from-last-week")
    expect(page.get_by_text("“moon” occurs")).to_be_visible()
    assert len(page.faults) == 1 and "403" in page.faults.pop()


def status(url, data=None, method=None, **headers):
    try:
        return urllib.request.urlopen(urllib.request.Request(url, data, headers, method=method)).status
    except urllib.error.HTTPError as error:
        assert b"documents" not in error.read()
        return error.code


def test_only_the_token_from_the_explorers_own_pages_gets_in(address):
    bare = address.split("?")[0]
    assert status(address) == 200 and status(address + "x") == 403
    paths = ("", "static/../overview", "start", "browse?folder=/", "values?field=journal", "jobs", "report")
    assert {status(bare + path) for path in paths} == {403} == {status(bare + "upload?drop=a&name=a/b", b"a", "PUT")}
    assert status(address, Host="rebound.example") == status(address, Origin="http://127.0.0.1:1") == 403
    assert status(at(address, "topics"), b"{}", Origin="https://elsewhere.example") == 403


def test_it_listens_on_loopback_only(address):
    import psutil

    port = int(address.split(":")[2].split("/")[0])
    assert {
        each.laddr.ip for each in psutil.net_connections() if each.laddr.port == port and each.status == "LISTEN"
    } == {"127.0.0.1"}
