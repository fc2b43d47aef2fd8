import random
from itertools import product

import pytest

import synfire_brian as sb
from synfire_brian.attractors import network_to_automaton, stream_attractor
from synfire_brian.experiments.round_trip import circuit_to_automaton


def random_machine(seed):
    rng = random.Random(seed)
    states = [f"q{number}" for number in range(rng.randint(1, 4))]
    table = {q: {a: rng.choice(states) for a in "ab" if rng.random() < 0.9} for q in states}
    common = {"initial": "q0", "alphabet": ["a", "b"]}
    if seed % 3 == 0:
        return sb.DFA(transitions=table, accepting=states[seed % 2 :: 2], **common)
    if seed % 3 == 1:
        outputs = {state: rng.choice(["x", "y", ""]) for state in states}
        return sb.MooreMachine(transitions=table, outputs=outputs, **common)
    table = {q: {a: (row[a], rng.choice(["x", "y", ""])) for a in row} for q, row in table.items()}
    return sb.MealyMachine(transitions=table, **common)


@pytest.mark.parametrize("seed", range(30))
def test_a_minsky_network_converts_back_to_an_equivalent_automaton(seed):
    machine = random_machine(seed)
    back = circuit_to_automaton(sb.build_circuit(machine, construction="minsky"))
    for word in (word for length in range(7) for word in product("ab", repeat=length)):
        before, after = machine.run(word), back.run(word)
        assert (after.verdict, after.output) == (before.verdict, before.output)


def test_other_constructions_are_refused():
    with pytest.raises(sb.SpecificationError, match="not the minsky construction"):
        circuit_to_automaton(sb.build_circuit(sb.load_machine("adder")))


def test_a_networks_automaton_runs_on_rings():
    model = sb.load_network("basal-ganglia")
    run = sb.simulate(network_to_automaton(model), "110" * 6, neuron="boolean")
    assert set(run.states[-6:]) == set(stream_attractor(model, "110").states)
