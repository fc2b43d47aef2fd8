import numpy as np
import pytest
from builder.pool_simulator import firing

from synfire_brian import Circuit, SpecificationError
from synfire_brian.circuit import dale_violations, impose_dale_law


@pytest.mark.parametrize("seed", range(10))
def test_any_circuit_can_obey_the_law_without_moving_a_spike(seed):
    rng = np.random.default_rng(seed)
    circuit = Circuit()
    source = circuit.add_input("in")
    pools = [circuit.add_pool(str(index)) for index in range(12)]
    circuit.connect(source, pools[:4])
    for start, end, delay in rng.integers((0, 0, 1), (12, 12, 4), (50, 3)).tolist():
        circuit.connect(pools[start], pools[end], weight=rng.choice([4, 1, 0.5, -2]), delay=delay)
    inputs = {source: [0, 7, 30]}
    before = firing(circuit, inputs, 60)
    assert dale_violations(circuit)

    impose_dale_law(circuit)
    arrays = circuit.synapse_arrays()
    assert not set(arrays["fast"].source) & set(arrays["inhibitory"].source)
    assert not dale_violations(circuit)
    after = firing(circuit, inputs, 60)
    assert [after[pool] for pool in pools] == [before[pool] for pool in pools]


def test_an_input_of_both_signs_is_refused():
    circuit = Circuit()
    source, pool = circuit.add_input("in"), circuit.add_pool("a")
    circuit.connect(source, pool)
    circuit.connect(source, pool, weight=-1, delay=2)
    with pytest.raises(SpecificationError, match="'in' both excites and inhibits"):
        impose_dale_law(circuit)
