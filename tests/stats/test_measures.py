"""Each statistic against an independent computation."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.spatial import distance

from diachrony.stats import clustering, geometry, information, kld, shift, spread
from diachrony.stats.pooling import pooled_entropy
from diachrony.stats.sparse_rows import moments

random = np.random.default_rng(0)
COUNTS = random.poisson(2, (9, 7)) + np.eye(9, 7, dtype=int)
VECTORS = (random.normal(size=(40, 12)) + 1).astype(np.float32)
DOCUMENT = np.sort(np.append(np.arange(10), random.integers(10, size=30)))
LATER = DOCUMENT >= 4


def test_entropies():
    assert information.entropy(COUNTS) == pytest.approx(stats.entropy(COUNTS, base=2, axis=1))
    assert information.jensen_shannon(COUNTS[0], COUNTS[1]) == pytest.approx(
        distance.jensenshannon(COUNTS[0], COUNTS[1], 2) ** 2
    )


def test_welch():
    rates, matrix = COUNTS / COUNTS.sum(axis=1, keepdims=True), sparse.csr_array(COUNTS)
    found = kld.welch(moments(matrix, np.arange(4)), 4, moments(matrix, np.arange(4, 9)), 5)
    assert found == pytest.approx(stats.ttest_ind(rates[:4], rates[4:], equal_var=False).pvalue)


def prt(first, second):
    return 1 / (1 - distance.cosine(first.mean(axis=0), second.mean(axis=0)))


@pytest.mark.parametrize("dimensions", [3, 12])
def test_prt_apd_and_jsd(dimensions):
    vectors, clusters = VECTORS[:, :dimensions], np.arange(40) % 3
    assert shift.prt(vectors, LATER).value == pytest.approx(prt(vectors[LATER], vectors[~LATER]))
    assert shift.apd(vectors, LATER).value == pytest.approx(
        distance.cdist(vectors[LATER], vectors[~LATER], "cosine").mean()
    )
    assert shift.jsd(clusters, LATER).value == pytest.approx(
        distance.jensenshannon(np.bincount(clusters[LATER]), np.bincount(clusters[~LATER]), 2) ** 2
    )
    twice = shift.score(np.vstack([vectors, vectors]), np.arange(80) >= 40)
    assert twice.value == pytest.approx(twice.origin)


def test_influence_and_decomposition():
    sums = information.sum_rows(DOCUMENT, VECTORS, 10)
    rest = DOCUMENT != 6
    assert shift.prt_without_each(sums, np.arange(10) >= 4)[6] == pytest.approx(
        prt(VECTORS[rest & LATER], VECTORS[rest & ~LATER])
    )
    group, later = np.array([0, 0, 0, 1, 0, 1, 1, 1]), np.arange(8) >= 4
    only_mix = np.eye(2)[group]
    assert [each.sum() for each in shift.within_and_mix(only_mix, group, later)] == pytest.approx([0, 1])
    assert [
        each.sum()
        for each in shift.within_and_mix(
            only_mix[:4][[0, 1, 2, 3] * 2] + later[:, None], group[[0, 1, 2, 3] * 2], later
        )
    ] == pytest.approx([1, 0])


def test_aid():
    distances, sizes = spread.document_distances(VECTORS, DOCUMENT), np.bincount(DOCUMENT)
    pairs, same = distance.pdist(VECTORS), distance.pdist(DOCUMENT[:, None]) == 0
    assert spread.aid(distances, sizes) == pytest.approx(pairs.mean(), rel=1e-5)
    both_later = distance.squareform(np.outer(LATER, LATER), checks=False)
    across = spread.aid_across_documents(distances, sizes, np.arange(10) >= 4)
    assert across == pytest.approx(pairs[~same & both_later].mean(), rel=1e-5)


def test_distances_among_words():
    vectors = shift.unit_length(VECTORS)
    pairs = distance.pdist(vectors, "cosine")
    assert geometry.distance_within(np.vstack([vectors, np.full(12, np.nan)])) == pytest.approx(
        (pairs.mean(), pairs.std()), rel=1e-4
    )
    cosines, counts = vectors @ vectors[0], np.arange(1, 41)
    entropy, size = geometry.neighbourhood_entropy(vectors[:1], vectors, counts)
    assert (entropy[0], size[0]) == pytest.approx(
        (stats.entropy((cosines * counts)[cosines > 0.6], base=2), (cosines > 0.6).sum())
    )


@given(st.integers(0, 10_000), st.sampled_from([2, 5000]))
def test_pooled_entropy_equals_that_of_the_summed_rows(seed, most):
    own = np.random.default_rng(seed)
    counts = own.integers(most, size=(8, 12)) * (own.random((8, 12)) < 0.4)
    labels, kinds = own.integers(4, size=8), own.integers(3, size=12).astype(np.uint16)
    sums = [[counts[labels == label][:, kinds == kind].sum(axis=0) for kind in range(3)] for label in range(4)]
    expected = [[stats.entropy(each, base=2) if each.any() else np.nan for each in row] for row in sums]
    found = pooled_entropy(sparse.csr_array(counts.astype(np.float32)), labels, 4, kinds, 3)
    assert found == pytest.approx(np.array(expected), nan_ok=True, abs=1e-9)


def test_affinity_propagation_gives_nothing_without_convergence():
    blobs = np.repeat(np.eye(3) * 20, 30, axis=0) + random.normal(size=(90, 3))
    labels = clustering.affinity_propagation(blobs, np.arange(0, 90, 2), random)
    assert len(set(zip(labels, np.arange(90) // 30, strict=True))) == 3
    assert clustering.affinity_propagation(blobs, np.arange(90), random, iterations=5).size == 0
    assert range(2, 7)[clustering.silhouettes(blobs, range(2, 7), random).argmax()] == 3


def test_the_map_is_drawn_on_one_thread_even_if_it_is_the_first_to_load_scikit_learn():
    program = """
import numpy as np, sys, threadpoolctl
from diachrony.stats import clustering

def watch(frame, event, _):
    if event == "call" and frame.f_code.co_name == "_tsne":
        print(max(pool["num_threads"] for pool in threadpoolctl.threadpool_info()))

random = np.random.default_rng(0)
sys.setprofile(watch)
clustering.plane(random.normal(size=(10, 4)), random)
"""
    environment = {**os.environ, "OMP_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).split() == ["1"]
