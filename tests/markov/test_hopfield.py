import numpy as np
import pytest

import synfire_brian as sb

PATTERNS = np.random.default_rng(0).choice([-1, 1], (8, 300))


def test_weights_follow_hebbs_rule():
    expected = sum(np.outer(pattern, pattern) - np.eye(300) for pattern in PATTERNS) / 300
    assert np.allclose(sb.HopfieldNetwork(PATTERNS).weights, expected)


@pytest.mark.parametrize("damage", [-1, 0])
def test_damaged_patterns_are_restored(damage):
    network, cues = sb.HopfieldNetwork(PATTERNS), PATTERNS.copy()
    cues[:, :60] *= damage
    assert list(network.identify(cues)) == [-1] * 8
    assert np.array_equal(network.recall(cues), PATTERNS)
    assert network.identify(network.recall(cues[3])) == 3


@pytest.mark.parametrize("seed", range(5))
def test_an_overloaded_network_matches_the_dense_one(seed):
    rng = np.random.default_rng(seed)
    patterns, cues = rng.choice([-1, 1], (2, 10, 21))
    weights = patterns.T @ patterns - 10 * np.eye(21)
    state = cues
    for _ in range(100):
        previous, state = state, np.where(state @ weights == 0, state, np.sign(state @ weights))
    assert np.array_equal(sb.HopfieldNetwork(patterns).recall(cues), (state + previous) / 2)


def test_undecided_units_are_zero():
    network = sb.HopfieldNetwork([[1, 1]])
    assert network.recall([[1, -1], [0, 0], [1, 1]]).tolist() == [[0, 0], [0, 0], [1, 1]]
    assert network.recall([1, 0]).tolist() == [1, 1]


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: sb.HopfieldNetwork([[0, 1]]), "patterns hold 0"),
        (lambda: sb.HopfieldNetwork([1, 1]), "one row of units for each pattern"),
        (lambda: sb.HopfieldNetwork([[1, 1], [1]]), "rows of equal length"),
        (lambda: sb.HopfieldNetwork([[1, 1]]).recall([1]), "has 2 units"),
        (lambda: sb.HopfieldNetwork([[1, 1]]).recall([1, np.nan]), "states hold nan"),
    ],
)
def test_bad_input(job, message):
    with pytest.raises(sb.SpecificationError, match=message):
        job()
