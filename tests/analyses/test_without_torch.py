import json
import shutil

import pytest
from texts import ENCODER

import diachrony as dy
from diachrony.analyses.terms.encoding import models


def test_what_needs_pytorch_says_how_to_get_it(planted, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda _: None)
    other = shutil.copytree(models.find_model(ENCODER).folder, tmp_path / "other")
    config = json.loads((other / "config.json").read_text())
    (other / "config.json").write_text(json.dumps(config | {"hidden_act": "relu"}))
    with pytest.raises(dy.DiachronyError, match=r"other' needs PyTorch.*pip install \"\.\[torch\]\""):
        dy.term(planted, "current", model=other)
    with pytest.raises(dy.DiachronyError, match="`adapt` needs PyTorch"):
        dy.adapt(planted, out=tmp_path / "adapted", model=ENCODER)
    assert models.best_device() == "cpu"
