from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest

from synfire_brian import SpecificationError
from synfire_brian.boolean import ThresholdNetwork, run_network, run_trials
from synfire_brian.spikes import Spikes


def stimulus(pairs, until):
    steps, cells = np.array(sorted(pairs), dtype=np.int64).reshape(-1, 2).T
    return Spikes(cells.astype(np.int32), steps, until)


def pairs(spikes):
    return list(zip(spikes.steps.tolist(), spikes.cells.tolist(), strict=True))


def run(network, inputs, **perturbations):
    return pairs(Spikes.joined(run_network(network, inputs, **perturbations)))


def by_definition(description, inputs, deaths=None):
    cells = description["cells"]
    fired = {(tick, cells + number) for tick, number in pairs(inputs)}
    columns = [description[key] for key in ("source", "target", "weight", "delay")]
    for tick in range(inputs.until):
        drive = defaultdict(Fraction, enumerate(description["bias"]))
        for source, target, weight, delay in zip(*columns, strict=True):
            if (tick - delay, source) in fired:
                drive[target] += weight
        living = [cell for cell in drive if deaths is None or tick < deaths[cell]]
        fired |= {(tick, cell) for cell in living if drive[cell] >= 1}
    return sorted(pair for pair in fired if pair[1] < cells)


def random_description(rng, *, idle_cells=0):
    cells = 8 + idle_cells
    sources = [*range(8), cells, cells + 1]
    return {
        "cells": cells,
        "inputs": 2,
        "source": rng.choice(sources, 40).tolist(),
        "target": rng.integers(8, size=40).tolist(),
        "weight": [Fraction(int(n), 6) for n in rng.integers(-5, 8, size=40)],
        "delay": rng.choice([1, 1, 2, 3, 7], 40).tolist(),
        "bias": [0] if idle_cells else [Fraction(int(n), 4) for n in rng.integers(-1, 5, size=8)],
    }


def random_stimulus(rng, until):
    return stimulus(np.argwhere(rng.random((until, 2)) < 0.4).tolist(), until)


@pytest.mark.parametrize("idle_cells", [0, 50_000])
@pytest.mark.parametrize("seed", range(8))
def test_runs_and_trials_follow_the_definition(seed, idle_cells):
    rng = np.random.default_rng(seed)
    description = random_description(rng, idle_cells=idle_cells)
    network = ThresholdNetwork(**description)
    inputs = [random_stimulus(rng, until) for until in (70, 0, 1, 25)]
    expected = [by_definition(description, each) for each in inputs]
    assert expected[0]
    assert [run(network, each) for each in inputs] == expected
    trials = run_trials(network, inputs)
    assert [pairs(each) for each in trials] == expected
    assert [each.until for each in trials] == [70, 0, 1, 25]

    deaths = rng.choice([0, 20, np.inf], network.cells)
    assert run(network, inputs[0], death_ticks=deaths) == by_definition(
        description, inputs[0], deaths
    )


def test_more_trials_than_fit_in_one_pass():
    relay = ThresholdNetwork(cells=9000, inputs=1, source=[9000], target=[5], weight=1, delay=2)
    results = run_trials(relay, [stimulus([(tick, 0)], tick + 3) for tick in range(150)])
    assert [pairs(each) for each in results] == [[(tick + 2, 5)] for tick in range(150)]


def test_transmit_gets_the_callers_synapse_numbers_and_the_arrival_tick():
    network = ThresholdNetwork(
        cells=2, inputs=1, source=[0, 2, 2], target=[1, 1, 0], weight=1, delay=[1, 5, 1]
    )
    seen = []

    def transmit(synapses, tick):
        seen.extend((tick, synapse) for synapse in synapses.tolist())
        return np.where(synapses == 0, 0.99, 1.0)

    assert run(network, stimulus([(0, 0)], 9), transmit=transmit) == [(1, 0), (5, 1)]
    assert seen == [(1, 2), (2, 0), (5, 1)]


def test_noise_fires_a_cell_that_nothing_reaches():
    network = ThresholdNetwork(cells=2, source=[], target=[], weight=[], exact=False)
    spikes = run(network, stimulus([], 6), noise=lambda tick: np.array([0, tick / 4]))
    assert spikes == [(4, 1), (5, 1)]


def test_chunks_come_lazily_and_grow():
    clock = ThresholdNetwork.from_matrices([[1]], initial=["x0"])
    chunks = run_network(clock, stimulus([], 10**12))
    first, second = next(chunks), next(chunks)
    assert pairs(first) == [(tick, 0) for tick in range(first.until)]
    assert len(second) > len(first)


def test_bad_runs_are_refused():
    network = ThresholdNetwork.from_matrices([[0.5]], [1])
    with pytest.raises(SpecificationError, match="from the 1 inputs"):
        run(network, stimulus([(0, 1)], 3))
    with pytest.raises(SpecificationError, match="exact=False"):
        run(network, stimulus([], 3), noise=lambda tick: np.zeros(1))
