"""The files of a corpus that users change, and that can shape a result. Each is named by a pattern."""

from collections.abc import Sequence
from pathlib import Path

from diachrony.api.results import Result
from diachrony.api.sense_queries import MAY_NAME_A_SENSE
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.files import versions

ENCODING = ("term", "senses", "scan")
CORRECTIONS, TOPICS, SENSES = ["names/spellings.csv"], ["fields/*.parquet", "names/topics-*"], ["names/senses-*"]


def patterns_of(result: Result) -> list[str]:
    """The corrections of spellings, the result's own names or labels, and those of any sense that it asks for."""
    paths = [getattr(result.analysis, name, None) for name in ("names_file", "labels_file")]
    asks_for_sense = MAY_NAME_A_SENSE.search(str(list(result.call.arguments.values())))
    return [*CORRECTIONS, *(f"names/{Path(path).name}" for path in paths if path), *(SENSES if asks_for_sense else [])]


def versions_of(corpus: Corpus, patterns: Sequence[str]) -> object:
    return versions(path for pattern in patterns for path in corpus.path.glob(pattern))
