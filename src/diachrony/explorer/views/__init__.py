"""The views of an open study. Each turns an address into a page, from the library's own results."""

from diachrony.explorer.views import (
    change,
    collection,
    document,
    findings,
    overview,
    search,
    senses,
    spellings,
    term,
    topics,
    words,
)

VIEWS = {
    "findings": findings.FINDINGS,
    "overview": overview.OVERVIEW,
    "spellings": spellings.SPELLINGS,
    "search": search.SEARCH,
    "senses": senses.SENSES,
    "term": term.TERM,
    "change": change.CHANGE,
    "compare": change.COMPARE,
    "style": change.STYLE,
    "variety": change.VARIETY,
    "topics": topics.TOPICS,
    "words": words.WORDS,
    "collection": collection.COLLECTION,
    "document": document.DOCUMENT,
}
