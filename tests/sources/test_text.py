import pytest

from diachrony.errors import DiachronyError
from diachrony.sources.options import ReadOptions
from diachrony.sources.text import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["£5", "20° Fahr.", "It’s “fixed” air", "Über die Größe der Körper", "é é", "air", ""])
def test_short_files_in_the_usual_encodings(write, text, encoding):
    assert read_text(write("a.txt", text.encode(encoding))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file(write, encoding):
    assert read_text(write("a.txt", ("air " * 3_000_000 + "café").encode(encoding))).endswith(" café")


def test_line_ends_become_one_kind(write):
    assert read_text(write("a.txt", "a\r\nb\rc\n")) == "a\nb\nc\n"


def test_another_encoding_can_be_named(write):
    assert read_text(write("a.txt", "Łódź".encode("cp1250")), "cp1250") == "Łódź"
    with pytest.raises(DiachronyError, match="--encoding"):
        ReadOptions(encoding="windows")


def test_binary_and_missing_files_get_a_message(write):
    with pytest.raises(DiachronyError, match="not text"):
        read_text(write("a.txt", bytes(100)))
    with pytest.raises(DiachronyError, match="no file"):
        read_text(write("a.txt", "").with_name("b.txt"))
