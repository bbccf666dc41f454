"""Fields with several values, and who took a word up."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import diachrony as dy
from diachrony.corpus.selection.several import values_of
from diachrony.report.cells import citation

PEOPLE = ["Ada Lovelace", "Mary Somerville", "J. F. W. Herschel", "Émilie du Châtelet"]


@given(
    st.lists(st.lists(st.sampled_from(PEOPLE), min_size=1, max_size=4, unique=True), min_size=1, max_size=8),
    st.sampled_from(["; ", ";", "|", " | ", ", ", " and ", " & "]),
)
def test_people_are_told_apart_however_they_are_joined(lists, mark):
    assert values_of(pl.Series("author", [mark.join(each) for each in lists])).to_list() == lists


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        (
            "author",
            ["Lane, Timothy", "Van Marum, Martin and Lane, T."],
            [["Lane, Timothy"], ["Van Marum, Martin", "Lane, T."]],
        ),
        ("author", ["Sir Humphry Davy, F. R. S.|James Watt", None], [["Humphry Davy", "James Watt"], []]),
        ("author", ["Martin King, Jr., James Watt"], [["Martin King", "James Watt"]]),
        ("keywords", ["air; water", "air"], [["air", "water"], ["air"]]),
        ("journal", ["Transactions; giving some account", "Notes"], [["Transactions; giving some account"], ["Notes"]]),
    ],
)
def test_what_is_one_value_stays_one(name, cells, expected):
    assert values_of(pl.Series(name, cells)).to_list() == expected


@pytest.fixture
def corpus(make):
    return make(
        ["Air burns.", "The gas burns. Gas again.", "A gas.", "Air.", "More gas."],
        authors=["Ann Ames; Bo Berg", "Bo Berg; Cy Cole", "Ann Ames", "Cy Cole", "Di Dunn; Bo Berg"],
        venue=["Notes", "Notes", "Annals", "Annals", "Notes"],
    )


def test_a_person_is_found_among_the_authors_of_a_paper(corpus):
    assert corpus.where("author=bo berg").documents["id"].to_list() == ["d0", "d1", "d4"]
    assert corpus.where("authors!=Bo Berg").documents["id"].to_list() == ["d2", "d3"]
    assert corpus.where("author=Bo Berg; Cy Cole").documents["id"].to_list() == ["d1"]
    totals = dy.frequency(corpus, "gas", by="author").totals
    assert dict(totals.select("group", "count").rows()) == {"Bo Berg": 3, "Ann Ames": 1, "Cy Cole": 2, "Di Dunn": 1}


def test_first_uses_early_users_and_spread(corpus):
    result = dy.frequency(corpus, "gas", period=[1800, 1803, 1805])
    assert result.attestations.select("id", "offset").rows() == [("d1", 4), ("d2", 2), ("d4", 5)]
    assert citation(result.attestations.row(1, named=True)) == "Ann Ames, Annals, id d2"
    assert result.users.select("name", "date", "n_documents_with", "n_documents").rows() == [
        ("Bo Berg", "1801", 2, 3),
        ("Cy Cole", "1801", 1, 2),
        ("Ann Ames", "1802", 1, 2),
        ("Di Dunn", "1804", 1, 1),
        ("Notes", "1801", 2, 3),
        ("Annals", "1802", 1, 2),
    ]
    assert result.spread.filter(role="author").select("n_active", "n_using", "n_new").rows() == [(3, 3, 3), (3, 2, 1)]
