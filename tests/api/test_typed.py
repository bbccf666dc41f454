"""What an editor sees of the verbs and their results."""

import inspect
import subprocess
import sys

import polars as pl
import pytest
from texts import ENCODER

import diachrony as dy
from diachrony.api.calls import VERBS

CALLS = {
    "info": ((), {"by": "journal"}),
    "concordance": (("air",), {}),
    "frequency": (("oxygen",), {"by": "journal"}),
    "collocates": (("current",), {}),
    "divergence": ((), {"unit": "word", "span": "1770..1790"}),
    "compare": (("1770s", "1780s"), {"unit": "word"}),
    "entropy": ((), {}),
    "term": (("current",), {"model": ENCODER, "by": "journal", "near": "battery", "shuffles": 99, "heads": False}),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_result_declares_just_the_tables_that_it_has(planted, name):
    result = VERBS[name](planted, *CALLS[name][0], **CALLS[name][1])
    declared = {
        table
        for kind in type(result).__mro__
        for table, each in inspect.get_annotations(kind).items()
        if each in (pl.DataFrame, "pl.DataFrame")
    }
    assert declared == set(result.tables) and type(result).__name__ == inspect.signature(VERBS[name]).return_annotation


def test_a_type_checker_sees_options_and_tables(tmp_path):
    lines = [
        "import diachrony as dy",
        'dy.frequency("corpus", "air", where="journal=A", workers=2).timeline.height + 1',
        'dy.frequency("corpus", "air", shufles=9)',
        'dy.term("corpus", "air").peaks',
    ]
    (tmp_path / "program.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "program.py"]
    errors = [
        line
        for line in subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
        if ": error:" in line
    ]
    assert len(errors) == 2 and '"shufles"' in errors[0] and '"peaks"' in errors[1]


def test_a_study_hands_its_options_on_and_gathers_the_claims(planted, tmp_path):
    options = {"shuffle_by": "author", "shuffles": 99, "min_documents": 4}
    study = dy.study(planted, out=tmp_path, only="words,entropy", **options)
    for result in study.results.values():
        assert options.items() <= result.settings.items()
    assert set(pl.read_csv(tmp_path / "claims.csv")["section"]) == {"words", "entropy"}
    with pytest.raises(dy.DiachronyError, match="--shuffle-by"):
        dy.study(planted, out=tmp_path, shuffle_by="writer")
