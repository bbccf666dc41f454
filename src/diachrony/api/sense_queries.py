"""Before a verb searches for a named sense, every usage of that sense's word must be classified."""

import re
from collections.abc import Mapping
from typing import Any

from diachrony.api.options import many
from diachrony.api.selecting import opened
lazy from diachrony.corpus.corpus import Corpus
lazy from diachrony.corpus.search.matching.parsing import parse
lazy from diachrony.corpus.search.matching.patterns import values
lazy from diachrony.studies.senses.named import make_searchable

_TAKE_QUERIES = ("query", "queries", "near", "words", "term")
MAY_NAME_A_SENSE = re.compile(r"sense\s*(:|!?=)", re.IGNORECASE)


def prepare(arguments: Mapping[str, Any]) -> None:
    """`arguments` are those of a verb that starts from a corpus."""
    queries = [each for name in _TAKE_QUERIES for each in many(arguments.get(name)) if isinstance(each, str)]
    wanted = [
        value.text
        for query in filter(MAY_NAME_A_SENSE.search, queries)
        for value in values(parse(query, regex=arguments.get("regex", False)))
        if value.attribute == "sense"
    ]
    if wanted:
        corpus = arguments["corpus"]
        make_searchable(corpus if isinstance(corpus, Corpus) else opened(corpus), wanted)
