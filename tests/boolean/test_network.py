from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from synfire_brian import SpecificationError, ThresholdNetwork
from synfire_brian.boolean import run_trials
from synfire_brian.spikes import Spikes


def fires(weight, **options):
    """Whether one cell fires when all of its synapses carry a spike."""
    count = len(weight)
    network = ThresholdNetwork(
        cells=1, inputs=1, source=[1] * count, target=[0] * count, weight=weight, **options
    )
    [spikes] = run_trials(network, [Spikes(np.zeros(1, np.int32), np.zeros(1, np.int64), 2)])
    return len(spikes) == 1


@pytest.mark.parametrize(
    "weight",
    [
        [0.7, 0.2, 0.1],
        np.array([0.7, 0.2, 0.1]),
        np.array([0.7, 0.2, 0.1], np.float32),
        [0.3 - 0.1, 0.8],
        [1 / 3] * 3,
        [Fraction(1, 7), "6/7"],
        [Decimal("0.1234567"), 0.8765433],
        [10**30 + 1, -(10**30)],
        [np.arange(-1, 1, 0.1)[10], np.arange(-1, 1, 0.1)[11], 0.9],
        [1.2345678901234e-10, 1, -1.2345678901234e-10],
    ],
)
def test_sums_land_exactly_on_the_threshold(weight):
    assert fires(weight)
    assert not fires(weight, bias=Fraction(-1, 10**40))


def test_floats_are_taken_as_they_are_on_request():
    assert not fires([0.7, 0.2, 0.1], exact=False)


def test_large_integers_do_not_wrap_around():
    assert fires(np.full(4, 2**62))
    assert fires(np.full(3, 100, np.int8), threshold=299.5)


def test_matrices_have_a_row_for_each_target():
    network = ThresholdNetwork.from_matrices(
        [[0, 0], [0.5, 0]], [[1, 0], [0, -2]], names=["a", "b"], initial=["b"]
    )
    synapses = zip(network.source, network.target, network.weight / network.scale, strict=True)
    assert sorted(synapses) == [(0, 1, 0.5), (2, 0, 1), (3, 1, -2)]
    assert network.initial.tolist() == [1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": [3]}, "source is 3, but must be a whole number from 0 to 2"),
        ({"target": [2]}, "target is 2"),
        ({"delay": 0}, "delay is 0"),
        ({"delay": 1.5}, "delay is 1.5"),
        ({"weight": [1, 2]}, "weight has shape"),
        ({"weight": np.array([np.nan])}, "not a finite number"),
        ({"weight": [np.inf], "exact": False}, "not a finite number"),
        ({"threshold": "high"}, "threshold has the value 'high'"),
        ({"names": ["a", "a"]}, "'a' more than once"),
        ({"names": ["left", "right"], "initial": ["lef"]}, "did you mean 'left'"),
        ({"initial": [0, 0]}, "listed twice"),
    ],
)
def test_bad_networks_are_refused(change, message):
    valid = {"cells": 2, "inputs": 1, "source": [2], "target": [0], "weight": 1}
    with pytest.raises(SpecificationError, match=message):
        ThresholdNetwork(**valid | change)
