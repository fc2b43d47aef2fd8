import io
import sys

import networkx as nx
import numpy as np
import pytest

import synfire_brian as sb


def through_graphml(graph):
    nx.write_graphml(graph, file := io.BytesIO())
    return nx.parse_graphml(file.getvalue(), force_multigraph=True)


@pytest.mark.parametrize("perturbation", [None, sb.Perturbation(death=0.05)])
def test_neo_has_a_train_for_every_cell(perturbation):
    pytest.importorskip("neo")
    run = sb.simulate("adder", "11 00", neuron="lif", perturbation=perturbation, seed=1, record=[7])
    [segment] = sb.to_neo(run).segments
    circuit, trains = run.circuit, list(segment.spiketrains)
    assert len(trains) == circuit.cells - circuit.input_pools * circuit.width
    assert any(len(train) == 0 for train in trains)
    for cell, train in enumerate(trains):
        np.testing.assert_allclose(train.rescale("s").magnitude, run.t_[run.i == cell])
        assert float(train.t_stop) == run.duration_
    pool = next(pool for pool in circuit.pools if pool.role == "veto")
    assert {trains[cell].annotations["pool"] for cell in circuit.cells_of(pool)} == {pool.name}

    inputs, states = segment.events
    assert list(inputs.labels) == ["start", "input 11", "input 00"]
    assert list(states.labels) == run.states
    [voltage] = segment.analogsignals
    assert float(voltage[0, 0].rescale("mV")) == pytest.approx(-65, abs=0.1)
    assert float(voltage.t_stop) == pytest.approx(run.duration_)


def test_neo_takes_a_run_without_a_spike():
    pytest.importorskip("neo")
    run = sb.simulate("even-ones", neuron="boolean", perturbation=sb.Perturbation(death=1))
    assert {len(train) for train in sb.to_neo(run).segments[0].spiketrains} == {0}


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "neo", None)
    with pytest.raises(sb.SynfireError, match=r"pip install 'synfire-brian\[neo\]'"):
        sb.to_neo(sb.simulate("even-ones", neuron="boolean"))


@pytest.mark.parametrize("name", ["adder", "even-ones", "detect-101"])
def test_walking_an_automatons_graph_runs_it(name):
    machine = sb.load_machine(name)
    graph = through_graphml(sb.to_networkx(machine))
    states = [state for state, initial in graph.nodes(data="initial") if initial]
    for symbol in machine.sample:
        states += [to for _, to, read in graph.out_edges(states[-1], "symbol") if read == symbol]
    assert states == machine.run(machine.sample).states


def test_a_turing_machines_graph_has_its_rules():
    graph = through_graphml(sb.to_networkx("1RB1LB_1LA1RZ"))
    assert sorted(graph.edges(data="label")) == [
        ("A", "B", "0/1, R"),
        ("A", "B", "1/1, L"),
        ("B", "A", "0/1, L"),
        ("B", "Z", "1/1, R"),
    ]
    assert [state for state, halting in graph.nodes(data="halting") if halting] == ["Z"]


def test_a_circuits_graphs_have_its_pools_or_its_cells():
    circuit = sb.build_circuit(sb.load_machine("even-ones"), construction="published", width=2)
    pools, cells = sb.to_networkx(circuit), sb.to_networkx(circuit, cells=True)
    assert through_graphml(pools).size() == len(circuit.fibres)
    assert (len(cells), through_graphml(cells).size()) == (circuit.cells, circuit.synapses)
    for pool in circuit.pools:
        for cell in circuit.cells_of(pool):
            assert cells.nodes[cell]["pool"] == pools.nodes[pool.number]["name"] == pool.name
            drive = pools.in_degree(pool.number, "weight")
            assert cells.in_degree(cell, "weight") == pytest.approx(drive)
