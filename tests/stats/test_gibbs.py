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


def test_the_kernel_samples_the_exact_posterior():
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
def draws(form, weights, n):
    return np.array([simd.draw(simd.load(form, weights, 0), np.float32((each + 0.5) / n)) for each in range(n)])


@pytest.mark.parametrize("width", [5, 30, 100])
def test_draws_follow_the_weights_at_any_width(width):
    weights = simd.matrix(1, width)
    weights[0, :width] = np.random.default_rng(0).random(width) ** 4
    found = np.bincount(draws(simd.shape(width), weights, 100_000), minlength=weights.shape[1]) / 100_000
    assert found == pytest.approx(weights[0] / weights.sum(), abs=3e-5)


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


def test_planted_topics_and_their_prior_are_recovered():
    sampler = max((trained(seed, 8) for seed in range(3)), key=likelihood)
    confusion = sampler.by_word.reshape(5, 40, 5).sum(axis=1)
    assert confusion.max(axis=1).sum() / confusion.sum() > 0.97
    assert sampler.alpha[confusion.argmax(axis=1)] == pytest.approx(ALPHA, rel=0.25)


def likelihood(sampler):
    return gibbs.log_likelihood(sampler.by_word, sampler.by_document, sampler.alpha)


def test_partitions_reach_the_serial_likelihood_within_the_spread_over_seeds():
    serial, parallel = ([likelihood(trained(seed, partitions)) for seed in range(6)] for partitions in (1, 8))
    assert min(serial) <= np.median(parallel) <= max(serial) + np.ptp(serial)


def test_the_number_of_threads_changes_nothing():
    assert np.array_equal(trained(0, 8, threads=1).topics, trained(0, 8, threads=2).topics)
