import numpy as np
import pytest
from random_machines import random_moore, random_turing_machine, random_word

import synfire_brian as sb

pytestmark = pytest.mark.parametrize("neuron", ["lif", "izhikevich", "hodgkin-huxley"])


@pytest.mark.parametrize("options", [{}, {"twins": True, "dale": True}], ids=str)
def test_published_automata(neuron, options):
    rng = np.random.default_rng(5)
    for machine in (sb.load_machine("adder"), random_moore(rng, 5, 3)):
        word = random_word(rng, machine, 20)
        circuit = sb.build_circuit(machine, construction="published", **options)
        assert sb.simulate(circuit, word, neuron=neuron).trace == machine.run(word)


def test_turing_machines_under_dales_law(neuron):
    rng = np.random.default_rng(6)
    for tapes in (1, 2, 3):
        machine = random_turing_machine(rng, tapes, partial=False, halting=0)
        word = random_word(rng, machine, 3)
        circuit = sb.build_circuit(machine, words=[word], max_steps=8, dale=True)
        assert sb.simulate(circuit, word, neuron=neuron).trace == machine.run(word, max_steps=8)
