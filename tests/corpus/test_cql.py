"""CQL, nearness and regular expressions."""

import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import diachrony as dy
from diachrony.corpus.search.query import search

TEXT = (
    "The air was quickly separated, and it is not yet known. We cannot weigh fixed air in sea-water. "
    "Pure Air was seen and was taken; don't ask Mr. Lee about #metoo. Water is heavy."
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return dy.ingest(pl.DataFrame({"text": [TEXT], "year": [1800]}), out=tmp_path_factory.mktemp("cql"))


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ('[lemma="be"] []{0,2} [tag="VBN"]', "was quickly separated|is not yet known|was seen|was taken"),
        ('[lemma="be"][pos="VBN"] within s;', "was seen|was taken"),
        ("[word=“air”]", "air|air|Air"),
        ('[word="Air"]', "Air"),
        ('[word="AIR"%c] "was"', "air was|Air was"),
        ('[word="[A-Z].*" & pos="ADJ|PROPN" & word!="Mr|Lee"]+', "Pure Air"),
        ('("fixed" | "pure") "air"', "fixed air|Pure Air"),
        ('"fixed" "air" | "heavy" | sea*', "fixed air|sea|heavy"),
        ('[!(word="the" | word="pure")] "air"', "fixed air"),
        ('"was" [tag="RB"]? [tag="VB[DN]"]', "was quickly separated|was seen|was taken"),
        ('"we" [word!="air"]* "air"', "We cannot weigh fixed air"),
        ('"known" []* "weigh"', ""),
        ('"air"+ "zebra"', ""),
        (r'"known" "\." "we"', "known. We"),
        ('<s> [] "air"', "The air|Pure Air"),
        ('"is" []+ </s>', "is not yet known.|is heavy."),
        ('[word="cannot"] [tag="VB"]', "cannot weigh"),
        ('[word="can"]', ""),
        ('[lemma="can"] [lemma="not"]', "cannot"),
        ('"do" "n\'t"', "don't"),
        ('[word="sea-water"]', "sea-water"),
        ('[word=".*-water|#.+"]', "sea-water|#metoo"),
        ('"heav(y|ier)"', "heavy"),
        ('(meet "air" [lemma="be"] 1 1)', "air|Air"),
        ('MU(union (meet "air" "fixed" -1 -1) "heavy")', "air|heavy"),
        ("water NEAR/4 air", "water"),
        ('(weigh|ask) NEAR/1 ("fixed air"|Mr. Lee)', "weigh|ask"),
        ("known NEAR/2 we", "known"),
        ("known NEAR/2 we within s", ""),
        ("heavy NEAR/9 heavy", ""),
    ],
)
def test_queries(corpus, query, matches):
    assert "|".join(dy.concordance(corpus, query).lines["match"]) == matches


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ("(fixed|pure) ai.", "fixed air|Pure Air"),
        (r"sea.?water|don’t|can\w+", "cannot|sea-water|don't"),
        (r"Mr\. [^ ]+", "Mr. Lee"),
        ("Mr. Lee", "Mr. Lee"),
        ("heavy.", ""),
        ("ﬁx.*", "fixed"),
    ],
)
def test_regular_expressions(corpus, query, matches):
    assert "|".join(dy.concordance(corpus, query, regex=True).lines["match"]) == matches


@pytest.mark.parametrize(
    "query", ["fixed air|pure air", r"fixed\sair", "sea[ -]water", "sea ?water", "(fixed air)", r"a\ b"]
)
def test_a_regular_expression_that_would_have_to_match_a_space_is_refused(corpus, query):
    with pytest.raises(dy.DiachronyError, match="space"):
        dy.concordance(corpus, query, regex=True)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ('[lemma="be"', r"ends where it needs \]"),
        ("[lemma=be]", "quotation marks"),
        ('[colour="red"]', "word, lemma, tag"),
        ('"air" []{3,1}', "from 3 to 400"),
        ('[word="fixed air"]', "No token has a space"),
        ('[word="(air"]', "not a regular expression"),
        ('"a" "b" within <text/>', "within s"),
        ("([]{400}){400}", "2,000 tokens"),
        ("(" * 99 + "[]" + ")" * 99, "deep"),
    ],
)
def test_faulty_queries_say_why(corpus, query, cause):
    with pytest.raises(dy.DiachronyError, match=cause):
        dy.frequency(corpus, query)


def test_an_unknown_tag_is_answered_with_the_known_ones(corpus):
    assert "VBN" in dy.concordance(corpus, '[tag="VVN"]').notes[0]


# A pattern as CQL, and as a regular expression over one letter a token.
ATOMS = [(f'"{letter * 2}"', letter) for letter in "abc"] + [
    ('[word!="aa"]', "[^a]"),
    ('[word="bb"|word="cc"]', "[bc]"),
]
PATTERNS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.one_of(
        st.builds(lambda x, y: (f"{x[0]} {y[0]}", x[1] + y[1]), inner, inner),
        st.builds(lambda x, y: (f"({x[0]} | {y[0]})", f"(?:{x[1]}|{y[1]})"), inner, inner),
        st.builds(
            lambda x, times: (f"({x[0]}){times}", f"(?:{x[1]}){times}"),
            inner,
            st.sampled_from(["?", "*", "+", "{2}", "{0,2}", "{2,}"]),
        ),
    ),
    max_leaves=5,
)


def test_patterns_match_what_regular_expressions_do(make):
    sentences = ["abcabbacca", "aab", "cccbcbaab", "b"]
    corpus = make(["\n\n".join(" ".join(letter * 2 for letter in sentence) for sentence in sentences)])

    @given(st.lists(PATTERNS, min_size=5, max_size=5))
    def check(patterns):
        for cql, expression in patterns:
            expected, first, reached = [], 0, 0
            for sentence in sentences:
                for start in range(len(sentence)):
                    ends = [
                        end
                        for end in range(start + 1, len(sentence) + 1)
                        if re.fullmatch(expression, sentence[start:end])
                    ]
                    if ends and first + ends[-1] > reached:
                        expected.append((first + start, ends[-1] - start))
                        reached = first + ends[-1]
                first += len(sentence)
            hits = search(corpus, cql).hits()
            assert list(zip(hits.start, hits.length, strict=True)) == expected, cql

    check()


PIECES = [
    *'[]()|&!"*+?.\\-# ',
    '"air"',
    "word=",
    "[]",
    "{0,2}",
    " NEAR/2 ",
    "meet",
    "<s>",
    "%c",
    " within s",
    "air",
    "é",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), min_size=20, max_size=20), st.booleans())
def test_any_query_gives_an_answer_or_a_clear_error(corpus, queries, regex):
    for query in queries:
        try:
            lines = dy.concordance(corpus, query, regex=regex).lines
        except dy.DiachronyError:
            continue
        assert all(match in TEXT for match in lines["match"])


def test_a_pattern_that_starts_with_a_gap_in_a_long_text(make):
    corpus = make(["It is so. " * 5000 + "We weigh fixed air. Air burns."])
    assert dy.concordance(corpus, '[]{1,2} "air"').lines["match"].to_list() == ["weigh fixed air"]
