import numpy as np
import pytest

import synfire_brian as sb

MATRIX = [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]]
NAMES = ["$\\bad$", "_hidden", "never"]


def test_activity_shows_the_overlaps_and_three_networks():
    run = sb.MarkovNetwork(MATRIX, NAMES, seed=1).run(5, record=True)
    ax = sb.plot_markov_activity(run)
    ax.figure.canvas.draw()
    overlaps = np.array([line.get_data().values for line in ax.patches])
    assert np.array_equal(overlaps[:, ::10].argmax(axis=0), run.states)
    assert len(ax.images) == len(ax.get_legend().texts) == 3


def test_activity_needs_a_recording():
    with pytest.raises(sb.SpecificationError, match="record=True"):
        sb.plot_markov_activity(sb.MarkovNetwork(MATRIX).run(2))


def test_matrices_of_runs_networks_and_arrays():
    network = sb.MarkovNetwork(MATRIX, NAMES, seed=1)
    run = network.run(50)
    for given, expected in [(run, run.matrix), (network, MATRIX), (MATRIX, MATRIX)]:
        ax = sb.plot_transition_matrix(given)
        ax.figure.canvas.draw()
        assert np.array_equal(ax.images[0].get_array().data, expected, equal_nan=True)
