import numpy as np
import pytest

from synfire_brian import Circuit, SpecificationError
from synfire_brian.builder import Readout, SpikeReader, add_register
from synfire_brian.spikes import Spikes

STEPS_PER_TICK = 10


@pytest.fixture
def circuit():
    return Circuit(width=6)


@pytest.fixture
def register(circuit):
    return add_register(circuit, "colour", ["red", "green", "blue"])


def reader(circuit, cells, steps, until=1000, size=1000, taken=None):
    cells, steps = np.array(cells, np.int32), np.array(steps, np.int64)
    order = np.argsort(steps)
    cells, steps = cells[order], steps[order]

    def chunks():
        for start in range(0, until, size):
            inside = (start <= steps) & (steps < start + size)
            if taken is not None:
                taken.append(start)
            yield Spikes(cells[inside], steps[inside], start + size)

    return SpikeReader(circuit, chunks(), steps_per_tick=STEPS_PER_TICK, width=circuit.width)


@pytest.mark.parametrize("size", [1, 8, 125, 1000])
def test_counts_do_not_depend_on_the_chunks(circuit, register, size):
    rng = np.random.default_rng(size)
    cells, steps = rng.integers(circuit.cells, size=3000), rng.integers(1000, size=3000)
    starts = [-2.5, 3.5, 20.25, 50, 94, 100]
    expected = [
        [
            np.sum(
                np.isin(cells, circuit.cells_of(ring))
                & (start <= steps / STEPS_PER_TICK)
                & (steps / STEPS_PER_TICK < start + 6)
            )
            for ring in register
        ]
        for start in starts[:-1]
    ]
    spikes, readout = reader(circuit, cells, steps, size=size), Readout(circuit, {"c": register})
    counts = [*spikes.counts(readout, starts[:3]), *spikes.counts(readout, starts[3:])]
    assert np.array_equal(counts, expected)


@pytest.mark.parametrize(
    ("green", "blue", "label"),
    [
        (36, 0, "green"),
        (36, 9, "green"),
        (36, 10, None),
        (2, 8, "blue"),
        (5, 0, None),
        (0, 0, None),
    ],
)
def test_a_ring_wins_only_with_enough_spikes_and_a_clear_lead(
    circuit, register, green, blue, label
):
    cells = [
        *circuit.cells_of(register["green"])[:green],
        *circuit.cells_of(register["blue"])[:blue],
    ]
    assert reader(circuit, cells, [30] * len(cells)).read(register, 0) == label


def test_chunks_are_taken_only_as_needed_and_read_in_order(circuit, register):
    taken = []
    spikes = reader(circuit, [], [], size=100, taken=taken)
    spikes.read(register, 22)
    spikes.read(register, 22)
    assert taken == [0, 100, 200]
    with pytest.raises(SpecificationError, match="tick 5 is past"):
        spikes.read(register, 5)
    with pytest.raises(SpecificationError, match="the spikes end at tick 100"):
        spikes.read(register, 95)


def test_a_volley_is_found_among_stray_spikes_with_cells_missing(circuit, register):
    pool = register["red"].first
    cells = circuit.cells_of(pool)
    spikes = reader(circuit, cells[[0, 1, 2, 3, 4, 5]], [20, 196, 200, 207, 290, 600], size=50)
    assert spikes.volley(pool, 0, 40) == 20
    assert spikes.volley(pool, 40, 80) is None
