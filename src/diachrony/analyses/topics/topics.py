"""A topic model as tables: its topics and their groups, their documents, and their course over time."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from diachrony.analyses.topics import curves, examples, judging, training
from diachrony.analyses.topics.curves import Assignments
from diachrony.analyses.topics.training import Model, Training
from diachrony.analysis import Periodic, Tables, at_least, at_most, by_group
from diachrony.corpus import executor
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import citations
from diachrony.corpus.selection.periods import When
from diachrony.corpus.store.fields import derived_name, offer_names, read_names, save_fields
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.inference.chance import Chance, Testing
from diachrony.inference.courses import Timeline
from diachrony.stats.information import entropy, shares
from diachrony.wording import listed, plural

_TOP_WORDS, _LISTED_WORDS = 10, 30


@dataclass(frozen=True, kw_only=True)
class Settings(Testing):
    topics: int
    iterations: int
    burn_in: int
    unit: str
    stop_words: tuple[str, ...]
    min_count: int
    groups: int | None
    distance: str
    seeds: int
    model: str | None
    period: When
    min_documents: int

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(2, topics=self.topics, min_documents=self.min_documents)
        at_least(1, iterations=self.iterations, groups=self.groups, seeds=self.seeds, shuffles=self.shuffles)
        at_least(0, burn_in=self.burn_in)
        at_most(1000, topics=self.topics, seeds=self.seeds)
        at_most(1_000_000, iterations=self.iterations)
        at_most(10_000, shuffles=self.shuffles)
        if self.unit not in ("word", "standard", "lemma", "phrase"):
            raise DiachronyError(f"--unit {self.unit!r} is unknown for topics. Choose standard, word, lemma or phrase.")
        if self.distance not in judging.DISTANCES:
            raise DiachronyError(f"--distance {self.distance!r} is unknown. Choose pearson or jensen-shannon.")


@dataclass(frozen=True, kw_only=True)
class TopicAnalysis(Periodic[Settings]):
    """`order` lists the `fitted` model's topics as the tables number them: the one with most tokens first.

    `topic_model` names the fields that the documents got from it.
    """

    topics: int
    unit: str
    iterations: int
    n_words: int
    n_tokens: int
    model_identity: str
    model_folder: str
    names_file: str
    topic_model: str | None = None
    fitted: Model = field(repr=False)
    order: np.ndarray = field(repr=False)


def _fitted(corpus: Corpus, settings: Settings) -> tuple[Model, np.ndarray, Assignments, list[Model]]:
    others: list[Model] = []
    if settings.model:
        model = training.load_model(Path(settings.model).expanduser())
        sampler, owner = training.infer(corpus, model, settings.seed)
    else:
        plan = Training(
            settings.unit, settings.topics, settings.min_count, settings.stop_words, settings.burn_in, settings.seed
        )
        ids = corpus.documents["id"].to_list()
        jobs = [
            (corpus.path, ids, replace(plan, seed=plan.seed + step), settings.iterations)
            for step in range(settings.seeds)
        ]
        if executor.on_cluster() or settings.seeds > 1:
            others = list((executor.run if executor.on_cluster() else map)(training.train_on_worker, jobs))[1:]
        model, sampler, owner = training.train(corpus, plan, settings.iterations)
    order = np.argsort(-model.counts.sum(axis=0, dtype=np.int64), kind="stable")
    return model, order, curves.gather(sampler, owner, len(corpus), order), others


def topics(corpus: Corpus, settings: Settings) -> TopicAnalysis:
    corpus, periods, notes = corpus.divide(settings.period)
    chance = Chance.of(corpus, settings)
    model, order, assignments, others = _fitted(corpus, settings)
    counts, has_words = model.counts[:, order].astype(np.float64), assignments.sizes > 0
    linkage = judging.tree(assignments.mixtures[has_words], settings.distance)
    groups = judging.cut(linkage, settings.groups or max(2, round(len(order) ** 0.6)))
    places, joins = judging.branches(linkage)
    best = np.argsort(-counts, axis=0, kind="stable")[:_LISTED_WORDS].T
    table = pl.DataFrame(
        {
            "topic": np.arange(1, len(order) + 1),
            "share": assignments.mixtures[has_words].mean(axis=0),
            "words": [" ".join(model.words[each[:_TOP_WORDS]].str.replace_all(" ", "_")) for each in best],
            "topic_group": groups + 1,
            "place": places,
            "alpha": model.alpha[order],
            "word_entropy": entropy(counts.T),
            "coherence": _coherences(assignments, best[:, :_TOP_WORDS]),
            "recurrence": judging.recurrence(counts, [other.counts for other in others]),
        }
    )
    names_file = corpus.path / "names" / f"topics-{model.identity}.csv"
    table, group_table = _named(table, names_file)
    names = {"topic": table.select("topic", "name"), "topic_group": group_table.select("topic_group", "name")}

    def analyse(members: np.ndarray) -> TopicAnalysis:
        if not (chosen := members & has_words).any():
            raise TooLittleData("No document has any of the model's words.")
        period = periods.of(corpus.days[chosen])
        usable = np.bincount(period, minlength=len(periods)) >= settings.min_documents
        found, highest = curves.measure(assignments[chosen], Timeline(periods, period, usable, chance[chosen]), table)
        for name, kind in (("shares", "topic"), ("group_shares", "topic_group")):
            found[name] = found[name].fill_nan(None).join(names[kind], on=kind, maintain_order="left")

        def passages() -> pl.DataFrame:
            spans = [highest.get(number) for number in table["topic"]]
            allowed = np.column_stack([chosen & span.holds(chance.dates) if span else chosen for span in spans])
            words = [model.words[own[counts[own, topic] > 0][:_TOP_WORDS]] for topic, own in enumerate(best)]
            return examples.topic_passages(corpus, assignments, model.unit, words, allowed)

        return TopicAnalysis(
            settings=settings,
            tables=Tables(**found, correlations=_correlations(found["shares"]), passages=passages),
            periods=periods,
            topics=len(order),
            unit=model.unit,
            iterations=model.iterations,
            n_words=len(model.words),
            n_tokens=int(assignments.sizes.sum()),
            model_identity=model.identity,
            model_folder=str(model.folder),
            names_file=str(names_file),
            fitted=model,
            order=order,
        )

    analysis = by_group(corpus, settings.by, analyse)
    mixtures, leading = mixture_table(corpus, assignments, table), examples.top_documents(corpus, assignments)
    analysis.tables.add(
        topics=table,
        topic_groups=group_table,
        hierarchy=joins,
        words=lambda: _word_table(model, counts, best),
        documents=leading,
        mixtures=mixtures,
        trace=pl.DataFrame(model.trace, ["iteration", "log_likelihood"], orient="row"),
    )
    if any("topic" in condition.split("=")[0].lower() for condition in corpus.selection.get("where", [])):
        notes.append("The documents were chosen by topic, so the field `topic` still comes from the earlier model.")
    else:
        fields = _fields(corpus, mixtures, leading, table, group_table)
        analysis = replace(analysis, topic_model=save_fields(corpus.store, fields, names_file))
        notes += _about_fields(corpus, mixtures, table, analysis.topic_model)
    if model.is_carried:
        notes.append(
            "An earlier Diachrony trained this model, on words that were divided a little differently. Its topics and "
            "names are kept, and applied to today's words. Another --seed trains a new one."
        )
    if n_without := int((~has_words).sum()):
        notes.append(f"Without any of the model's words, and so without a topic: {plural(n_without, 'document')}.")
    return analysis.with_notes_first(notes)


def _coherences(assignments: Assignments, best: np.ndarray) -> list[float]:
    words, places = np.unique(best, return_inverse=True)
    wanted = np.flatnonzero(np.isin(assignments.pair_word, words))
    merge = sparse.csr_array(
        (np.ones(len(wanted), np.float32), (wanted, np.searchsorted(words, assignments.pair_word[wanted]))),
        (len(assignments.pair_word), len(words)),
    )
    presence = ((assignments.pairs @ merge)[assignments.sizes > 0] > 0).astype(np.float32).tocsc()
    return [judging.coherence(presence[:, each]) for each in places.reshape(best.shape)]


def _named(table: pl.DataFrame, path: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Topics and groups with their `label` from their top words, and their `name`: the user's, or else the label.

    A group's `key` is the list of its topics, so that a name stays with the same topics however the tree is cut.
    """
    first_words = pl.col("words").str.split(" ")
    table = table.with_columns(
        key=pl.col("topic").cast(pl.String), label=pl.format("{}: {}", "topic", first_words.list.head(3).list.join(" "))
    )
    groups = (
        table.sort("share", descending=True)
        .group_by("topic_group")
        .agg(
            pl.col("share").sum(),
            key=pl.col("topic").sort().cast(pl.String).str.join(" "),
            words=pl.when(pl.len() >= 3)
            .then(first_words.list.first().unique(maintain_order=True).str.join(" "))
            .otherwise(first_words.list.head(3).list.join(" ").str.join(" ")),
        )
    )
    groups = groups.sort("topic_group").with_columns(
        label=pl.format("{}: {}", "topic_group", first_words.list.head(3).list.join(" "))
    )
    kinds = {"topic": table, "topic_group": groups}
    offer_names(
        path, pl.concat([each.select(kind=pl.lit(kind), key="key", words="words") for kind, each in kinds.items()])
    )
    given = read_names(path)
    named = [
        each.with_columns(
            name=pl.Series([given.get(kind, {}).get(own, label) for own, label in each.select("key", "label").rows()])
        )
        for kind, each in kinds.items()
    ]
    return named[0], named[1]


def mixture_table(corpus: Corpus, assignments: Assignments, topics: pl.DataFrame) -> pl.DataFrame:
    """Each document's main topic and the probability of every topic."""
    main = pl.Series(assignments.mixtures.argmax(axis=1) + 1)
    columns = {f"topic_{number}": column for number, column in enumerate(assignments.mixtures.T, 1)}
    table = (
        citations(corpus, np.arange(len(corpus)))
        .select("id", "date")
        .with_columns(topic=main, name=topics["name"].gather(main - 1), **columns)
    )
    return table.with_columns(pl.when(pl.Series(assignments.sizes > 0)).then(pl.exclude("id", "date")).name.keep())


def _fields(
    corpus: Corpus, mixtures: pl.DataFrame, leading: pl.DataFrame, topics: pl.DataFrame, groups: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    """Each document's main topic and group. One that is no document's main one has its `leading` documents."""
    digests, kinds = corpus.documents.select("id", "digest"), topics.select("topic", "topic_group")
    main, others = (
        digests.join(each.select("id", "topic"), on="id", maintain_order="left_right").join(
            kinds, on="topic", maintain_order="left"
        )
        for each in (mixtures, leading)
    )
    fields = {}
    for kind, table in (("topic", topics), ("topic_group", groups)):
        rows = pl.concat([main, others.join(main, on=kind, how="anti", maintain_order="left")])
        fields[kind] = rows.join(table, on=kind, maintain_order="left").select("digest", "key", "label")
    return fields


def _about_fields(corpus: Corpus, mixtures: pl.DataFrame, topics: pl.DataFrame, model: str | None) -> list[str]:
    name = derived_name(corpus.store, "topic")
    notes = [
        f"Each document's main topic is now a field: try --where {name}=1 or --by topic_group. After another model, "
        f"add --topic-model {model}."
    ]
    if minor := sorted(set(topics["topic"]) - set(mixtures["topic"])):
        notes.append(
            f"No document has {listed(minor, 10, 'or')} as its main topic. For such a topic, --where takes the "
            "documents that are listed with it."
        )
    return notes


def _word_table(model: Model, counts: np.ndarray, best: np.ndarray) -> pl.DataFrame:
    topic, word = np.repeat(np.arange(len(best)), best.shape[1]), best.ravel()
    columns = {"topic": topic + 1, "word": model.words[word], "count": counts[word, topic].astype(np.int64)}
    return pl.DataFrame({**columns, "probability": shares(counts.T)[topic, word]}).filter(pl.col("count") > 0)


def _correlations(table: pl.DataFrame) -> pl.DataFrame:
    """Spearman's rho between a topic's probability and its word entropy over the periods. A null topic means all."""
    known = table.drop_nulls(["share", "word_entropy"])
    rho = [
        pl.len().alias("n"),
        pl.corr("share", "word_entropy", method="spearman").alias("rho"),
        pl.corr("share_floor", "word_entropy_floor", method="spearman").alias("rho_floor"),
    ]
    return pl.concat(
        [
            known.select(pl.lit(None, pl.Int64).alias("topic"), *rho),
            known.group_by("topic", maintain_order=True).agg(rho),
        ]
    )


def infer(corpus: Corpus, analysis: TopicAnalysis) -> pl.DataFrame:
    sampler, owner = training.infer(corpus, analysis.fitted, analysis.settings.seed)
    return mixture_table(corpus, curves.gather(sampler, owner, len(corpus), analysis.order), analysis.tables["topics"])
