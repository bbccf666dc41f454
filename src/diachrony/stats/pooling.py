"""The entropy of pooled documents. It is worked out many times over, so it makes no table of the pooled counts."""

import numba
import numpy as np
from scipy import sparse

from diachrony.stats.information import x_log_x

_TABLE = x_log_x(np.arange(1024.0))


@numba.njit(cache=True, nogil=True)
def _pooled_sums(rows: tuple, pools: tuple, kinds: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    bounds, columns, counts = rows
    order, pool_bounds = pools
    pooled, touched = np.zeros(len(kinds), np.uint32), np.empty(len(kinds) + 1, np.uint32)
    for pool in range(len(sums)):
        n_touched = np.uint64(0)
        for row in order[pool_bounds[pool] : pool_bounds[pool + 1]]:
            for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
                column = np.uint32(columns[entry])
                touched[n_touched] = column
                n_touched += np.uint64(pooled[column] == 0)
                pooled[column] += np.uint32(counts[entry])
        for column in touched[:n_touched]:
            count, own = pooled[column], sums[pool, kinds[column]]
            own[0] += count
            own[1] += table[count] if count < len(table) else count * np.log2(np.float64(count))
            pooled[column] = 0


def pooled_entropy(
    counts: sparse.csr_array, labels: np.ndarray, n_labels: int, kinds: np.ndarray, n_kinds: int
) -> np.ndarray:
    """(n_labels, n_kinds): the entropy, in bits, of the rows summed by label, over the columns of each kind.

    `counts` holds whole numbers and stores no zeros. `kinds` is unsigned. Where nothing is counted, the entropy is NaN.
    Rows with the label `n_labels` are left out.
    """
    pools = np.argsort(labels, kind="stable"), np.append(0, np.cumsum(np.bincount(labels, minlength=n_labels)))
    sums = np.zeros((n_labels, n_kinds, 2))
    _pooled_sums((counts.indptr, counts.indices, counts.data), pools, kinds, _TABLE, sums)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.log2(sums[..., 0]) - sums[..., 1] / sums[..., 0]
