"""How often each document uses each word, phrase, lemma or part-of-speech trigram."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.search import index, trigrams
from diachrony.corpus.search.query import Hits
from diachrony.corpus.store.integrity import read_checked, read_frame, write_array
from diachrony.corpus.store.layout import Store
from diachrony.corpus.store.shards import read_summary
from diachrony.errors import DiachronyError, TooLittleData, did_you_mean
from diachrony.folding import fold_word
from diachrony.progress import track
from diachrony.stats.sampling import ranges

UNITS = {"word": "word", "standard": "standard", "phrase": "phrase", "lemma": "lemma", "pos3": "grammar"}
UNIT_NAMES = {
    "word": "words",
    "standard": "words",
    "phrase": "words and phrases",
    "lemma": "lemmas",
    "pos3": "part-of-speech trigrams",
}
_TAG_BITS, _WORDINGS_COMPARED = 21, 50


@dataclass(frozen=True)
class Counts:
    """`matrix` is (documents, features). A feature's code is its id in the column, or three ids packed as one."""

    corpus: Corpus
    unit: str
    matrix: sparse.csr_array
    names: pl.Series
    codes: np.ndarray

    @cached_property
    def totals(self) -> np.ndarray:
        """Summed piece by piece, which spares a copy of the counts in double precision."""
        totals, step = np.zeros(len(self.codes)), max(1 << 20, len(self.codes))
        for first in range(0, self.matrix.nnz, step):
            totals += np.bincount(self.matrix.indices[first:][:step], self.matrix.data[first:][:step], len(totals))
        return totals

    @cached_property
    def sizes(self) -> np.ndarray:
        """Each document's sum. SciPy's own would first copy and sort the counts."""
        bounds = self.matrix.indptr
        return np.array([self.matrix.data[low:high].sum(dtype=np.float64) for low, high in pairwise(bounds)])

    def only(self, features: np.ndarray) -> Counts:
        """The features at these places, in this order."""
        return Counts(self.corpus, self.unit, self.matrix[:, features], self.names[features], self.codes[features])

    def _recounted(self, corpus: Corpus, chosen: Callable[[int, np.ndarray], np.ndarray]) -> sparse.csr_array:
        """As `matrix`, for the codes that are `chosen` from each document's, given its place in `corpus`."""
        column = corpus.column(UNITS[self.unit])
        codes, places = pl.Series(self.codes, dtype=pl.Int64), pl.int_range(len(self.codes), dtype=pl.Int32, eager=True)

        def of_document(document: int) -> np.ndarray:
            first = corpus.starts[document]
            return chosen(document, _codes(corpus.store, column, self.unit, first, first + corpus.sizes[document]))

        def count_stretch(documents: np.ndarray) -> sparse.csr_array:
            found = [of_document(each) for each in documents]
            feature = (
                pl.Series(np.concatenate(found), dtype=pl.Int64).replace_strict(codes, places, default=-1).to_numpy()
            )
            row, counted = np.repeat(np.arange(len(documents), dtype=np.int32), list(map(len, found))), feature >= 0
            ones = np.ones(int(counted.sum()), np.float32)
            return sparse.csr_array((ones, (row[counted], feature[counted])), (len(documents), len(codes)))

        return sparse.vstack(list(run_threads(count_stretch, corpus.stretches())), format="csr")

    def in_passages(self, offsets: np.ndarray, lengths: np.ndarray) -> sparse.csr_array:
        """As `matrix`, for one passage of each document: `lengths` tokens from its token `offsets` on."""
        return self._recounted(self.corpus, lambda document, codes: codes[offsets[document] :][: lengths[document]])

    def without(self, words: np.ndarray, documents: np.ndarray) -> Counts:
        """The counts in some documents, given in order, but for the features that hold one of the printed `words`."""
        corpus, ids = (
            self.corpus.subset(np.isin(np.arange(len(self.corpus)), documents)),
            self.corpus.column("word").ids,
        )

        def kept(document: int, codes: np.ndarray) -> np.ndarray:
            is_out = words[ids[corpus.starts[document] :][: len(codes)]]
            if self.unit == "pos3":
                is_out = is_out | np.roll(is_out, -1) | np.roll(is_out, -2)
            return codes[~is_out]

        counts = Counts(corpus, self.unit, self._recounted(corpus, kept), self.names, self.codes)
        return counts.only(np.flatnonzero(counts.totals))

    def place(self, name: str) -> int:
        found = self.names.index_of(name if self.unit == "pos3" else fold_word(name, self.corpus.language))
        if found is None:
            near = did_you_mean(name, self.names.filter(self.names.str.starts_with(name[:1])))
            raise DiachronyError(f"{name!r} is not among the {UNIT_NAMES[self.unit]} counted here.{near}")
        return found

    def query(self, name: pl.Expr) -> pl.Expr:
        """The query that finds a feature in the text."""
        return query_for(self.unit, name)

    def find(self, features: np.ndarray, documents: np.ndarray) -> Hits:
        """For each feature, an occurrence in the document beside it, which must hold it.

        It is the middle one, and for a trigram the middle one of those that have its commonest wording there.
        """
        corpus, starts = self.corpus, np.zeros(len(features), np.int64)
        column, words = corpus.column(UNITS[self.unit]), corpus.column("word")
        order = np.argsort(documents, kind="stable")
        for places in np.split(order, np.flatnonzero(np.diff(documents[order])) + 1) if len(order) else []:
            first = corpus.starts[documents[places[0]]]
            codes = _codes(corpus.store, column, self.unit, first, first + corpus.sizes[documents[places[0]]])
            for place in places:
                found = first + np.flatnonzero(codes == self.codes[features[place]])
                if self.unit == "pos3":
                    wordings = [words.ids[each : each + 3].tobytes() for each in found[:_WORDINGS_COMPARED].tolist()]
                    commonest = Counter(wordings).most_common(1)[0][0]
                    found = found[np.flatnonzero([each == commonest for each in wordings])]
                starts[place] = found[len(found) // 2]
        return hits_at(corpus, self.unit, documents, starts)


def hits_at(corpus: Corpus, unit: str, documents: np.ndarray, starts: np.ndarray) -> Hits:
    """The features that start at some positions, each with all its tokens."""
    column, lengths = corpus.column(UNITS[unit]), np.full(len(starts), 3 if unit == "pos3" else 1)
    ends = (corpus.starts + corpus.sizes)[documents]
    for place in np.flatnonzero(column.is_split[column.ids[starts]]):
        while starts[place] + lengths[place] < ends[place] and not column.ids[starts[place] + lengths[place]]:
            lengths[place] += 1
    return Hits(documents, starts, lengths, np.zeros_like(starts))


def _codes(store: Store, column: index.Column, unit: str, first: int, stop: int) -> np.ndarray:
    """The feature that starts at each position from `first` to `stop`, which bound whole sentences. 0 is none."""
    ids = column.ids[first:stop]
    if unit != "pos3":
        return ids
    wide = np.append(ids, [0, 0]).astype(np.int64)
    codes = (wide[:-2] << 2 * _TAG_BITS) | (wide[1:-1] << _TAG_BITS) | wide[2:]
    codes[(wide[:-2] == 0) | (wide[1:-1] == 0) | (wide[2:] == 0)] = 0
    starts = index.sentence_starts(store)
    ends = starts[np.searchsorted(starts, first, "right") : np.searchsorted(starts, stop, "right")] - first
    codes[ends - 1] = codes[np.maximum(ends - 2, 0)] = 0
    return codes


def _sizes(store: Store, shard: int) -> np.ndarray:
    """The number of tokens in each of a shard's documents that has any."""
    sizes = np.array(read_summary(store.shard(store.manifest.shards[shard].name))["n_tokens"])
    return sizes[sizes > 0]


def _stored(store: Store, column: index.Column, unit: str) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Counts for every document in the shards, with each row's first position and each column's code."""

    def count_shard(number: int) -> tuple[np.ndarray, ...]:
        first, stop = store.shard_starts[number : number + 2]
        sizes = _sizes(store, number)
        codes = _codes(store, column, unit, first, stop)
        distinct, local = np.unique(codes, return_inverse=True) if unit == "pos3" else (None, codes)
        pairs, counts = np.unique(np.repeat(np.arange(len(sizes)) << 32, sizes) | local, return_counts=True)
        features = pairs & 0xFFFFFFFF
        features = features.astype(np.int32) if distinct is None else distinct[features]
        return first + np.cumsum(sizes) - sizes, np.bincount(pairs >> 32), features, counts.astype(np.float32)

    def write(folder: Path) -> None:
        n_shards = len(store.manifest.shards)
        parts = list(track(run_threads(count_shard, range(n_shards)), f"Counting {UNIT_NAMES[unit]}", n_shards))
        firsts, widths, features, counts = map(np.concatenate, zip(*parts, strict=True))
        codes = np.unique(features) if unit == "pos3" else np.arange(len(column.names))
        features = np.searchsorted(codes, features).astype(np.int32) if unit == "pos3" else features
        pl.DataFrame({"first": firsts, "width": widths}).write_parquet(folder / "rows.parquet")
        for name, array in {"codes": codes, "features": features, "counts": counts}.items():
            write_array(folder / f"{name}.npy", array)

    def read(folder: Path) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
        rows = read_frame(folder / "rows.parquet")
        codes, features, counts = (
            np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("codes", "features", "counts")
        )
        ends = np.append(0, rows["width"].cum_sum()).astype(np.int32 if len(counts) < 2**31 else np.int64)
        return sparse.csr_array((counts, features, ends), (rows.height, len(codes))), rows["first"].to_numpy(), codes

    return store.derived(f"counts-{unit}", column.key, write, read)


def all_counts(corpus: Corpus, unit: str) -> Counts:
    """Every token counted, with features in the store's order."""
    if unit not in UNITS:
        raise DiachronyError(f"--unit {unit!r} is unknown. Choose word, standard, phrase, lemma or pos3.")
    return _all_counts(corpus, unit, corpus.column(UNITS[unit]).key)


@lru_cache(maxsize=1)
def _all_counts(corpus: Corpus, unit: str, column_key: str) -> Counts:
    """The key tells the cache when a correction has changed the column."""
    column = corpus.column(UNITS[unit])
    matrix, firsts, codes = _stored(corpus.store, column, unit)
    names = column.names
    if unit == "pos3":
        tags = [names.gather((codes >> shift * _TAG_BITS) & (2**_TAG_BITS - 1)) for shift in (2, 1, 0)]
        names = tags[0] + " " + tags[1] + " " + tags[2]
    return Counts(corpus, unit, matrix[np.searchsorted(firsts, corpus.starts)], names, np.asarray(codes))


def count(corpus: Corpus, unit: str, *, min_count: int = 5, all_tokens: bool = False) -> Counts:
    """The features that occur `min_count` times in the corpus, in alphabetical order.

    Unless `all_tokens`, debris, numbers and symbols are left out, and among words also stops and single Latin letters.
    """
    counts = all_counts(corpus, unit)
    wanted = (counts.totals >= max(min_count, 1)) & (counts.codes != 0)
    if not all_tokens:
        wanted &= trigrams.of_prose(corpus, counts.names) if unit == "pos3" else corpus.column(unit).is_word
    if not wanted.any():
        raise TooLittleData(f"None of the {UNIT_NAMES[unit]} occurs {min_count} times. Lower --min-count.")
    features = np.flatnonzero(wanted)
    return counts.only(features[counts.names[features].arg_sort().to_numpy()])


def forms_matching(corpus: Corpus, pattern: str) -> np.ndarray:
    """For each document, how many of its tokens match a regular expression as they are written."""
    store = corpus.store

    def count_shard(number: int) -> pl.DataFrame:
        folder, sizes = store.shard(store.manifest.shards[number].name), _sizes(store, number)
        matching = read_checked(folder / "types.parquet", ["form"])["form"].str.contains(pattern).to_numpy()
        found = matching.take(read_checked(folder / "tokens.parquet", ["type"])["type"].to_numpy())
        firsts = np.cumsum(sizes) - sizes
        counts = np.add.reduceat(found, firsts, dtype=np.int64)
        return pl.DataFrame({"first": store.shard_starts[number] + firsts, "count": counts})

    def write(folder: Path) -> None:
        pl.concat(run_threads(count_shard, range(len(store.manifest.shards)))).write_parquet(folder / "rows.parquet")

    rows = store.derived("matching", pattern, write, lambda folder: read_frame(folder / "rows.parquet"))
    return rows["count"].to_numpy()[np.searchsorted(rows["first"].to_numpy(), corpus.starts)]


def running_text(corpus: Corpus, unit: str, numbers: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The documents' tokens in order, some documents at a time, as `numbers` numbers their ids. -1 leaves a token out.

    With each stretch come the bounds of its documents and of its sentences, counted in the tokens that are kept.
    """
    ids, sentences = corpus.column(unit).ids, index.sentence_starts(corpus.store)
    for documents in corpus.stretches():
        starts, sizes = corpus.starts[documents], corpus.sizes[documents]
        words = numbers[ids[ranges(starts, sizes)]]
        before, firsts = np.append(0, np.cumsum(words >= 0)), np.append(0, np.cumsum(sizes))
        low, high = np.searchsorted(sentences, [starts, starts + sizes])
        opening = sentences[ranges(low, high - low)] + np.repeat(firsts[:-1] - starts, high - low)
        yield words[words >= 0].astype(np.uint32), before[firsts], before[np.append(opening, len(words))]


def numbering(corpus: Corpus, unit: str, names: pl.Series) -> np.ndarray:
    """For each id of a column, its name's place in `names`, or -1."""
    places = pl.DataFrame({"name": names}).with_row_index("place")
    found = pl.DataFrame({"name": corpus.column(unit).names}).join(places, on="name", how="left", maintain_order="left")
    return found["place"].cast(pl.Int32).fill_null(-1).to_numpy()


def vocabulary(corpus: Corpus, unit: str, wanted: np.ndarray, min_count: int) -> pl.Series:
    """Those `wanted` names of a column that occur `min_count` times, the most frequent first."""
    names, totals = corpus.column(unit).names, np.zeros(len(wanted), np.int64)
    for documents in corpus.stretches():
        totals += np.bincount(
            corpus.column(unit).ids[ranges(corpus.starts[documents], corpus.sizes[documents])], minlength=len(names)
        )
    table = pl.DataFrame({"word": names, "count": totals}).filter(wanted & (totals >= max(min_count, 1)))
    return table.sort("count", "word", descending=[True, False])["word"]


def query_for(unit: str, name: pl.Expr) -> pl.Expr:
    """The query that finds a feature of some unit in the text."""
    if unit == "pos3":
        return "grammar:" + name.str.replace_all(" ", " grammar:", literal=True)
    return {"lemma": "lemma:" + name, "standard": "standard:" + name}.get(unit, name)
