import shlex
import subprocess
import sys

import polars as pl
import pytest

import diachrony as dy
from diachrony.api.calls import VERBS
from diachrony.cli import main


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_is_a_command_with_help(verb, capsys):
    assert main([verb, "--help"]) == 0
    assert "--workers" in capsys.readouterr().out


def test_help_and_info_load_nothing_heavy(planted):
    for arguments, heavy in (
        (["--help"], {"polars", "numpy"}),
        (["info", str(planted.path)], {"torch", "spacy", "numba"}),
    ):
        script = f"import sys; from diachrony.cli import main; main({arguments}); print(*sys.modules)"
        assert not heavy & set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_command_that_a_result_shows_gives_that_result(planted, tmp_path, capsys):
    result = dy.frequency(
        planted.where(subject=["sky", "body"]).between(1760, 1799),
        "the moon",
        "oxygen",
        period=[1760, 1780, 1800],
        by="journal",
        case_sensitive=True,
    )
    assert main([*shlex.split(result.call.command)[1:], "--out", str(tmp_path)]) == 0
    assert pl.read_csv(tmp_path / "timeline.csv")["count"].to_list() == result.timeline["count"].to_list()
    assert result.findings[0] in capsys.readouterr().out and (tmp_path / "frequency.svg").read_text().startswith("<svg")
    namespace = {}
    exec(result.call.python, namespace)
    assert namespace["result"].timeline.equals(result.timeline)


def test_ingest_lists_what_it_could_not_use(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("year,text\n1790,Air \x1b[2J.\nsoon,Water.\n")
    assert main(["ingest", str(tmp_path / "t.csv"), "--out", str(tmp_path / "c")]) == 0
    printed = capsys.readouterr().out
    assert "Took 1 document, and could not use 1" in printed and "t.csv" in printed and "soon" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("info nowhere", "does not exist"),
        ("frequency CORPUS air --period fortnight", "Write 10"),
        ("frequency CORPUS air --period 1m", "No document is dated to the month"),
        ("frequency CORPUS", "at least one query"),
        ("frequency CORPUS air --by colour", "no field 'colour'"),
        ("frequency CORPUS air --from 1900", "leaves no document"),
        ("frequency CORPUS air --seed=-1", "at least 0"),
        ("concordance CORPUS ( --regex", "not a regular expression"),
        ("divergence CORPUS --unit letter", "Choose word, standard, phrase, lemma or pos3"),
        ("divergence CORPUS --window 1y --step 7d", "both in days|dated to the day"),
        ("topics CORPUS --topics 1", "at least 2"),
        ("study CORPUS --out OUT --only topcs", "Near spellings: topics"),
        ("ingest nowhere.csv --out OUT", "nowhere.csv"),
        ("export CORPUS --out OUT/x.doc", "ending must be"),
    ],
)
def test_bad_input_gets_a_message(planted, tmp_path, capsys, arguments, message):
    assert (
        main(
            [
                word.replace("CORPUS", str(planted.path)).replace("OUT", str(tmp_path / "out"))
                for word in arguments.split()
            ]
        )
        == 1
    )
    error = capsys.readouterr().err
    assert any(each in error for each in message.split("|")) and "Traceback" not in error
