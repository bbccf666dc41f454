import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from diachrony.stats import peaks, sampling


def test_peaks_are_ranked_by_prominence_and_kept_apart():
    curve = np.array([0, 3, 1, 2.5, 0, np.nan, 0, 5, 4, 4.5, 0])
    assert peaks.find_peaks(curve, 1)[0].tolist() == [7, 1, 3, 9]
    assert [each.tolist() for each in peaks.find_peaks(curve, 3)] == [[7, 1], [5, 3]]


def test_an_end_is_high_but_no_peak():
    curve = np.array([np.nan, 4, 1, 2, 0, 3])
    assert [each.tolist() for each in peaks.find_peaks(curve, 1)] == [[3], [1]] and peaks.high_ends(curve) == [1, 5]


@given(st.lists(st.integers(0, 50), min_size=1, max_size=8).map(np.array), st.integers(8, 200))
def test_quota_is_the_largest_that_fits(sizes, limit):
    most = sampling.quota(sizes, limit)
    assert np.minimum(sizes, most).sum() <= limit
    assert most >= sizes.max() or np.minimum(sizes, most + 1).sum() > limit
