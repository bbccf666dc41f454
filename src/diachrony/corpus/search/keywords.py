"""`--keyword`: take only the documents in whose text or title a query has a match.

Texts that have the query's letters become a small corpus of their own, which is searched like any other. A paragraph
is tried before its whole text, so that hardly any document is tokenised twice.
"""

import re
import tempfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from diachrony.corpus import executor
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.matching.parsing import parse
from diachrony.corpus.search.matching.patterns import Near, Phrase, Series, Value
from diachrony.corpus.search.query import search
from diachrony.corpus.store.files import UNFINISHED
from diachrony.corpus.store.ingesting import NothingUsable, ingest_documents
from diachrony.corpus.store.layout import Manifest
from diachrony.errors import DiachronyError
from diachrony.folding import GREEK, fold
from diachrony.progress import Silent, listening
from diachrony.sources.cleaning.repairs import clean
from diachrony.sources.cleaning.spelling import Spelling
from diachrony.sources.records import Document, Problem

_CHARACTERS_A_BATCH = 2_000_000
# Capitals spell ß and Greek otherwise, and texts that were tokenised before have "do n't".
_SURE_LETTERS = re.compile(rf"(?:(?!n't|ss)[^\W_ß{GREEK}\u0e00-\U0010ffff])+|[^\W_{GREEK}ßsn]")


@dataclass(frozen=True)
class _Job:
    documents: list[Document]
    keywords: Sequence[str]
    settings: Manifest
    folder: Path


def check_keywords(keywords: Sequence[str]) -> None:
    for keyword in keywords:
        if not keyword.strip(' "*|'):
            raise DiachronyError("--keyword is empty. Give a word, a phrase or a prefix such as phlogist*.")
        parse(keyword)


def with_keywords(
    items: Iterable[Document | Problem], keywords: Sequence[str], settings: Manifest, folder: Path, tally: Counter[str]
) -> Iterator[Document | Problem]:
    """Pass on the documents that hold a keyword, and count the others. The small corpora are made in `folder`."""
    waiting: deque[list[Document | Problem]] = deque()

    def jobs() -> Iterator[_Job]:
        for batch in _batches(items):
            waiting.append(batch)
            yield _Job([item for item in batch if isinstance(item, Document)], keywords, settings, folder)

    for found in executor.run(_holding, jobs()):
        holds = iter(found)
        for item in waiting.popleft():
            if isinstance(item, Problem) or next(holds):
                yield item
            else:
                tally["without_keyword"] += 1


def _batches(items: Iterable[Document | Problem]) -> Iterator[list[Document | Problem]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item.text) if isinstance(item, Document) else 0
        if size >= _CHARACTERS_A_BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _holding(job: _Job) -> list[bool]:
    """Which of the documents hold a keyword."""
    language, query = job.settings.language, tuple(part for keyword in job.keywords for part in parse(keyword))
    signs, spelling = [_signs_of(part, language) for part in query], Spelling(job.settings.spelling, language)

    def may_match(text: str) -> bool:
        folded = fold(text, language)
        return any(all(sign.search(folded) for sign in each) for each in signs)

    excerpts, wholes = [], []
    for number, document in enumerate(job.documents):
        bare = replace(document, id=str(number), metadata={}, page_offsets=[])
        title = clean(document.metadata.get("title", ""), (), spelling).text
        text = document.text if document.tokens else clean(document.text, (), spelling).text
        likely = [title] if may_match(title) else []
        if document.tokens or may_match(text):
            wholes.append(replace(bare, text=text))
            # Without signs, no paragraph is likelier than another. Imported tokens belong to the whole text.
            if all(signs) and not document.tokens:
                likely += islice(filter(may_match, text.split("\n\n")), 1)
        excerpts += [replace(bare, id=f"{number} {place}", text=each, tokens=None) for place, each in enumerate(likely)]
    found = _matching(excerpts, job)
    found |= _matching([each for each in wholes if int(each.id) not in found], job)
    return [number in found for number in range(len(job.documents))]


def _signs_of(part: Phrase | Near, language: str) -> list[re.Pattern[str]]:
    """What a folded text must have for this part of a query to match in it. None are known for CQL's operators."""
    patterns = part.pattern.patterns if isinstance(part, Phrase) and isinstance(part.pattern, Series) else ()
    words = [
        each.text
        for each in patterns
        if isinstance(each, Value) and each.attribute == "word" and each.syntax != "regex"
    ]
    signs = []
    for word in (fold(word, language) for word in words):
        if re.fullmatch("[a-z]+", word) and "ss" not in word:
            signs.append(f"{word}(?<![a-z]{word})(?![a-z](?!'t))")  # The query may be for the do of don't.
        else:
            signs += _SURE_LETTERS.findall(word)
    return list(map(re.compile, signs))


def _matching(documents: list[Document], job: _Job) -> set[int]:
    """The numbers with which the ids of the matching documents begin. Their texts are cleaned and respelled already."""
    if not documents:
        return set()
    settings = replace(job.settings, spelling={})
    with (
        tempfile.TemporaryDirectory(UNFINISHED, ".keywords-", job.folder, ignore_cleanup_errors=True) as folder,
        executor.in_this_process(),
        listening(Silent()),
    ):
        try:
            ingest_documents(documents, Path(folder), settings, mode="replace", fingerprint=None, tally=Counter())
        except NothingUsable:
            return set()
        corpus = Corpus.open(folder)
        ids = corpus.documents["id"]
        matched = [each for keyword in job.keywords for each in ids.filter(search(corpus, keyword).counts > 0)]
    return {int(each.split()[0]) for each in matched}
