"""Named senses for queries such as `sense:fuel`. They are told apart as the last run of `senses` told them."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.terms.encoding.encoder import Context
from diachrony.analyses.terms.usages import contexts_of
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search import senses as column
from diachrony.corpus.store.files import key_of_files, write_json
from diachrony.corpus.store.integrity import write_checked
from diachrony.errors import DiachronyError
from diachrony.studies.senses.deciding import Decision
from diachrony.studies.senses.inventory import Classifier
from diachrony.studies.senses.labels import Term
from diachrony.studies.senses.space import REACH, Space
from diachrony.wording import listed


def remember(space: Space, term: Term, precision: str, decision: Decision) -> None:
    """The exemplars are kept as text, so that they need no encoder's vectors."""
    path = space.corpus.path / "models" / "senses" / f"{term.file_name(space.corpus.language)}.json"
    if not decision.names:
        path.unlink(missing_ok=True)
        column.forget(space.corpus.store, path.stem)
        return
    senses = decision.classifier.senses.tolist()
    record = {
        "term": asdict(term),
        "model": space.recipe.model.name,
        "precision": precision,
        "names": list(decision.names.items()),
        "exemplars": [
            (sense, each.text, *each.spans[0]) for sense, each in zip(senses, decision.contexts, strict=True)
        ],
        "by_hand": decision.given,
    }
    write_json(path, record)
    column.forget(space.corpus.store, path.stem, but=_classified_file(space.corpus, path))


def _classified_file(corpus: Corpus, record: Path) -> Path:
    return column.file_of(corpus.store, record.stem, key_of_files([record]))


def make_searchable(corpus: Corpus, wanted: Iterable[str]) -> None:
    """Classify all usages of each term that has one of the `wanted` names, which may be patterns."""
    records = {path: _read(path) for path in sorted(corpus.path.glob("models/senses/senses-*.json"))}
    names = {path: [column.name_of(name) for _, name in record["names"]] for path, record in records.items()}
    needed = set()
    for name in map(column.name_of, wanted):
        having = {path for path in records if name in names[path] or not re.fullmatch(r"[\w-]+", name)}
        if not having:
            known = sorted({each for own in names.values() for each in own})
            hint = f"These have names: {listed(known, 20)}." if known else "Name one with: senses --name 1=NAME"
            raise DiachronyError(f"No sense is named {name!r}. {hint}")
        needed |= having
    for path in sorted(needed):
        if not column.is_readable(file := _classified_file(corpus, path)):
            write_checked(_classified(corpus, records[path]), file)


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except ValueError:
        raise DiachronyError(f"{path} is damaged. Delete it, and run `senses` for that word again.") from None


def _classified(corpus: Corpus, record: dict[str, Any]) -> pl.DataFrame:
    space = Space.of(corpus, record["model"], record["precision"])
    exemplars = space.directions([Context(text, ((start, end),)) for _, text, start, end in record["exemplars"]])
    classifier = Classifier(exemplars, np.array([sense for sense, *_ in record["exemplars"]]), space.cut)
    hits = Term(**record["term"]).hits(space.corpus)
    contexts = contexts_of(space.corpus, hits, REACH)
    found = classifier.classify(space.directions(contexts))[0].tolist() if contexts else []
    names = {sense: column.name_of(name) for sense, name in record["names"]}
    labels = [names.get(record["by_hand"].get(each.key, sense)) for each, sense in zip(contexts, found, strict=True)]
    return pl.DataFrame({"start": hits.start, "name": pl.Series(labels, dtype=pl.String)}).drop_nulls()
