"""Each sense's share of a word's usages, and its rate, with 95% intervals."""

import numpy as np
import polars as pl

from diachrony.stats.information import sum_rows

_DRAWS = 1000
# What is believed of a sense before any line is checked: as much as one line, which is nearly sure to be right.
_PRIOR_RIGHT, _PRIOR_WRONG = 0.5, 0.5


def confusion_draws(checked: np.ndarray, n_senses: int, random: np.random.Generator) -> np.ndarray:
    """(draws, senses, senses): of the usages that are given each sense, the share that truly have each.

    `checked` has two rows: some lines' true senses, and those that they were given. A sense that was given to none
    of them is taken as it is.
    """
    counts = np.zeros((n_senses, n_senses))
    np.add.at(counts, (checked[1], checked[0]), 1)
    is_rival = np.isin(np.arange(n_senses), checked[0]) & ~np.eye(n_senses, dtype=bool) & counts.any(axis=1)[:, None]
    prior = _PRIOR_RIGHT * np.eye(n_senses) + _PRIOR_WRONG * is_rival / is_rival.sum(axis=1, keepdims=True).clip(min=1)
    draws = random.gamma(counts + prior, size=(_DRAWS, n_senses, n_senses)) + 1e-12 * np.eye(n_senses)
    return draws / draws.sum(axis=2, keepdims=True)


def _share_draws(counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """(draws, senses) from (documents, senses). A document's usages are alike, so they count for fewer."""
    sizes = counts.sum(axis=1)
    shares = counts.sum(axis=0) / sizes.sum()
    variances = np.sum((counts - np.outer(sizes, shares)) ** 2, axis=0) / sizes.sum() ** 2
    variances *= len(sizes) / max(len(sizes) - 1, 1)
    fewest = sizes.sum() ** 2 / np.sum(sizes**2)
    n = np.divide(shares * (1 - shares), variances, out=np.full(len(shares), fewest), where=variances > 1e-12)
    n = n.clip(1, sizes.sum())
    return random.beta(n * shares + 0.5, n * (1 - shares) + 0.5, (_DRAWS, len(shares)))


def _rate_draws(counts: np.ndarray, sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The rate of all usages per million tokens, from each document's."""
    rate = counts.sum() / sizes.sum()
    shape = counts.sum() ** 2 / max(np.sum((counts - rate * sizes) ** 2), counts.sum())
    return random.gamma(shape, rate * 1e6 / shape, _DRAWS)


def by_period(
    counts: np.ndarray,
    all_usages: np.ndarray,
    sizes: np.ndarray,
    period: np.ndarray,
    n_periods: int,
    confusion: np.ndarray,
    random: np.random.Generator,
) -> pl.DataFrame:
    """A row for each period and sense. `counts` is (documents, senses) of the sample, and the rest are by document."""
    totals, tables = sum_rows(period, counts, n_periods), []
    for number, total in enumerate(totals):
        inside, n = period == number, len(total)
        columns = dict.fromkeys(["share", "share_ci_low", "share_ci_high"], np.full(n, np.nan))
        rate = 0.0 if inside.any() and not all_usages[inside].any() else np.nan
        columns |= dict.fromkeys(["per_million", "per_million_ci_low", "per_million_ci_high"], np.full(n, rate))
        if total.any():
            shares, rate = total / total.sum(), all_usages[inside].sum() / sizes[inside].sum() * 1e6
            draws = _share_draws(counts[inside & counts.any(axis=1)], random)
            draws = np.einsum("dg,dgt->dt", draws, confusion).clip(max=1)
            rates = draws * _rate_draws(all_usages[inside], sizes[inside], random)[:, None]
            for name, value, drawn in (("share", shares, draws), ("per_million", shares * rate, rates)):
                low, high = np.quantile(drawn, [0.025, 0.975], axis=0)
                columns[name] = value
                columns |= {f"{name}_ci_low": np.minimum(low, value), f"{name}_ci_high": np.maximum(high, value)}
        tables.append(pl.DataFrame({"period": number, "sense": np.arange(n), "n_usages": total.astype(int), **columns}))
    return pl.concat(tables)
