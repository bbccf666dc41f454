"""Trace a term: find and encode its usages, cluster them, measure them over time, and gather the tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.terms import claims, clusters, heads, measures, neighbours
from diachrony.analyses.terms.encoding.cache import UsageVectors
from diachrony.analyses.terms.encoding.choice import choose_recipe
from diachrony.analyses.terms.explain import explain
from diachrony.analyses.terms.fits import cached_fit
from diachrony.analyses.terms.measures import Encoded, Measured
from diachrony.analyses.terms.usages import Usages, contexts_of, find_usages
from diachrony.analysis import Analysis, Periodic, Tables, at_least, at_most, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search import uptake
from diachrony.corpus.search.passages import passages
from diachrony.corpus.selection import periods
from diachrony.corpus.selection.periods import When
from diachrony.errors import DiachronyError, TooLittleData, did_you_mean
from diachrony.folding import fold_word
from diachrony.inference.chance import Chance, Testing
from diachrony.inference.claims import claims_table
from diachrony.inference.courses import Timeline
from diachrony.inference.dating import Date
from diachrony.stats import clustering
from diachrony.wording import plural

_RATE_SHUFFLES = 199


@dataclass(frozen=True, kw_only=True)
class Settings(Testing):
    query: str
    period: When
    model: str | None
    layers: str | int
    precision: str
    max_usages: int
    all_usages: bool
    clusters: int
    affinity_cap: int
    min_documents: int
    min_usages: int
    rolling: int | None
    near: tuple[str, ...]
    explain: When
    heads: bool
    pipeline: str | None
    case_sensitive: bool
    regex: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(0, affinity_cap=self.affinity_cap)
        at_least(1, shuffles=self.shuffles, max_usages=self.max_usages, rolling=self.rolling)
        at_least(2, clusters=self.clusters, min_documents=self.min_documents, min_usages=self.min_usages)
        at_most(200, clusters=self.clusters)
        at_most(20_000, affinity_cap=self.affinity_cap)


@dataclass(frozen=True, kw_only=True)
class Part(Analysis[Settings]):
    """The measures of all documents, or of one group. `taken` marks its usages."""

    measured: Measured = field(repr=False)
    taken: np.ndarray = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class TermAnalysis(Periodic[Settings]):
    """`most_a_period` is None unless the usages are a sample."""

    model: str
    model_identity: str
    layers: list[int]
    arithmetic: str
    n_usages: int
    n_usages_all: int
    most_a_period: int | None
    n_affinity_clusters: int | None
    names_file: str
    breaks: list[Date]
    trace: Trace = field(repr=False)


def trace(corpus: Corpus, settings: Settings, breaks: np.ndarray) -> TermAnalysis:
    """`breaks` are the days on which the quality of the text breaks."""
    query = settings.query
    usages = find_usages(
        corpus,
        query,
        period=settings.period,
        most=None if settings.all_usages else settings.max_usages,
        min_usages=settings.min_usages,
        seed=settings.seed,
        case_sensitive=settings.case_sensitive,
        regex=settings.regex,
    )
    _require_a_period(usages, query, settings)
    chance = Chance.of(usages.corpus, settings)
    recipe = choose_recipe(corpus, settings.model, settings.layers, settings.precision)
    stored = UsageVectors(corpus, recipe, contexts_of(usages.corpus, usages.hits), words=True)
    vectors = stored.vectors()
    known = np.isfinite(vectors).all(axis=1)
    if not known.any():
        raise DiachronyError(f"The model {recipe.model.name!r} has no subwords for {query!r}. Choose another --model.")
    if not known.all():
        usages.notes.append(f"Left out: {(~known).sum():,} usages for which the model's tokenizer has no subword.")
        usages, vectors = replace(usages, hits=usages.hits[known]), vectors[known]
        stored = UsageVectors(corpus, recipe, contexts_of(usages.corpus, usages.hits), words=True)
    return Trace(usages, vectors, chance, settings, stored, breaks).analysis()


def _require_a_period(usages: Usages, query: str, settings: Settings) -> None:
    period, n = usages.period, len(usages.periods)
    n_documents = np.bincount(period[np.unique(usages.hits.document, return_index=True)[1]], minlength=n)
    if ((np.bincount(period, minlength=n) >= settings.min_usages) & (n_documents >= settings.min_documents)).any():
        return
    n_usages, n_holders = len(usages.matches), int((usages.matches.counts > 0).sum())
    found = f"{query!r} has {plural(n_usages, 'usage')} in {plural(n_holders, 'document')}"
    needed = f"{settings.min_usages} usages in {settings.min_documents} documents"
    if n_usages < settings.min_usages or n_holders < settings.min_documents:
        raise TooLittleData(f"{found}, and a measure needs {needed}. Read the usages with `diachrony concordance`.")
    raise TooLittleData(
        f"{found}, and no period has the {needed} that a measure needs. Give a longer --period, or read the usages "
        "with `diachrony concordance`."
    )


class Trace:
    """A term's encoded usages, and everything that is worked out from them."""

    def __init__(
        self,
        usages: Usages,
        vectors: np.ndarray,
        chance: Chance,
        settings: Settings,
        stored: UsageVectors,
        breaks: np.ndarray,
    ) -> None:
        self.usages, self.settings, self._chance, self._stored = usages, settings, chance, stored
        self._breaks = breaks
        self._groups: Mapping[str, Part] = {}
        fitted, self.names_file, notes = clusters.k_means_clusters(
            usages, vectors, settings.query, stored, settings.clusters, settings.seed
        )
        self.notes = [*usages.notes, *notes]
        labels, self.clusters = clusters.named(usages, fitted, self.names_file)
        found = {"": labels}
        if settings.affinity_cap:
            affinity, notes = clusters.affinity_clusters(usages, vectors, settings.affinity_cap, settings.seed)
            self.notes += notes
            if affinity is not None:
                found["_ap"] = affinity
        document, n_clusters = usages.hits.document, {name: int(each.max()) + 1 for name, each in found.items()}
        self.encoded = Encoded(vectors, usages.period, document, chance[document], found, n_clusters)
        self.links = self._links()
        if len(vectors) > measures.AID_USAGES:
            self.notes.append(f"AID and its band use the pairs in a sample of {measures.AID_USAGES:,} usages.")

    def _links(self) -> pl.DataFrame:
        try:
            if self.settings.heads:
                return heads.dependencies(self.usages.corpus, self.usages.hits, self.settings.pipeline)
        except DiachronyError as error:
            if self.settings.pipeline:
                raise
            self.notes.append(f"There are no dependency heads. {error}")
        return pl.DataFrame(schema=heads.LINKS)

    @cached_property
    def overall(self) -> Part:
        return self._part(np.ones(len(self.usages.corpus), bool), n_groups=1)

    def analysis(self) -> TermAnalysis:
        usages, encoded, settings, recipe = self.usages, self.encoded, self.settings, self._stored.recipe
        analysis = self.overall
        if settings.by:
            analysis = by_group(usages.corpus, settings.by, lambda members: self._part(members, self._chance.n_groups))
            self._groups = analysis.groups
            both = [self.overall.tables["claims"], analysis.tables["claims"]]
            analysis.tables.add(
                overall=self.overall.tables["timeline"], claims=pl.concat(both, how="diagonal").select(both[1].columns)
            )
        labels = encoded.clusters[""]
        analysis.tables.add(
            clusters=self.clusters,
            examples=lambda: clusters.examples(usages, encoded.vectors, labels, self.clusters["cluster"]),
            map=lambda: clusters.usage_map(usages, encoded.vectors, labels, self.clusters, settings.seed),
            silhouettes=self._silhouettes,
            usages=self._listing,
            **self.explain(settings.explain),
        )
        if "_ap" in encoded.clusters:
            analysis.tables.add(affinity_clusters=lambda: clusters.describe(usages, encoded.clusters["_ap"]))
        return TermAnalysis(
            settings=settings,
            tables=analysis.tables,
            notes=[*self.notes, *analysis.notes],
            periods=usages.periods,
            model=recipe.model.name,
            model_identity=recipe.model.identity,
            layers=list(recipe.layers),
            arithmetic=recipe.arithmetic,
            n_usages=len(usages.hits),
            n_usages_all=len(usages.matches),
            most_a_period=usages.most_a_period,
            n_affinity_clusters=encoded.n_clusters.get("_ap"),
            names_file=str(self.names_file),
            breaks=periods.shown(self._breaks, usages.periods.unit).to_list(),
            trace=self,
        )

    def _part(self, members: np.ndarray, n_groups: int) -> Part:
        """The tables that can be made for any set of documents."""
        usages, settings, frame = self.usages, self.settings, self.usages.periods.frame
        taken = members[self.encoded.document]
        encoded = self.encoded if taken.all() else self.encoded[taken]
        encoded = replace(encoded, chance=replace(encoded.chance, n_groups=n_groups))
        measured = measures.measure(
            encoded, usages.periods, min_documents=settings.min_documents, min_usages=settings.min_usages
        )
        timeline = frame.hstack(measured.table).hstack(self._sizes(members))
        if settings.rolling:
            names = pl.col(*measures.SHIFTS, *measures.SPREADS, "document_share")
            mean = names.rolling_mean(settings.rolling, min_samples=1, center=True)
            timeline = timeline.with_columns(pl.when(names.is_not_null()).then(mean).name.suffix("_rolling"))
        parts = pl.DataFrame({"part": usages.matches.parts})
        every = usages.matches.hits()
        every = every[members[every.document]]
        shares = clusters.shares_over_time(
            usages, encoded.period, encoded.clusters[""], self.clusters.select("cluster", "name")
        )
        traced = claims.Traced(settings.query, usages.periods, encoded, measured, self.clusters, self._breaks)
        told = claims.about(traced, is_sample=bool(usages.most_a_period))
        tables = Tables(
            timeline=timeline,
            claims=claims_table(told.claims, self._chance.date_type),
            passages=lambda: self._passages(told, np.flatnonzero(taken)),
            **uptake.tables(usages.matches, usages.periods, members),
            trends=measured.trends,
            halves=self._halves(measured),
            correlations=lambda: measures.correlations(timeline),
            cluster_shares=shares,
            parts=clusters.shares_over_time(
                usages, usages.periods.of(usages.corpus.days)[every.document], every.part, parts
            ),
            heads=heads.shares(self.links.filter(taken[self.links["usage"].to_numpy()]), self.encoded.period, frame),
        )
        period, vectors = np.where(taken, self.encoded.period, -1), self.encoded.vectors
        similar = cache(lambda: neighbours.similarities(self._stored.words(), vectors, period, frame.height))
        own, near = (
            [fold_word(word, usages.corpus.language) for word in words]
            for words in (usages.matches.parts, settings.near)
        )
        tables.add(neighbours=lambda: neighbours.nearest(similar(), frame, own))
        if settings.near:
            tables.add(similarities=lambda: neighbours.to_named(similar(), frame, near))
        notes, usable = [], measured.usable
        if thin := int((~usable).sum()):
            notes.append(
                f"{thin} of {len(usable)} periods have under {settings.min_usages} usages or {settings.min_documents} "
                "documents. They keep their counts, but have no measures and are compared with no neighbour."
            )
        return Part(settings=settings, tables=tables, notes=notes, measured=measured, taken=taken)

    def _passages(self, told: claims.Told, places: np.ndarray) -> pl.DataFrame:
        """Usages that are typical of each span of the change. `places` has those of the part among all usages."""
        spans = [str(span) for span, own in told.typical for _ in own]
        chosen = places[np.concatenate([np.zeros(0, np.int64), *(own for _, own in told.typical)])]
        return pl.DataFrame({"span": spans}, {"span": pl.String}).hstack(
            passages(self.usages.corpus, self.usages.hits[chosen])
        )

    def _sizes(self, members: np.ndarray) -> pl.DataFrame:
        """Counts by period over all usages, sampled or not."""
        corpus, found = self.usages.corpus, self.usages.matches.counts * members
        period, n = self.usages.periods.of(corpus.days), len(self.usages.periods)
        weights = {
            "n_usages_all": found,
            "n_documents_all": found > 0,
            "n_tokens_with_term": corpus.sizes * (found > 0),
            "n_corpus_documents": members,
            "n_corpus_tokens": corpus.sizes * members,
        }
        table = pl.DataFrame({name: np.bincount(period, each, n).astype(np.int64) for name, each in weights.items()})
        usable = table["n_corpus_documents"].to_numpy() >= self.settings.min_documents
        chance = self._chance[members].with_draws(min(self.settings.shuffles, _RATE_SHUFFLES))
        timeline = Timeline(self.usages.periods, period[members], usable, chance)
        rate, share = timeline.test_each(timeline.rates(found[members], corpus.sizes[members]))
        return table.with_columns(**rate.columns(), **share.columns()).fill_nan(None)

    def _halves(self, measured: Measured) -> pl.DataFrame:
        """The earlier half of the measured periods against the later, which shows a drift too slow for one step."""
        if measured.halves is None:
            return pl.DataFrame()
        frame, earlier, later = self.usages.periods.frame, measured.halves.earlier, measured.halves.later
        edges = {
            "start": frame["start"][int(earlier[0])],
            "split": frame["start"][int(later[0])],
            "end": frame["end"][int(later[-1])],
        }
        return pl.DataFrame([{**edges, **measured.halves_row}])

    def explain(self, date: Any = None, group: str | None = None) -> dict[str, pl.DataFrame]:
        """Tables on the shift into the period that holds `date`, or by default on the greatest shift beyond chance.

        It is that of all documents, or under `--by` of one `group`.
        """
        if group is not None and group not in self._groups:
            raise DiachronyError(f"No group {group!r} was measured.{did_you_mean(group, self._groups)}")
        part = self.overall if group is None else self._groups[group]
        timeline, steps = part.tables["timeline"], part.measured.steps
        if date is None:
            if not (timeline["prt_excess"] > 0).any():
                return {}
            step = claims.greatest(steps)
        else:
            later = int(self.usages.periods.of(periods.moment(date, "--explain").astype("M8[D]")))
            by_period = {int(step.later[0]): step for step in steps}
            if later not in by_period:
                known = ", ".join(map(str, timeline.drop_nulls("prt")["start"])) or "no period"
                raise DiachronyError(f"--explain {date}: there is no comparison at that date. There is one at {known}.")
            step = by_period[later]
        return explain(
            self.usages,
            self.encoded,
            step,
            members=part.taken,
            timeline=timeline,
            cluster_names=self.clusters["name"],
            links=self.links,
            field=self.settings.by or self.settings.adjust or next(iter(self.usages.corpus.origins), None),
        )

    def _silhouettes(self) -> pl.DataFrame:
        ks, random = range(2, 16), generator(self.settings.seed, 9)
        scores = cached_fit(self.usages.corpus.store, clustering.silhouettes, self.encoded.vectors, ks, random)
        return pl.DataFrame({"k": ks, "silhouette": scores}).drop_nans()

    def _listing(self) -> pl.DataFrame:
        """Every measured usage with its period and clusters."""
        labels = {f"cluster{name}": each + 1 for name, each in self.encoded.clusters.items()}
        labels["cluster"] = self.clusters["cluster"].to_numpy()[self.encoded.clusters[""]]
        table = self.usages.periods.frame[self.encoded.period].with_columns(**labels)
        return table.hstack(passages(self.usages.corpus, self.usages.hits))
