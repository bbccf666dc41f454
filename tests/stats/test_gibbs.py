from collections import Counter
from itertools import product

import numba
import numpy as np
import pytest

from diachrony.stats import gibbs, simd


def joint(words, documents, topics, alpha, beta, n_words):
    """log p(words, topics), one token after another by the chain rule."""
    by_word, by_document, total = Counter(), Counter(), 0.0
    for word, document, topic in zip(words, documents, topics, strict=True):
        in_document = sum(n for (each, _), n in by_document.items() if each == document)
        in_topic = sum(n for (_, each), n in by_word.items() if each == topic)
        total += np.log((by_document[document, topic] + alpha[topic]) / (in_document + alpha.sum()))
        total += np.log((by_word[word, topic] + beta) / (in_topic + beta * n_words))
        by_word[word, topic] += 1
        by_document[document, topic] += 1
    return total


@pytest.fixture(params=["rows", "lists"])
def either_kernel(request, monkeypatch):
    if request.param == "lists":
        monkeypatch.setattr(gibbs, "_WIDEST_ROW", 0)


def test_the_kernel_samples_the_exact_posterior(either_kernel):
    sampler = gibbs.Sampler(np.array([0, 1, 0, 2, 1], np.uint32), np.array([3, 5]), 3, 2, seed=0)
    sampler.alpha, seen, n = np.array([0.4, 1.3]), Counter(), 60_000
    for _ in range(n):
        sampler.sweep(beta=0.5)
        seen[tuple(sampler.topics.tolist())] += 1
    states = list(product(range(2), repeat=5))
    exact = np.exp([joint(sampler.words, sampler.documents, state, sampler.alpha, 0.5, 3) for state in states])
    assert np.abs(exact / exact.sum() - [seen[state] / n for state in states]).sum() / 2 < 0.015
    found = gibbs.log_likelihood(sampler.by_word, sampler.by_document, sampler.alpha, 0.5)
    assert 5 * found == pytest.approx(joint(sampler.words, sampler.documents, sampler.topics, sampler.alpha, 0.5, 3))


@numba.njit
def draws(form, weights, width, uniforms):
    sums = np.empty((weights.shape[1], 16), np.float32)
    for sixteen in uniforms:
        gibbs.draw(form, weights, width, sums, sixteen)
    return uniforms


@pytest.mark.parametrize("width", [5, 30, 100])
def test_draws_follow_the_weights_at_any_width(width):
    weights, n = simd.matrix(16, width), 100_000
    weights[:, :width] = np.random.default_rng(0).random((16, width)) ** 4
    drawn = draws(
        simd.shape(width), weights, width, np.repeat((np.arange(n, dtype=np.float32)[:, None] + 0.5) / n, 16, 1)
    )
    found = np.array([np.bincount(each, minlength=weights.shape[1]) for each in drawn.T.astype(int)]) / n
    assert found == pytest.approx(weights / weights.sum(axis=1, keepdims=True), abs=3e-5)


ALPHA = np.array([0.6, 0.3, 0.1, 0.1, 0.1])


def planted_text():
    """Five topics with forty words of their own each."""
    random = np.random.default_rng(0)
    topics = np.concatenate([random.choice(5, 100, p=random.dirichlet(ALPHA)) for _ in range(700)])
    return (topics * 40 + random.integers(40, size=len(topics))).astype(np.uint32), np.arange(1, 701) * 100


def trained(seed, partitions, threads=2):
    sampler = gibbs.Sampler(*planted_text(), 200, 5, seed, partitions=partitions, threads=threads)
    for iteration in range(300):
        sampler.sweep()
        if iteration > 100 and iteration % 10 == 0:
            sampler.alpha = gibbs.learn_alpha(sampler.by_document, sampler.alpha)
    return sampler


def test_planted_topics_and_their_prior_are_recovered(either_kernel):
    sampler = max((trained(seed, 8) for seed in range(3)), key=likelihood)
    confusion = sampler.by_word.reshape(5, 40, 5).sum(axis=1)
    assert confusion.max(axis=1).sum() / confusion.sum() > 0.97
    assert sampler.alpha[confusion.argmax(axis=1)] == pytest.approx(ALPHA, rel=0.25)


def likelihood(sampler):
    return gibbs.log_likelihood(sampler.by_word, sampler.by_document, sampler.alpha)


def test_partitions_reach_the_serial_likelihood_within_the_spread_over_seeds():
    serial, parallel = ([likelihood(trained(seed, partitions)) for seed in range(6)] for partitions in (1, 8))
    assert min(serial) <= np.median(parallel) <= max(serial) + np.ptp(serial)


def test_many_topics_go_on_from_their_assignments_as_if_never_stopped():
    first, second = (gibbs.Sampler(*planted_text(), 200, 150, 0, threads=2) for _ in range(2))
    start = first.topics.copy()
    for _ in range(10):
        first.sweep()
    assert (first.topics != start).mean() > 0.9
    second.assign(first.topics.copy())
    second.iteration = first.iteration
    for sampler in (first, second) * 3:
        sampler.sweep()
    assert np.array_equal(first.topics, second.topics) and np.array_equal(first.by_word, second.by_word)


def test_fixed_topics_stay_and_are_found_in_new_documents(either_kernel):
    words, ends = planted_text()
    fixed = np.repeat(np.eye(5, dtype=np.uint32), 40, axis=0) * 100
    sampler = gibbs.Sampler(words, ends, 200, 5, 0, fixed=fixed)
    for _ in range(3):
        sampler.sweep()
    assert np.array_equal(sampler.by_word, fixed) and (sampler.topics == sampler.words // 40).mean() > 0.99


def test_the_number_of_threads_changes_nothing(either_kernel):
    assert np.array_equal(trained(0, 8, threads=1).topics, trained(0, 8, threads=2).topics)
