"""Word vectors over time, and the scan."""

from collections.abc import Iterator, Mapping

import polars as pl

from diachrony.analysis import Analysis
from diachrony.report.blocks import (
    Block,
    Figure,
    Panel,
    Passages,
    Section,
    Table,
    by_period,
    charts,
    for_groups,
    with_when,
)
from diachrony.stats.floors import LEVEL
from diachrony.wording import listed, probability, quoted

Tables = Mapping[str, pl.DataFrame]
_CONTROL = "The dashed line is the same for a chain trained on shuffled dates."
_MOST_SHOWN, _SLIGHT = 8, 0.02


def _course(subject: str, table: pl.DataFrame, measure: str) -> str:
    known = with_when(table).drop_nulls([measure, f"{measure}_floor"])
    if known.height < 2:
        return f"{subject} can be measured in fewer than two periods."
    first, last = known.row(0, named=True), known.row(-1, named=True)
    floors = first[f"{measure}_floor"], last[f"{measure}_floor"]
    gap = last[measure] - first[measure] - floors[1] + floors[0]
    verdict = (
        "so training alone explains this" if abs(gap) < _SLIGHT else f"so the dates make a difference of {gap:+.2f}"
    )
    return (
        f"{subject} goes from {first[measure]:.2f} in {first['when']} to {last[measure]:.2f} in {last['when']}. "
        f"With shuffled dates it goes from {floors[0]:.2f} to {floors[1]:.2f}, {verdict}."
    )


def _neighbours(tables: Tables, word: str) -> Table:
    entry = pl.col("neighbour").fill_null(pl.format("(too rare: {} times)", "count"))
    return by_period(f"Neighbours of “{word}”", tables["neighbours"].filter(word=word), entry, "Nearest first", 8)


def word_blocks(tables: Tables) -> Iterator[Block]:
    """Everything about the chosen words."""
    if "pairs" in tables:
        pairs = tables["pairs"].with_columns(pair=pl.format("{} – {}", "first", "second"))
        pairs = pairs.filter(
            pl.col("pair").is_in(pairs["pair"].unique(maintain_order=True).head(_MOST_SHOWN).implode())
        )
        yield Figure(
            "pairs",
            "Distance between words",
            _CONTROL,
            lambda: charts.curves.curve(pairs, "distance", "Cosine distance", series="pair"),
        )
    if "word_groups" in tables:
        name = (
            pl.when(pl.col("word_group") == pl.col("other"))
            .then("within " + pl.col("other"))
            .otherwise(pl.format("{} – {}", "word_group", "other"))
        )
        groups = tables["word_groups"].with_columns(name=name)
        yield Figure(
            "groups",
            "Distance within and between groups",
            _CONTROL,
            lambda: charts.curves.curve(groups, "distance", "Cosine distance", series="name"),
        )
    for number, word in enumerate(tables["neighbours"]["word"].unique(maintain_order=True).head(_MOST_SHOWN), 1):
        yield Panel(
            f"“{word}”", "", [_neighbours(tables, word), *_neighbourhood(tables, word, number)], folded=number > 1
        )


def _neighbourhood(tables: Tables, word: str, number: int) -> list[Figure]:
    own, members = tables["neighbourhoods"].filter(word=word), tables["members"].filter(word=word)

    def draw() -> object:
        frequencies = charts.shares.over_time(
            members, "per_million", "Per million tokens", "member", height=140, most=9
        )
        return charts.curves.stacked(charts.curves.curve(own, "entropy", "Entropy (bits)", height=130), frequencies)

    caption = (
        f"The entropy of the words within a cosine of 0.6, and below it the frequencies of the commonest. {_CONTROL}"
    )
    return [Figure(f"neighbourhood-{number}", f"The neighbourhood of “{word}”", caption, draw)] * bool(
        own["entropy"].count()
    )


def vectors(analysis: Analysis) -> Section:
    return for_groups(analysis, _vectors)


def _vectors(analysis: Analysis) -> Section:
    facts, tables, timeline = analysis.facts, analysis.tables, analysis.tables["timeline"]
    findings = [_course("The mean distance between two words", timeline, "mean_distance")]
    if "pairs" in tables:
        first, second = tables["pairs"].select("first", "second").row(0)
        findings.insert(
            0,
            _course(
                f"The distance between “{first}” and “{second}”",
                tables["pairs"].filter(first=first, second=second),
                "distance",
            ),
        )

    def details() -> Iterator[Block]:
        caption = (
            "Words that are used alike lie together. Move the slider to see another period. Size shows frequency, "
            "and colour its trend."
        )
        if tables["map"].height:
            yield Figure(
                "map",
                "A map of the vocabulary",
                caption,
                lambda: charts.maps.vocabulary_map(tables["map"], facts["words"]),
                "word",
            )
        titles = {"mean_distance": "Random pairs", "vocabulary_distance": "Against the whole vocabulary"}
        caption = f"Vectors drift apart from training alone. {_CONTROL} Only the gap between the two is change."
        yield Figure(
            "expansion",
            "The expansion of the space",
            caption,
            lambda: charts.curves.measures(timeline, titles, "Cosine distance"),
        )
        kinds = {
            "function_distance": "Function words",
            "content_distance": "Content words",
            "persistent_distance": "Persistent vocabulary",
        }
        yield Figure(
            "word-classes",
            "Function words and content words",
            _CONTROL,
            lambda: charts.curves.measures(timeline, kinds, "Cosine distance"),
        )
        trends = tables["neighbourhood_trends"]
        columns = {
            "word": "Word",
            "slope": "Bits a century",
            "slope_floor": "With shuffled dates",
            "first_entropy": "First period",
            "last_entropy": "Last period",
        }
        extremes = Table(
            "",
            trends if trends.height <= 16 else pl.concat([trends.head(8), trends.tail(8)]),
            columns,
            searched={"word": "word"},
        )
        yield Panel(
            "The neighbourhoods whose entropy rises and falls most", "", [extremes], folded=bool(facts["words"])
        )
        yield from word_blocks(tables)

    columns = {
        "when": "Period",
        "n_words": "Words",
        "mean_distance": "Mean distance",
        "mean_distance_floor": "Floor",
        "mean_distance_sd": "Standard deviation",
    }
    answer = [_neighbours(tables, word) for word in facts["words"][:_MOST_SHOWN]] or [
        Table("By period", with_when(timeline), columns)
    ]
    methods = (
        f"{'Structured' if facts['structured'] else 'Plain'} skip-gram vectors of {facts['dimensions']} dimensions "
        f"were trained on word forms in {facts['periods']}, each starting from the one before (window "
        f"{facts['window']}, {facts['negatives']} negatives, {facts['epochs']} epochs, minimum count "
        f"{facts['min_count']}, subsampling {facts['subsampling']:g}, seed {facts['seed']}). Floors come from "
        f"{'a control chain' if facts['controls'] == 1 else str(facts['controls']) + ' control chains'} on dates "
        "shuffled among documents of like length, and have no p-value. Random pairs are drawn from the "
        f"{facts['n_persistent']:,} words that have a vector in every period."
    )
    return Section("Word vectors", findings, details, answer, methods, analysis.notes, "expansion")


def scan(analysis: Analysis) -> Section:
    return for_groups(analysis, _scan)


def _scan(analysis: Analysis) -> Section:
    facts, tables = analysis.facts, analysis.tables
    tested = tables["words"].drop_nulls("p")
    sure = tested.filter(pl.col("q") < LEVEL)
    if sure.height:
        leading = listed(f"“{word}” (from {date})" for word, date in sure.head(4).select("word", "date").rows())
        findings = [
            f"The words whose use changed most are {leading}. Of the {tested.height} words tested, {sure.height} "
            "changed beyond chance."
        ]
    elif tested.height:
        findings = [f"None of the {tested.height} words tested shows a change of use beyond chance."]
    else:
        findings = ["No word has enough usages on both sides of a date to be tested."]
    lists = tables["turnover"].group_by("change", maintain_order=True).agg(pl.col("word").head(15), n_words=pl.len())
    findings += [
        f"Words that {change}: {quoted(words[:5])}."
        for change, words, _ in lists.rows()
        if change in ("appeared", "vanished")
    ]
    columns = {
        "word": "Word",
        "date": "From",
        "score": "Score",
        "score_floor": "Floor",
        "q": "q",
        "neighbours_before": "Neighbours before",
        "neighbours_after": "Neighbours after",
    }
    table = Table("Words tested", tested, columns, searched={"word": "word"})
    caption = "Between the first and the last third of the periods, by at least a factor of two (q < .05)."
    turnover = Table(
        "Words that came and went",
        lists.with_columns(pl.col("word").list.join(", ")),
        {"change": "Change", "n_words": "Words", "word": "The surest"},
        caption,
    )

    def details() -> Iterator[Block]:
        yield table
        for place, row in enumerate(sure.head(10).rows(named=True)):
            lines = tables["passages"].filter(word=row["word"]).rename({"side": "label"})
            yield Panel(
                f"“{row['word']}” before and from {row['date']}",
                f"Score {row['score']:.2f} against a floor of {row['score_floor']:.2f}; {probability(row['q'], 'q')}.",
                [Passages("", lines)],
                folded=place > 2,
            )
        yield turnover

    methods = (
        f"Word vectors trained on a random half of the documents, in {facts['periods']}, ranked {facts['n_ranked']:,} "
        "words by their shift, against a control chain and words of like frequency. "
        f"{'The given words' if facts['words'] else 'The leading words'} were tested on "
        f"{'the other half' if facts['held_out'] else 'all documents'}, with up to {facts['usages']} usages on each "
        f"side of their date, encoded by {facts['model']} (layer {listed(facts['layers'])}) and standardised against "
        "a background sample. The score is the mean of APD and the cosine distance between the mean vectors; p comes "
        f"from {facts['shuffles']:,} shuffles of documents (seed {facts['seed']})."
    )
    return Section(
        "Words that changed",
        findings,
        details,
        [each for each in (table, turnover) if each.rows.height],
        methods,
        analysis.notes,
        lead=1,
    )
