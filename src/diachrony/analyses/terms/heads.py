"""The words that a term depends on, and those that depend on it. Only the term's sentences are parsed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.corpus import executor
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search import index
from diachrony.corpus.search.query import Hits
from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import cached_frame, read_checked, read_rows
from diachrony.corpus.store.shards import read_imported
from diachrony.corpus.tags import pipelines
from diachrony.corpus.tags.tagger import spacy_documents, with_plain_forms
from diachrony.errors import TooLittleData
from diachrony.progress import track
from diachrony.stats.sampling import ranges

ROLES = ("head", "modifier", "argument")
_SENTENCES_A_JOB = 500
_CONTENT = {"NOUN", "PROPN", "VERB", "ADJ", "ADV"}
_COORDINATED = {"conj", "cj"}
# Subjects and objects, in the labels of Universal Dependencies, of spaCy's English and of the German TIGER corpus.
_ARGUMENTS = {"nsubj", "nsubjpass", "obj", "dobj", "iobj", "dative", "obl", "agent", "attr", "sb", "oa", "da"}
_PARSE = ["lemma", "pos", "head", "relation"]
LINKS = {"usage": pl.Int64, "role": pl.String, "relation": pl.String, "lemma": pl.String}


@dataclass(frozen=True)
class _Job:
    """`tokens` holds whole sentences, cut at `bounds`."""

    path: Path
    pipeline: Path
    tokens: pl.DataFrame
    bounds: np.ndarray


def _kept_parse(job: _Job) -> pl.DataFrame:
    return cached_frame(job.path, lambda: _parse(job))


def _parse(job: _Job) -> pl.DataFrame:
    """A row a token, with `head` counted from the token itself."""
    nlp = pipelines.load(job.pipeline, ("ner", "senter", "entity_ruler", "entity_linker", "textcat"))
    rows = [
        (token.lemma_ or token.text, token.pos_, token.head.i - token.i, token.dep_)
        for sentence in nlp.pipe(spacy_documents(with_plain_forms(job.tokens), job.bounds, nlp), batch_size=64)
        for token in sentence
    ]
    table = pl.DataFrame(rows, schema=_PARSE, orient="row")
    if not (table["relation"] != "").any():
        raise TooLittleData(f"The spaCy pipeline {nlp.meta['name']!r} has no parser. Name another with --pipeline.")
    return table


def _sentence_tokens(corpus: Corpus, starts: np.ndarray, stops: np.ndarray) -> pl.DataFrame:
    """The tokens of sentences given in rising order, with their imported dependencies where they have any."""
    store, tables = corpus.store, []
    shards = np.searchsorted(store.shard_starts, starts, "right") - 1
    first_tokens = np.sort(corpus.starts)
    for number in np.unique(shards):
        folder, own = store.shard(store.manifest.shards[number].name), shards == number
        positions = ranges(starts[own], (stops - starts)[own])
        rows = positions - store.shard_starts[number]
        tokens = read_rows(folder / "tokens.parquet", ["type", "start", "end"], rows)
        tokens = tokens.with_columns(read_checked(folder / "types.parquet")["form"].gather(tokens["type"]))
        changes = corpus.standard.within(starts[own], stops[own]).filter(pl.col("kind") != "debris")
        # The parser needs a word in every place, so a dash stands for a token that has gone.
        forms = changes["form"].str.replace("^$", "-").str.replace(r"^.* ", "")
        tokens = tokens.with_columns(tokens["form"].scatter(np.searchsorted(positions, changes["position"]), forms))
        if (given := read_imported(folder)) is not None:
            within = positions - first_tokens[np.searchsorted(first_tokens, positions, "right") - 1]
            lemma, pos = pl.col("lemma").fill_null(tokens["form"]), pl.col("pos").fill_null("")
            tokens = tokens.hstack(given[rows].select(lemma, pos, pl.col("head") - pl.Series(within), "relation"))
        tables.append(tokens)
    empty = pl.DataFrame(schema={"lemma": pl.String, "pos": pl.String, "head": pl.Int64, "relation": pl.String})
    return pl.concat([*tables, empty], how="diagonal_relaxed")


def _parsed(corpus: Corpus, starts: np.ndarray, stops: np.ndarray, pipeline: str | None) -> pl.DataFrame:
    tokens, lengths = _sentence_tokens(corpus, starts, stops), stops - starts
    unparsed = np.logical_or.reduceat(tokens["head"].is_null().to_numpy(), np.cumsum(lengths) - lengths)
    if not unparsed.any():
        return tokens.select(_PARSE)
    folder = pipelines.locate(pipeline or corpus.store.manifest.pipeline)
    needed = np.repeat(unparsed, lengths)
    plain, bounds, jobs = tokens.filter(needed).select("form", "start", "end"), np.cumsum([0, *lengths[unparsed]]), []
    for first in range(0, len(bounds) - 1, _SENTENCES_A_JOB):
        own = bounds[first : first + _SENTENCES_A_JOB + 1]
        part = plain[int(own[0]) : int(own[-1])]
        name = key(pipelines.identity(folder), part.write_csv(), (own - own[0]).tolist())
        jobs.append(_Job(corpus.store.layer("parses", f"{name}.parquet"), folder, part, own - own[0]))
    spread = map if all(job.path.is_file() for job in jobs) else executor.run
    made = pl.concat(list(track(spread(_kept_parse, jobs), "Parsing the term's sentences, in batches", len(jobs))))
    order = np.argsort(np.concatenate([np.flatnonzero(needed), np.flatnonzero(~needed)]))
    return pl.concat([made, tokens.filter(~needed).select(_PARSE)], how="vertical_relaxed")[order]


def dependencies(corpus: Corpus, hits: Hits, pipeline: str | None) -> pl.DataFrame:
    """A row for each content word linked to a usage: `usage`, `role`, `relation` and `lemma`."""
    low, high = index.sentence_bounds(corpus.store, hits.start)
    starts, first, sentence = np.unique(low, return_index=True, return_inverse=True)
    parse = _parsed(corpus, starts, high[first], pipeline)
    parse = parse.with_columns(lemma=index.folded(parse["lemma"], corpus.language))
    bounds = np.cumsum([0, *(high[first] - starts)])
    columns = [parse[name].to_list() for name in _PARSE]
    rows = []
    for usage, number in enumerate(sentence.tolist()):
        tree = _Tree(*(column[bounds[number] : bounds[number + 1]] for column in columns))
        start = int(hits.start[usage] - low[usage])
        rows += [(usage, *link) for link in tree.links(range(start, min(start + hits.length[usage], len(tree.lemmas))))]
    return pl.DataFrame(rows, schema=LINKS, orient="row")


class _Tree:
    def __init__(self, lemmas: list[str], classes: list[str], steps: list[int], relations: list[str | None]) -> None:
        self.lemmas, self.classes = lemmas, classes
        self.relations = [relation or "" for relation in relations]
        self.heads = [place + step if 0 <= place + step < len(steps) else place for place, step in enumerate(steps)]

    def _is_content(self, place: int) -> bool:
        return self.classes[place] in _CONTENT and len(self.lemmas[place]) > 1 and self.lemmas[place][0].isalpha()

    def _children(self, place: int) -> list[int]:
        return [child for child, head in enumerate(self.heads) if head == place != child]

    def links(self, term: range) -> list[tuple[str, str, str]]:
        """Prepositions are passed through and named as the relation, and a conjunct takes the head of the first."""
        root = next((place for place in reversed(term) if self.heads[place] not in term), term[-1])
        links, place = [], root
        for _ in self.heads:
            if self.relations[place] not in _COORDINATED and self.classes[place] != "CCONJ":
                break
            place = self.heads[place]
        head, relation = self.heads[place], self.relations[place]
        if self.classes[head] == "ADP":
            head, relation = self.heads[head], self.lemmas[head]
        if head != place and head not in term and self._is_content(head):
            links.append(("head", relation, self.lemmas[head]))
        for child in self._children(root):
            relation = self.relations[child]
            if child in term or relation in _COORDINATED:
                continue
            through = self.classes[child] == "ADP"
            is_argument = relation.split(":")[0] in _ARGUMENTS or (through and self.classes[root] in ("VERB", "NOUN"))
            for linked in self._children(child) if through else [child]:
                if self._is_content(linked):
                    role = "argument" if is_argument else "modifier"
                    links.append((role, self.lemmas[child] if through else relation, self.lemmas[linked]))
        return links


def shares(links: pl.DataFrame, period: np.ndarray, frame: pl.DataFrame) -> pl.DataFrame:
    """Each lemma's count and share among the links of its role, by period."""
    table = links.with_columns(period=period[links["usage"].to_numpy()])
    table = table.group_by("period", "role", "lemma").agg(count=pl.len(), relation=pl.col("relation").mode().min())
    table = table.with_columns(share=pl.col("count") / pl.col("count").sum().over("period", "role"))
    table = table.sort("period", "role", "count", "lemma", descending=[False, False, True, False])
    return frame[table["period"]].hstack(table.drop("period"))
