"""Who used a query first, and how it spread."""

from collections.abc import Iterator, Mapping

import polars as pl

from diachrony import charts
from diachrony.report.blocks import Block, Figure, Passages, Table

_PASSAGES, _USERS = 4, 8
_ROLES = {"author": "Authors", "source": "Sources"}
CAUTION = "These are the first uses in this corpus, in any sense. Within one date, their order is not known."


def early_users(users: pl.DataFrame) -> Iterator[Table]:
    for role, name in _ROLES.items():
        if (own := users.filter(role=role)).height > 1:
            columns = {
                "name": role.capitalize(),
                "date": "First use",
                "id": "In",
                "n_documents_with": "Documents with it",
                "n_documents": "Of",
            }
            yield Table(f"{name} that had it first", own.head(_USERS), columns)


def _share(spread: pl.DataFrame) -> charts.style.Chart:
    """Far more of the sources than of the authors have any word, so each gets an axis of its own."""
    title = f"{spread['role'][0]} that use it"
    return charts.curves.curve(spread, "share", title, zero=True, percent=True, height=120)


def blocks(tables: Mapping[str, pl.DataFrame], name: str) -> Iterator[Block]:
    """`name` is that of the figure."""
    yield Passages("", tables["attestations"].head(_PASSAGES))
    yield from early_users(tables["users"])
    spread = (
        tables["spread"].filter(pl.col("n_active").max().over("role") > 1).with_columns(pl.col("role").replace(_ROLES))
    )
    if spread.height:
        yield Figure(
            name,
            "Its spread",
            "Of the authors and the sources that have a text in each period, the share that use it. This is a count, "
            "and no test: whoever writes more is likelier to use any word.",
            lambda: charts.curves.stacked(*map(_share, spread.partition_by("role"))),
        )
