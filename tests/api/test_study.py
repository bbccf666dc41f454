import json
import re

import polars as pl
import pytest
from lxml import etree
from texts import ENCODER, papers, swapped

import diachrony as dy
from diachrony.charts.style import BAND, BLUE

HOSTILE = '</script><script>alert(1)</script><img src=x onerror="alert(2)">'
COLUMNS = {
    "info/timeline.csv": "start end n_documents n_tokens",
    "lemmas/timeline.csv": "date future future_floor future_p past past_floor past_p",
    "lemmas/features.csv": "date direction feature contribution p q",
    "term-1-current/timeline.csv": "start end n_usages n_documents prt prt_floor prt_p prt_q apd jsd aid entropy",
    "topics/timeline.csv": "start end topic_entropy topic_entropy_floor document_entropy",
    "topics/topics.csv": "topic share words",
    "vectors/timeline.csv": "start end mean_distance mean_distance_floor",
    "vectors/neighbours.csv": "word start neighbour similarity",
    "senses-1-current/senses.csv": "sense name words n_usages onset onset_low onset_high",
    "senses-1-current/usages.csv": "id date sense confidence left match right subject",
    "senses-1-current/timeline.csv": "start end sense share per_million",
    "scan/words.csv": "word score p q",
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    text = pl.col("text").str.replace_all("current", f"current {HOSTILE}", literal=True)
    papers().with_columns(
        text, title=pl.lit(HOSTILE), author=pl.lit("=1+cmd|calc"), journal=pl.col("journal") + HOSTILE
    ).write_csv(folder / "papers.csv")
    return dy.study(folder / "papers.csv", out=folder / "out", term=["current", "zebra"], model=ENCODER, title=HOSTILE)


def test_a_study_writes_its_tables_and_says_what_it_could_not_do(study):
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(pl.read_csv(study.folder / name).columns), name
    assert list(study.problems) == ["senses-2-zebra", "term-2-zebra"] and "does not occur" in study.report.read_text()
    assert pl.read_csv(study.folder / "term-1-current/examples.csv")["author"][0] == "'=1+cmd|calc"


def opened(study, page):
    page.goto(study.report.as_uri())
    page.wait_for_function("[...document.querySelectorAll('.chart')].every(chart => 'drawn' in chart.dataset)")


def test_the_report_works_offline_and_shows_text_as_text(study, page):
    opened(study, page)
    assert page.locator(".chart svg").count() > 25 and page.inner_text("h1") == HOSTILE
    assert "around 1780" in page.inner_text("#findings")
    page.get_by_text("A map of the usages").click()
    page.locator("#figure-map .mark-symbol path").first.hover(force=True)
    assert "current" in page.inner_text("#tooltip") and page.locator("img").count() == 0


def test_the_report_opens_with_a_few_plain_claims(study, page):
    opened(study, page)
    page.add_style_tag(content=".figures { display: none }")
    overview = page.inner_text(".overview")
    assert "changes around 1780" in page.locator(".overview dd").first.inner_text()
    assert not re.search(r"\b(PRT|AID|bits|q)\b", overview) and "Not tested\nWord vectors" in overview


def test_print_keeps_the_folded_passages(study, page):
    opened(study, page)
    shown = "[...document.querySelectorAll('blockquote')].map(each => each.checkVisibility())"
    assert not all(page.evaluate(shown))
    page.emulate_media(media="print")
    assert all(page.evaluate(shown))


def test_on_a_phone_charts_keep_the_size_of_their_type(study, page):
    page.set_viewport_size({"width": 390, "height": 800})
    opened(study, page)
    scales = page.evaluate(
        "[...document.querySelectorAll('.chart svg')].filter(each => each.checkVisibility())"
        ".map(each => each.getBoundingClientRect().width / each.getAttribute('width'))"
    )
    assert len(scales) > 10 and min(scales) > 0.8 and page.evaluate("document.documentElement.scrollWidth") <= 390


def test_an_exported_figure_names_its_subject_and_has_a_key(study):
    figure = etree.parse(study.folder / "term-1-current/prt.svg")
    assert "The term “current”: Shift of the average usage" in "".join(figure.getroot().itertext())
    symbols = figure.xpath("//*[contains(@class, 'role-legend-symbol')]/*")
    labels = figure.xpath("//*[contains(@class, 'role-legend-label')]/*/text()")
    fills = {label: symbol.get("fill") for label, symbol in zip(labels, symbols, strict=True)}
    assert (fills["passes its test"], fills["does not pass"], fills["band of chance"]) == (BLUE, "white", BAND)


def test_without_a_term_the_scans_finds_are_traced(make, tmp_path):
    frame = swapped("moon", "measured", 12)
    study = dy.study(make(frame["text"], year=frame["year"]), out=tmp_path, only="scan,terms", model=ENCODER)
    assert {result.settings.get("query") for result in study.results.values()} == {None, "moon", "measured"}


def test_three_short_texts_still_give_a_report(make, tmp_path):
    study = dy.study(make(["The air is pure.", "Fixed air.", "Air burns."]), out=tmp_path, term="air", model=ENCODER)
    assert "info" in study.results and {"lemmas", "topics", "vectors", "scan", "term-1-air"} <= set(study.problems)


def test_a_study_in_german(make, tmp_path):
    early, late = "Die Körper verlieren ihr Phlogiston im Feuer. ", "Die Metalle verbinden sich mit dem Sauerstoff. "
    texts = [
        (early if year < 1790 else late) * 3 + "Wir haben die Gefäße gewogen. " * (year % 5 + 1)
        for year in range(1770, 1810)
    ]
    study = dy.study(make(texts, {"language": "de"}, year=range(1770, 1810)), out=tmp_path, only="lemmas")
    assert (
        "sauerstoff" in study.results["lemmas"].at(1790)["feature"]
        and "metall" in study.results["lemmas"].at(1790)["feature"]
    )


def test_a_run_can_be_repeated_from_its_record(planted, tmp_path):
    result = dy.frequency(planted.where(journal="A").exclude(["1750-0"]), "oxygen", period=[1750, 1780, 1810], seed=3)
    run = json.loads((result.save(tmp_path / "first") / "run.json").read_text())
    assert (run["seed"], run["corpus"]["identity"], run["versions"]["diachrony"]) == (
        3,
        result.corpus.identity,
        dy.__version__,
    )
    dy.repeat(tmp_path / "first", out=tmp_path / "second")
    assert (tmp_path / "first/timeline.csv").read_bytes() == (tmp_path / "second/timeline.csv").read_bytes()


def test_saving_overwrites_nothing_but_its_own_results(planted, tmp_path):
    result = dy.frequency(planted, "oxygen")
    (tmp_path / "timeline.csv").write_text("mine")
    with pytest.raises(dy.DiachronyError, match="not a result"):
        result.save(tmp_path)
    result.save(result.save(tmp_path / "out"))
    with pytest.raises(dy.DiachronyError, match="results of `frequency`"):
        dy.info(planted).save(tmp_path / "out")
    assert (tmp_path / "timeline.csv").read_text() == "mine"


def test_results_show_themselves_and_their_charts_are_valid(study):
    assert "<svg" in study.results["lemmas"]._repr_mimebundle_()["text/html"]
    for result in (result for key, result in study.results.items() if key != "scan"):
        assert result.plot().to_dict()["$schema"].startswith("https://vega.github.io/schema/vega-lite")
