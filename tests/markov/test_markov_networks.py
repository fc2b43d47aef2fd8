from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import synfire_brian as sb
from synfire_brian.markov import matrices, metropolis_matrix

SMALL = np.array([[0.1, 0.6, 0.3], [0.5, 0.2, 0.3], [0.2, 0.1, 0.7]])
JUMPS = {0: 0.10, 1: 0.45, 3: 0.25, 6: 0.15, 9: 0.05}
LARGE = sum(chance * np.roll(np.eye(10), jump, axis=1) for jump, chance in JUMPS.items())


@cache
def long_run():
    return sb.MarkovNetwork(SMALL, seed=1).run(1001, chains=100)


def test_three_states_are_within_sampling_error():
    run = long_run()
    assert (run.fidelity, run.spurious, run.counts.sum()) == (1, 0, 100_000)
    assert np.abs(run.matrix - SMALL).max() <= 0.011


def test_the_next_state_does_not_depend_on_the_one_before():
    states = long_run().states
    triples = np.zeros((3, 3, 3))
    np.add.at(triples, (states[:, :-2], states[:, 1:-1], states[:, 2:]), 1)
    assert np.abs(triples / triples.sum(axis=2, keepdims=True) - SMALL).max() < 0.04


def test_the_ring_draws_evenly_and_independently():
    noise = long_run().noise_states
    assert np.bincount(noise.ravel()) / noise.size == pytest.approx(0.1, rel=0.05)
    assert np.mean(noise[:, 1:] == noise[:, :-1]) == pytest.approx(0.1, rel=0.1)


@pytest.mark.parametrize(("attractors", "block"), [(2, 1), (4, 10), (10, 1), (20, 10)])
def test_rings_with_many_ties_are_fair(attractors, block):
    ring = sb.markov.NoiseRing(attractors, block)
    *_, settled = ring.shake(100_000, 10, np.random.default_rng(0))
    drawn = ring.identify(settled)
    assert np.array_equal(settled, ring.patterns[drawn])
    assert np.bincount(drawn) / drawn.size == pytest.approx(1 / attractors, rel=0.05)


def test_ten_states_make_no_forbidden_transition_and_resist_flips():
    network = sb.MarkovNetwork(LARGE, seed=1)
    run = network.run(41, chains=50)
    assert run.fidelity == 1
    assert np.array_equal(run.counts > 0, LARGE > 0)
    assert network.run(11, chains=50, flip=0.01).fidelity >= 0.99


def test_recurrent_weights_protect_against_flips():
    def fidelity(gain):
        network = sb.MarkovNetwork(SMALL, seed=1, recurrent_gain=gain)
        return network.run(41, chains=50, flip=0.05).fidelity

    assert fidelity(0) < 0.8
    assert fidelity(None) >= 0.98


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"delay": 10},
        {"period": 3, "delay": 2},
        {"period": 1},
        {"rule": "hebbian", "recurrent_gain": 0},
        {"transition_gain": 1, "recurrent_gain": 3},
        {"memory_units": 15},
    ],
)
def test_every_unit_follows_the_dense_equations(options, monkeypatch):
    monkeypatch.setattr("synfire_brian.markov.network._BATCH_UNITS", 1)  # several batches
    network = sb.MarkovNetwork(SMALL, seed=2, **options)
    run = network.run(150, record=True)
    units, weights = run.activity._asdict(), network.weights()
    times = np.arange(len(run.activity.memory) - 1)
    tick = (times % network.period == 0)[:, None]

    def field(target, source, at=times):
        return units[source][at] @ weights[target, source].T

    delayed = np.maximum(times - network.delay, 0)
    fields = {
        "memory": field("memory", "memory") + tick * field("memory", "mixed", delayed),
        "mixed": field("mixed", "mixed") + field("mixed", "memory") + field("mixed", "noise"),
        "noise": ~tick * field("noise", "noise"),
    }
    ties = {"memory": 0.51 / network.memory.units, "mixed": 1e-4, "noise": 1e-8}
    for name, values in fields.items():
        assert (values * units[name][1:]).min() >= -ties[name]
    at_ticks = run.activity.memory[:: network.period]
    assert np.array_equal(run.states, network.memory.identify(at_ticks))


def test_samples_come_from_the_units_and_not_from_the_table():
    network = sb.MarkovNetwork(SMALL, seed=1)
    network.successors[:] = 0
    assert set(network.sample(100)) == {0, 1, 2}
    network.push[:] = 0
    assert set(network.sample(100, start=1)) == {1}


def test_one_chain_is_unbroken():
    states = sb.MarkovNetwork(np.roll(np.eye(7), 1, axis=1), seed=1).sample(2000, start=3)
    assert np.array_equal(states, (3 + np.arange(2000)) % 7)


def test_the_posters_delay_interleaves_two_chains():
    states = sb.MarkovNetwork(np.roll(np.eye(7), 1, axis=1), seed=1, delay=10).sample(9)
    assert np.array_equal(states[2:], states[:-2] + 1)


def test_the_seed_fixes_everything():
    first, second = (sb.MarkovNetwork(SMALL, seed=5) for _ in range(2))
    sample = first.sample(50)
    assert np.array_equal(sample, second.sample(50))
    assert not np.array_equal(sample, first.sample(50))


def test_many_chains_differ():
    states = sb.MarkovNetwork(SMALL, seed=1).sample(30, chains=700)
    assert len(np.unique(states, axis=0)) == 700


def test_named_states():
    network = sb.MarkovNetwork({"On": {"on": 1}, "on": {"On": 1}}, seed=1)
    assert network.run(3, start="on").names == ["on", "On", "on"]
    assert sb.MarkovNetwork([[1]], ["only"]).run(2).names == ["only", "only"]


def test_spurious_states_are_reported(caplog):
    network = sb.MarkovNetwork(np.roll(np.eye(30), 1, axis=1), seed=1, memory_units=60)
    assert -1 in network.sample(20)
    assert "spurious" in caplog.text
    assert None in network.run(20).names


def test_flips_alone_do_not_make_a_state_spurious():
    assert sb.MarkovNetwork([[1]], seed=1).run(10, chains=100, flip=0.1).spurious == 0


@pytest.mark.parametrize("parts", [10, 20, 100])
def test_round_probabilities_are_exact(parts, caplog):
    target = np.random.default_rng(parts).multinomial(parts, [0.25] * 4, 4) / parts
    network = sb.MarkovNetwork(target.astype(np.float32), seed=1)
    assert np.array_equal(network.matrix, target)
    assert not caplog.text


def test_a_near_fit_does_not_hide_an_exact_one_in_a_large_chain():
    row = np.pad([0.5, 0.45, 0.05], (0, 197))
    target = np.array([np.roll(row, shift) for shift in range(200)])
    assert matrices.best_noise_states(target, 4, 25) == 20


@pytest.mark.parametrize("size", [2, 5, 10])
def test_any_matrix_is_close_and_followed(size):
    target = np.random.default_rng(size).dirichlet(np.ones(size), size)
    network = sb.MarkovNetwork(target, seed=1)
    assert network.rounding_error == np.abs(network.matrix - target).max() <= 0.01
    assert network.matrix.all()
    assert network.run(21, chains=50).fidelity == 1


def test_a_rare_transition_gets_a_larger_ring_or_a_note(caplog):
    target = [[0.998, 0.002], [0.3, 0.7]]
    assert sb.MarkovNetwork(target).matrix[0, 1] == pytest.approx(0.002, rel=0.11)
    assert not caplog.text
    assert sb.MarkovNetwork(target, noise_states=10).matrix[0, 1] == 0.1
    assert "from '0' to '1' is 0.1, not 0.002" in caplog.text


@given(st.integers(0, 10**6), st.integers(6, 60))
def test_sharing_keeps_exactly_the_possible_transitions(seed, noise_states):
    target = np.random.default_rng(seed).dirichlet([0.2] * 6, 6) * (1 - np.eye(6))
    target /= target.sum(axis=1, keepdims=True)
    counts = matrices.share_out(target, noise_states)
    assert (counts.sum(axis=1) == noise_states).all()
    assert np.array_equal(counts > 0, target > 0)
    assert (counts - target * noise_states).max() <= 1


@given(st.lists(st.floats(0.01, 100), min_size=3, max_size=3), st.sampled_from([None, SMALL]))
def test_metropolis_keeps_its_distribution(weights, proposal):
    matrix, _ = matrices.named_matrix(metropolis_matrix(weights, proposal))
    assert weights @ matrix == pytest.approx(weights)


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        ([[0.5, 0.4], [0, 1]], {}, "state '0' sums to 0.9"),
        (SMALL.T, {}, "transpose"),
        ([[-0.5, 1.5], [0, 1]], {}, "from state '0' to '0' is -0.5"),
        ([[1, 0], [np.nan, 1]], {}, "from state '1' to '0' is nan"),
        ([[1, 0], [1]], {}, "rows of equal length"),
        (np.eye(2, dtype=complex), {}, "real numbers"),
        ([[0.5, 0.5]], {}, "must be square"),
        ([], {}, "must be square"),
        ({"a": {"b": 1}}, {}, "'b', which has no row"),
        ({"a": [1]}, {}, "must be a dictionary"),
        (SMALL, {"states": "aab"}, "3 different names"),
        (SMALL, {"noise_states": 5}, "must be even"),
        (SMALL, {"noise_states": 2}, "noise_states is 2"),
        (SMALL, {"mixed_units": 29}, "mixed_units is 29"),
        (SMALL, {"memory_units": 1, "recurrent_gain": 0}, "cannot learn"),
        (SMALL, {"delay": 11}, "delay is 11"),
        (SMALL, {"rule": "hebian"}, "did you mean 'hebbian'"),
        (SMALL, {"noise_states": 500, "recurrent_gain": 1}, "up to 1,000 pairs"),
        (np.full((100, 100), 0.01), {}, "limit is 5,000"),
        (np.eye(501), {}, "limit is 500"),
    ],
)
def test_bad_networks(matrix, options, message):
    with pytest.raises(sb.SynfireError, match=message):
        sb.MarkovNetwork(matrix, **options)


def test_bad_runs_leave_the_network_as_it_was():
    network = sb.MarkovNetwork(SMALL, seed=1)
    for options in [
        {"length": 0},
        {"length": 10**9},
        {"length": 10**7, "record": True},
        {"length": 5, "start": 3},
        {"length": 5, "start": "x"},
        {"length": 5, "flip": 0.6},
        {"length": 5, "chains": 0},
    ]:
        with pytest.raises(sb.SpecificationError):
            network.run(**options)
    assert np.array_equal(network.sample(20), sb.MarkovNetwork(SMALL, seed=1).sample(20))
