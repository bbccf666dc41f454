"""Study how words, concepts and style change in dated text."""

from diachrony.api.corpora import export, info, ingest, open, spellings
from diachrony.api.divergences import compare, divergence, entropy, style
from diachrony.api.lookups import collocates, concordance, frequency
from diachrony.api.models import scan, topics, vectors
from diachrony.api.studies import demo, repeat, study
from diachrony.api.terms import adapt, senses, term
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.explorer.serving import explore
from diachrony.version import __version__

__all__ = [
    "DiachronyError",
    "TooLittleData",
    "__version__",
    "adapt",
    "collocates",
    "compare",
    "concordance",
    "demo",
    "divergence",
    "entropy",
    "explore",
    "export",
    "frequency",
    "info",
    "ingest",
    "open",
    "repeat",
    "scan",
    "senses",
    "spellings",
    "study",
    "style",
    "term",
    "topics",
    "vectors",
]
