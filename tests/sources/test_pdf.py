from diachrony.sources.cleaning.repairs import clean

STAMP = (150, 30, "This content downloaded from a library")
COVER = [
    "On Air",
    "Author(s): Ann Lee",
    "Source: Annals of Air, Vol. 5 (Mar., 1791), pp. 1-9",
    "Stable URL: https://www.jstor.org/stable/0",
]


def column(lines, x=72, top=700):
    return [(x, top - 12 * number, line) for number, line in enumerate(lines)]


def test_running_heads_and_page_numbers_go_and_words_cross_pages(read_one, make_pdf):
    bodies = [
        ["The air that we call fixed is", "without any of the phlo-"],
        ["giston that metals hold, and", "it puts out a burning candle"],
        ["as we have seen before, in a", "great many different trials"],
    ]
    pages = [
        [(72, 730, f"Lee on Air {number}"), *column(body), (300, 60, f"- {number} -")]
        for number, body in enumerate(bodies, 11)
    ]
    document = read_one("1791.pdf", make_pdf(pages))
    assert document.text.splitlines() == [line for body in bodies for line in body]
    cleaned = clean(document.text, document.page_offsets)
    assert "phlogiston" in cleaned.text
    assert [cleaned.text[offset:][:5] for offset in cleaned.page_offsets] == ["The a", "gisto", "as we"]


def test_columns_and_paragraphs(read_one, make_pdf):
    page = column(["Left one is a long and ex-", "tended line which then", "ends."]) + column(
        ["Right one", "goes on"], 320
    )
    text = clean(read_one("1791.pdf", make_pdf([page])).text).text
    assert text == "Left one is a long and extended line which then\nends.\n\nRight one\ngoes on\n"


def test_jstor_s_cover_gives_fields_but_no_text(read_one, make_pdf):
    document = read_one("a.pdf", make_pdf([column(COVER), [*column(["Air is fixed"]), STAMP]]))
    assert (document.text, document.page_offsets) == ("Air is fixed\n", [0, 0])
    assert document.metadata == {"title": "On Air", "author": "Ann Lee", "journal": "Annals of Air"}
    assert str(document.date.day) == "1791-03-01"


def test_a_reference_list_goes_but_what_follows_it_stays(read_one, make_pdf):
    references = ["References", *(f"Lee, A. {year}. On air." for year in range(1780, 1785))]
    lines = ["prose"] * 8 + references + ["Appendix", "made in 1790"]
    assert read_one("1791.pdf", make_pdf([column(lines)])).text.split() == [
        *lines[:8],
        "Appendix",
        "made",
        "in",
        "1790",
    ]


def test_scans_need_ocr(write, read, refusal, make_pdf):
    assert "OCR" in refusal("1791.pdf", make_pdf([[]]))
    assert "OCR" in refusal("1791.pdf", make_pdf([column(COVER), [STAMP]]))
    _, problems = read(write("1791.pdf", make_pdf([column(["Air"]), []])))
    assert "1 of its 2 pages" in problems[0].reason


def test_the_creation_date_is_never_used(refusal, make_pdf):
    assert "no date" in refusal("a.pdf", make_pdf([column(["Air"])]))
