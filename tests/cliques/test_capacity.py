"""Error rates at the published sizes, and the closed formulas beside them."""

import numpy as np
import pytest

from synfire_brian import cliques
from synfire_brian.cliques import theory


def error(memory, cues, messages, **options):
    return (memory.recall(cues, **options) != messages).any(axis=1).mean()


def half_erased_error(memory, messages, **options):
    return error(memory.store(messages), cliques.erase(messages, 4, seed=1), messages, **options)


def test_formulas_give_the_reference_values():
    assert theory.two_layer_error(15_000, corrected=False) == pytest.approx(6.24e-3, abs=5e-6)
    assert theory.two_layer_error(15_000) == pytest.approx(8.85e-3, abs=5e-6)
    assert theory.clique_error(10_000, erased=4) == pytest.approx(0.336, abs=1e-3)
    assert theory.sequence_density(8_000, length=100) == pytest.approx(0.457, abs=1e-3)
    assert theory.sequence_error(10_000, length=100) == pytest.approx(0.127, abs=1e-3)
    assert theory.two_layer_error(0) == theory.two_layer_error(1) == 0


def test_clustered_network():
    memory, messages = cliques.CliqueMemory(), cliques.random_symbols(15_000, seed=1)
    assert 0.01 < half_erased_error(memory, messages) <= 0.025
    assert memory.density == pytest.approx(theory.clique_density(15_000), abs=1e-3)


def test_willshaw_network_after_one_iteration():
    memory, messages = cliques.WillshawMemory(), cliques.independent_messages(10_000, seed=1)
    measured = half_erased_error(memory, messages, decoder="winners-take-all", iterations=1)
    assert measured == pytest.approx(0.426, abs=0.02)
    assert 0.7 * measured < theory.willshaw_error(10_000, erased=4) < measured
    assert memory.density == pytest.approx(theory.willshaw_density(10_000), abs=1e-3)


def test_macrocolumn_under_each_kind_of_damage():
    messages = cliques.sparse_messages(100_000, seed=1)
    memory, tried = cliques.Macrocolumn().store(messages), messages[:2000]
    expected = theory.clique_density(100_000, clusters=100, fanals=64, order=12)
    assert memory.density == pytest.approx(expected, abs=1e-3)
    for cues in (
        cliques.erase(tried, 3, seed=1),
        cliques.erase(tried, 6, seed=1),
        cliques.substitute(tried, 3, fanals=64, seed=1),
        cliques.intrude(tried, 12, nodes=6400, seed=1),
        cliques.blur(tried, 2, fanals=64),
    ):
        assert error(memory, cues, tried, decoder="prune-then-complete", seed=1) <= 0.025
        recalled = memory.recall(cues)
        decided = (recalled != -1).all(axis=1)
        assert decided.mean() > 0.96
        assert (recalled[decided] == tried[decided]).all()


def test_sequences():
    sequences = cliques.random_symbols(8_000, length=100, seed=1)
    cues = np.where(np.arange(100) < 19, sequences, -1)
    assert error(cliques.SequenceMemory().store(sequences), cues, sequences) <= 0.02


def test_two_layers_follow_the_corrected_formula():
    messages = cliques.independent_messages(15_000, seed=1)
    memories = [cliques.TwoLayerMemory(seed=seed).store(messages) for seed in range(4)]
    assert 0.0075 <= np.mean([error(memory, messages, messages) for memory in memories]) <= 0.0105
    assert memories[0].density == pytest.approx(theory.two_layer_density(15_000), abs=1e-3)


def test_each_layer_helps_with_correlated_messages():
    messages = cliques.correlated_messages(10_000, seed=1)
    assert half_erased_error(cliques.WillshawMemory(), messages, decoder="winners-take-all") >= 0.75
    assert half_erased_error(cliques.TwoLayerMemory(seed=1), messages) <= 0.30
    assert half_erased_error(cliques.FeedbackMemory(seed=1), messages) <= 0.01


@pytest.mark.parametrize(
    ("generate", "count", "most"),
    [(cliques.correlated_messages, 15_000, 0.04), (cliques.independent_messages, 25_000, 0.005)],
)
def test_feedback_at_high_load(generate, count, most):
    assert half_erased_error(cliques.FeedbackMemory(seed=1), generate(count, seed=1)) <= most
