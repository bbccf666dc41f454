import pytest

import diachrony as dy
from diachrony.cli import main
from diachrony.corpus.words import segmenting
from diachrony.corpus.words.languages import language_code

ENGLISH = "The air that we breathe is a mixture of several gases, and only a part of it will support a flame."
FOREIGN = {
    "zh": "我们研究经济的发展。经济学是一门很难的学问，许多学生都不明白它的道理。",
    "ja": "日本の経済は去年も成長した。東京の大学で多くの学生が経済を学んでいる。",
    "ar": "قال الكاتب إن الهواء الذي نتنفسه خليط من عدة غازات وإن جزءا منه فقط يساعد على الاحتراق",
    "ru": "Воздух, которым мы дышим, состоит из нескольких газов, и только часть его поддерживает горение.",
    "th": "อากาศที่เราหายใจเป็นส่วนผสมของก๊าซหลายชนิด",
    "la": "Aer quem spiramus ex pluribus partibus constat, quarum una tantum flammam alere potest.",
}


@pytest.mark.parametrize(
    ("given", "code"),
    [("no", "nb"), ("nor", "nb"), ("deu", "de"), ("ger", "de"), ("Czech", "cs"), ("DE_at", "de"), ("Deutsch", "de"),
     ("zh-Hant", "zh"), ("Mandarin", "zh"), ("Ancient Greek", "grc"), ("Tagalog", "tl"), ("Lao", "lo"),
     ("Welsh", "cy")],
)  # fmt: skip
def test_codes_and_names(given, code):
    assert language_code(given) == code


@pytest.mark.parametrize("given", ["", "xx", "Englush", "und", "../en", "very old words"])
def test_an_unknown_language_is_refused(given):
    with pytest.raises(dy.DiachronyError, match="unknown"):
        language_code(given)


def test_the_audit_finds_other_scripts(make):
    foreign = dy.info(make([ENGLISH] * 12 + list(FOREIGN.values()))).foreign
    assert foreign["language"].to_list() == list(FOREIGN)


def test_a_short_text_is_foreign_only_in_another_script(make):
    foreign = dy.info(
        make([ENGLISH] * 5 + ["经济发展很快。", "قال كتاب ثم كتاب", "Aqua regia dissolves aurum."])
    ).foreign
    assert foreign["language"].to_list() == ["zh", "ar"]


def test_the_audit_finds_one_foreign_document_among_many(make):
    foreign = dy.info(make([ENGLISH] * 1200 + [FOREIGN["ru"]], year=[1800] * 1201)).foreign
    assert foreign["id"].to_list() == ["d1200"]


@pytest.mark.parametrize("language", ["zh", "ar"])
def test_ingest_names_the_language_of_texts_that_are_not_english(make, language, capsys):
    make([FOREIGN[language]] * 3)
    assert f"--language {language}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("language", "word", "count", "part"), [("zh", "经济", 1, "济"), ("ja", "経済", 2, "京"), ("th", "อากาศ", 1, "กาศ")]
)
def test_unspaced_scripts_get_words(make, language, word, count, part):
    corpus = make([FOREIGN[language]], {"language": language})
    assert dy.frequency(corpus, word, part).totals["count"].to_list() == [count, 0]


def test_a_missing_extra_is_named(make, monkeypatch):
    monkeypatch.setattr(segmenting, "find_spec", lambda name: None)
    with pytest.raises(dy.DiachronyError, match=r'pip install "\.\[cjk\]"'):
        make([FOREIGN["zh"]], {"language": "Chinese"})


@pytest.mark.parametrize(
    ("language", "lemma", "forms"), [("la", "pars", ["partibus"]), ("ru", "газ", ["газов"]), ("ja", "学ぶ", ["学ん"])]
)
def test_lemmas_without_a_pipeline(make, language, lemma, forms):
    corpus = make([FOREIGN[language]], {"language": language})
    assert dy.concordance(corpus, f"lemma:{lemma}").lines["match"].to_list() == forms


def test_tags_without_a_pipeline_are_refused(make):
    with pytest.raises(dy.TooLittleData, match="no tags"):
        dy.frequency(make([FOREIGN["la"]], {"language": "la"}), "tag:NN")


def test_right_to_left_lines_are_read_from_the_right(make, page, tmp_path, capsys):
    corpus = make([FOREIGN["ar"]], {"language": "ar"})
    assert main(["concordance", str(corpus.path), "خليط", "--out", str(tmp_path)]) == 0
    assert "\u2067" in capsys.readouterr().out
    page.goto((tmp_path / "report.html").as_uri())
    before, match = (page.locator(part).bounding_box() for part in (".concordance .left span", ".concordance mark"))
    assert 0 <= before["x"] - (match["x"] + match["width"]) < 20
