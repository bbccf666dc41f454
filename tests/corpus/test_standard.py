"""Standard forms, on real addresses that are aged artificially, and on sentences with one trap each."""

import re
from collections import Counter

import aged
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from old_print import MIDDLE, randomly_dated

import diachrony as dy
from diachrony.analyses.terms.usages import contexts_of
from diachrony.corpus.search.passages import document_tokens
from diachrony.corpus.search.query import search
from diachrony.corpus.standard.edits import Rewriter, one_change_apart
from diachrony.corpus.standard.heads import find_heads
from diachrony.corpus.standard.rules import usual_rules
from diachrony.corpus.tags import tagging

OLD = f"year<{MIDDLE}"
TRAPS = (
    "It is the fame thing, and I will shew it to Mr. Greene at the center of the room. Of the phlogiston in "
    "dephlogisticated air we know little, and the govern ment of it has been long observ'd bythe people who are here."
)


@pytest.fixture(scope="module")
def modern():
    return randomly_dated(np.random.default_rng(3), 120)


def aged_before_middle(frame, *ways):
    random, texts = np.random.default_rng(0), []
    for year, text in frame.select("year", "text").rows():
        for age in ways if year < MIDDLE else ():
            text = age(text, random)
        texts.append(text)
    return frame.with_columns(text=pl.Series(texts))


def with_traps(frame):
    return frame.with_columns(text=pl.when(id="0001").then(pl.col("text") + "\n\n" + TRAPS).otherwise("text"))


def long_s(text, random):
    return re.sub(r"(?<!['’])s(?=[a-z])", "f", text)


@pytest.fixture(scope="module")
def old(modern, tmp_path_factory):
    frame = with_traps(aged_before_middle(modern, aged.respelled, aged.misread))
    return dy.ingest(frame, out=tmp_path_factory.mktemp("old"), workers=1)


def words_in(corpus, unit):
    column = corpus.column(unit)
    ids = np.concatenate(
        [column.ids[start : start + size] for start, size in zip(corpus.starts, corpus.sizes, strict=True)]
    )
    return Counter(word for word in column.names.gather(ids) if word.isalpha())


def count(corpus, query):
    return len(search(corpus, query))


@pytest.mark.parametrize("age", [aged.respelled, aged.misread])
def test_ageing_is_undone(age, modern, tmp_path):
    truth = Counter(
        re.findall(r"(?<!['’])\b[a-z]{2,}\b(?!['’])", " ".join(modern.filter(pl.col("year") < MIDDLE)["text"]).lower())
    )
    corpus = dy.ingest(aged_before_middle(modern, age), out=tmp_path, workers=1).where(OLD)
    lost_in_print, lost = ((truth - words_in(corpus, unit)).total() for unit in ("word", "standard"))
    assert lost_in_print > truth.total() / 7 and lost < lost_in_print / 8


def test_modern_text_stays(modern, tmp_path):
    corpus = dy.ingest(modern, out=tmp_path, workers=1)
    printed, standard = words_in(corpus, "word"), words_in(corpus, "standard")
    assert (printed - standard).total() < printed.total() / 2000
    assert corpus.standard.debris().is_empty() and dy.info(corpus).quality["quality"].min() > 0.99


def test_the_encoder_reads_standard_forms_and_the_reader_the_print(old):
    hits = search(old, "phlogiston|Mr. Greene").hits()
    assert [each.text for each in contexts_of(old, hits)] == [
        "It is the same thing, and I will show it to Mr. Greene at the center of the room.",
        "Of the phlogiston in dephlogisticated air we know little, and the government of it has been long observed by "
        "the people who are here.",
    ]
    line = dy.concordance(old, "government~ of it has", context=0).lines.filter(id="0001")
    assert line["match"].to_list() == ["govern ment of it has"]


def test_a_real_word_needs_its_context(modern, tmp_path):
    fame = "He has won great fame and fortune, and his fame will last. "
    frame = modern.with_columns(
        text=pl.when(pl.col("id").str.ends_with("5")).then(fame + pl.col("text")).otherwise("text")
    )
    truth = [len(re.findall(rf"(?i)\b{word}\b", " ".join(frame["text"]))) for word in ("fame", "same")]
    corpus = dy.ingest(aged_before_middle(frame, long_s), out=tmp_path, workers=1)
    assert count(corpus, "fame") > truth[0] + 20
    assert [count(corpus, f"standard:{word}") for word in ("fame", "same")] == pytest.approx(truth, abs=3)


def test_a_query_says_what_it_misses(old):
    n_printed, n_all = (
        sum(len(re.findall(rf"(?i)\b{pattern}\b", old.text(each))) for each in old.documents["id"])
        for pattern in ("such", "[sf]uch")
    )
    result = dy.concordance(old, "such")
    assert result.lines.height == n_printed < n_all <= count(old, "such~") <= n_all + 10
    assert f"misses {count(old, 'such~') - n_printed} uses in other spellings: “fuch”" in result.notes[0]
    assert result.notes[0].endswith("ask for such~") and "misses" not in str(dy.concordance(old, "such~"))
    assert count(old, "such~") == count(old, '[standard="such"]')


def test_quality_follows_the_scanner(old):
    good = old.where("quality>=0.99")
    assert good.documents["id"].to_list() == old.where(f"year>={MIDDLE}").documents["id"].to_list()
    assert "quality" not in old.fields


def test_capitals_go_and_names_stay(modern, tmp_path):
    clean = dy.ingest(modern.gather_every(2), out=tmp_path / "clean", workers=1)
    tagged = sorted(document_tokens(clean, tags=True), key=lambda each: each[0])
    nouns = {text: tokens.filter(pos="NOUN")["start"] for _, text, tokens in tagged}
    frame = modern.gather_every(2).with_columns(text=pl.Series(list(nouns)))
    frame = aged_before_middle(frame, lambda text, random: aged.capitalised(text, nouns[text], random))
    on, off = (
        dy.ingest(frame, out=tmp_path / str(each), workers=1, standardise=each).where(OLD) for each in (True, False)
    )
    n_names = count(clean.where(OLD), "tag:NNP")
    assert count(off, "tag:NNP") > 3 * n_names and count(on, "tag:NNP") == pytest.approx(n_names, rel=0.2)
    assert count(on, '[word="America" & tag="NNP"]') == count(clean.where(OLD), '[word="America" & tag="NNP"]')


def test_a_clipped_word_is_completed_with_its_apostrophe(make):
    corpus = make(["Tho' it was cold, we wou 'd go thro' the wood with Dr. Tho and the men."])
    assert (
        " ".join(words_in(corpus, "standard")) == "though it was cold we would go through the wood with dr tho and men"
    )


def test_german_keeps_its_nouns_and_loses_its_old_spellings(make):
    sentences = [
        "Der größte {Teil} der Luft wird {bei} der Arbeit in das Wasser {sein} und nicht in die Erde gehen.",
        "Es muss ein {Teil} von dem Salz {sein}, das wir {bei} dem Feuer in der Küche haben.",
    ]
    old, new = {"Teil": "Theil", "bei": "bey", "sein": "seyn"}, {word: word for word in ("Teil", "bei", "sein")}
    corpus = make([" ".join(sentences).format(**forms) for forms in [old] * 10 + [new] * 10], {"language": "de"})
    assert contexts_of(corpus, search(corpus, "Küche").hits()[:1])[0].text == sentences[1].format(**new)


def test_german_goes_to_the_reformed_spelling_even_where_the_old_is_commoner(make):
    sentence = "Wir wissen, {} der Fuß groß ist, und sie sagt, {} er kommt. "
    corpus = make([sentence.format(*[word] * 2) * 5 for word in ["daß"] * 8 + ["dass"] * 2], {"language": "de"})
    assert corpus.standard.table.select("printed", "standard").rows() == [("daß", "dass")]


def test_corrections_are_kept_and_retag_only_what_they_touch(modern, tmp_path, monkeypatch):
    frame = with_traps(aged_before_middle(modern.gather_every(3, 1), aged.respelled))
    corpus = dy.ingest(frame, out=tmp_path / "corpus", workers=1)
    n_shown = dy.concordance(corpus, "lemma:show", workers=1).lines.height
    table = dy.spellings(corpus).spellings
    row = table.filter(printed="shew").row(0, named=True)
    assert (row["standard"], row["count"]) == ("show", count(corpus, "shew")) and "[shew]" in row["example"]
    edited = table.with_columns(standard=pl.when(pl.col("printed") != "shew").then("standard"))
    added = pl.DataFrame({"printed": ["Phlogiston", "dephlogisticated"], "standard": ["caloric", "(Debris)"]})
    pl.concat([edited, added], how="diagonal").write_csv(tmp_path / "edited.csv", separator=";")
    sizes, tag_tokens = [], tagging.tag_tokens
    monkeypatch.setattr(
        tagging, "tag_tokens", lambda tokens, nlp: (sizes.append(tokens.height), tag_tokens(tokens, nlp))[1]
    )
    assert "3 new corrections" in dy.spellings(corpus, corrections=tmp_path / "edited.csv").notes[0]
    corpus = dy.ingest(frame, out=tmp_path / "corpus", workers=1)
    assert dy.concordance(corpus, "lemma:show", workers=1).lines.height == n_shown - row["count"]
    assert count(corpus, "lemma:caloric") == 1 and corpus.standard.debris().to_list() == ["dephlogisticated"]
    assert 0 < sum(sizes) < corpus.n_tokens / 4
    reused = corpus.column("grammar")
    reused = reused.names.gather(reused.ids)
    tagging.remove(corpus.path / "layers" / "tags")
    fresh = dy.open(corpus.path)
    assert dy.concordance(fresh, "grammar:NN", workers=1).lines.height == (reused == "NN").sum()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("word,count\na,1", "needs the columns printed and standard"),
        ("printed,standard\nair,gas\nAir,fire", "both"),
        ("printed,standard\nsea water,brine", "can only be kept"),
    ],
)
def test_a_bad_correction_is_refused_and_not_kept(rows, message, make, tmp_path):
    corpus = make(["The air of the sea water."])
    (tmp_path / "bad.csv").write_text(rows)
    with pytest.raises(dy.DiachronyError, match=message):
        dy.spellings(corpus, corrections=tmp_path / "bad.csv")
    assert not (corpus.path / "names" / "spellings.csv").exists()


def test_the_users_spelling_wins_and_one_option_turns_all_off(modern, tmp_path):
    frame = aged_before_middle(modern.gather_every(3), aged.respelled)
    (tmp_path / "own.csv").write_text("variant,standard\npublic,publick\n")
    own = dy.ingest(frame, out=tmp_path / "own", spelling=tmp_path / "own.csv", workers=1)
    assert count(own, "standard:publick") == count(own, "publick") > 10 and count(own, "standard:haue") == 0
    off = dy.ingest(frame, out=tmp_path / "own", standardise=False, workers=1)
    assert count(off, "standard:haue") == count(off, "haue") > 10
    with pytest.raises(dy.DiachronyError, match="--no-standardise"):
        dy.ingest(frame, out=tmp_path / "own", workers=1).where("quality>0.9")


def test_imported_annotation_stays(old, tmp_path):
    dy.export(old.between(1800, 1800), out=tmp_path / "some.conllu", workers=1)
    text = (tmp_path / "some.conllu").read_text().replace("\thaue\thave\t", "\thaue\thaue\t")
    (tmp_path / "some.conllu").write_text(text)
    imported = dy.ingest(tmp_path / "some.conllu", out=tmp_path / "corpus", workers=1)
    assert count(imported, "lemma:haue") == text.count("\thaue\thaue\t") > 0


def test_debris_is_no_feature(modern, tmp_path):
    def littered(text, random):
        return re.sub(
            r"(?<=[a-z]) ",
            lambda _: f" {random.choice(['itl', 'io', 'tlw'])} " if random.random() < 0.01 else " ",
            aged.misread(text, random),
        )

    corpus = dy.ingest(aged_before_middle(modern, littered), out=tmp_path, workers=1)
    for unit in ("word", "standard"):
        listed = [
            set(dy.compare(corpus, OLD, f"year>={MIDDLE}", unit=unit, shuffles=0, all_tokens=each).features["feature"])
            for each in (False, True)
        ]
        assert {"itl", "io", "tlw"} <= listed[1] - listed[0]


def paged(text, head):
    """With a head at every 2,000 characters or so, in the middle of a sentence."""
    pages = re.findall(r"(?s).{1,2000}(?:(?<=[a-z]) (?=[a-z])|$)", text)
    return "".join(f"{page}\n{head(number)}\n" for number, page in enumerate(pages[:-1], 2)) + pages[-1], len(pages) - 1


@pytest.mark.parametrize("head", ["{}  THE STATE OF THE UNION", "Annual Message.\n\n{}", "MESSAGE"])
def test_running_heads_are_found(head, modern):
    text, n_heads = paged(" ".join(modern["text"].head(3)), head.format)
    found = [text[start:end] for _, start, end in find_heads(pl.Series([text])).rows()]
    assert " ".join(found).split() == " ".join(head.format(2 + each) for each in range(n_heads)).split()


def test_headings_and_refrains_are_no_running_heads(modern):
    paragraphs = [each[:1500] + "." for each in modern["text"].head(8)]
    texts = [
        "\n".join(f"{heading.format(number)}\n{each}" for number, each in enumerate(paragraphs))
        for heading in ("Experiment {}", "And so say all of us.")
    ]
    assert find_heads(pl.Series(texts)).is_empty()


def test_heads_that_were_run_into_the_text_go_with_their_page_numbers(modern, make):
    def head(page):
        return f"Nature of Phlogiston. {page}" if page % 2 else f"{page} Mr. A. Kirwan on the"

    prose = " ".join(modern["text"].head(4))
    text, n_heads = paged(prose, lambda page: head(page + 200))
    plain, corpus = make([prose]), make([re.sub(r"\n(.*\b2\d\d\b.{0,22})\n", r" \1 ", text)])
    assert count(corpus, "kirwan") + count(corpus, "phlogiston") == n_heads > 8
    assert words_in(corpus, "standard") == words_in(plain, "standard")


@pytest.mark.parametrize(
    "mention", ["(Plate Four, fig. {})", "({}) Philosophical Transactions, ibid.", "{}. Rock Crystal."]
)
def test_numbered_figures_notes_and_sections_are_no_running_heads(mention, modern, make):
    text, _ = paged(" ".join(modern["text"].head(4)), mention.format)
    assert "running head" not in make([text.replace("\n", " ")]).standard.tokens["kind"]


def test_a_running_head_is_searched_but_not_counted(modern, make):
    text, n_heads = paged(" ".join(modern["text"].head(2)), "{} ON PHLOGISTON".format)
    corpus = make([text])
    assert (count(corpus, "phlogiston"), count(corpus, "standard:phlogiston"), count(corpus, "lemma:phlogiston")) == (
        n_heads,
        0,
        0,
    )


WORDS = st.lists(st.text("cefhlnsu", min_size=3, max_size=6), min_size=1, max_size=12, unique=True)


def table_of(words):
    return pl.DataFrame({"word": words}).with_row_index("id")


@given(WORDS)
def test_one_step_of_the_rewriter_equals_trying_every_rule(words):
    rules = usual_rules("en")
    reached = [
        {
            f"^{word}$"[:at] + new + f"^{word}$"[at + len(old) :]
            for old, new in rules.select("printed", "standard").rows()
            for at in range(len(word) + 2)
            if f"^{word}$".startswith(old, at)
        }
        for word in words
    ]
    known = [*words, *sorted({each[1:-1] for own in reached for each in own} - set(words))[::3]]
    found = Rewriter(table_of(known), rules).rewrite(table_of(words), most_steps=1)
    expected = {
        (place, target)
        for place, own in enumerate(reached)
        for target, word in enumerate(known)
        if f"^{word}$" in own and place != target
    }
    assert set(found.select("id", "target").rows()) == expected


@given(WORDS, WORDS)
def test_a_learned_rule_leads_from_one_word_to_the_other(sources, endings):
    targets = list(dict.fromkeys(word[:-1] + ending[:2] for word in sources for ending in endings))
    pairs = one_change_apart(table_of(sources), table_of(targets))
    for source, target, printed, standard in pairs.rows():
        padded = f"^{sources[source]}$"
        assert f"^{targets[target]}$" in {
            padded[:at] + padded[at:].replace(printed, standard, 1) for at in range(len(padded))
        }
