"""Results that can be asked further questions."""

from typing import Any

import polars as pl

from diachrony.api.results import Result
from diachrony.api.verbs import Texts, many
from diachrony.corpus.fields import write_names
from diachrony.errors import DiachronyError


class Divergence(Result):
    def _sliding(self) -> Any:
        if self.analysis.state is None:
            raise DiachronyError("This result has several groups. Run one of them alone, with `where`, and ask that.")
        return self.analysis.state

    def nearest(self, date: Any) -> Any:
        """The date of the curve that is nearest to `date`."""
        windows = self._sliding().windows
        return windows.dates[windows.nearest(date)]

    def at(self, date: Any) -> pl.DataFrame:
        """The features that arrive and leave at the curve's nearest date."""
        return self.features.filter(date=self.nearest(date))

    def over(self, start: Any, end: Any) -> pl.DataFrame:
        """The features of a span, by the standard deviation of their contribution."""
        return self._sliding().span(self.features, start, end)

    def follow(self, *features: Texts) -> pl.DataFrame:
        """Some features' contributions at every date."""
        return self._sliding().contributions(many(features))

    def examples(self, date: Any, most: int = 4) -> pl.DataFrame:
        """A passage for each of the leading features at a date."""
        return self._sliding().examples(self.at(date).filter(pl.int_range(pl.len()).over("direction") < most))


class Term(Result):
    def explain(self, date: Any) -> dict[str, pl.DataFrame]:
        """The documents, groups, clusters and heads behind the shift into the period that holds `date`."""
        return dict(self.analysis.state.explain(date))

    def name(self, names: dict[int, str]) -> Result:
        """Name clusters by their numbers, for this and later runs. Clusters given one name are merged."""
        members = dict(self.clusters.select("cluster", "fitted_clusters").rows())
        if unknown := names.keys() - members.keys():
            raise DiachronyError(f"There is no cluster {unknown.pop()}. They are numbered 1 to {len(members)}.")
        changes = {("cluster", each): name for number, name in names.items() for each in members[number].split()}
        write_names(self.analysis.state.names_file, None, changes)
        return self.call.run()
