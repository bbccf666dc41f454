import pytest

from diachrony.errors import DiachronyError
from diachrony.sources.formats.text import read_text
from diachrony.sources.options import ReadOptions


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["£5", "20° Fahr.", "It’s “fixed” air", "Über die Größe der Körper", "é é", "air", ""])
def test_short_files_in_the_usual_encodings(write, text, encoding):
    assert read_text(write("a.txt", text.encode(encoding))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file(write, encoding):
    assert read_text(write("a.txt", ("air " * 3_000_000 + "café").encode(encoding))).endswith(" café")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Воздух тяжелее воды.", "cp1251"),
        ("The air is pure. " * 300 + "Мир.", "cp1251"),
        ("Воздух тяжелее воды.", "koi8-r"),
        ("Ο αέρας", "cp1253"),
        ("Powiedział człowiek", "cp1250"),
        ("经济发展很快", "gbk"),
    ],
)
@pytest.mark.parametrize("name", ["1900.txt", "a.csv"])
def test_another_script_is_refused_and_not_garbled(refusal, read_one, text, encoding, name):
    content = f"year,text\n1900,{text}".encode(encoding)
    assert "--encoding" in refusal(name, content)
    assert read_one(name, content, encoding=encoding).text.endswith(text)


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
