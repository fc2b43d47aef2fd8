import numpy as np
import pytest

from synfire_brian import LimitError, ThresholdNetwork, find_attractors, wagner_degree
from synfire_brian.attractors import (
    NetworkModel,
    RuleNetwork,
    StateGraph,
    graph,
    network_to_automaton,
    stream_attractor,
)
from synfire_brian.boolean import run_trials
from synfire_brian.spikes import Spikes


@pytest.mark.parametrize("seed", range(6))
def test_the_automaton_follows_the_simulator_through_delays(seed):
    rng = np.random.default_rng(seed)
    network = ThresholdNetwork(
        cells=4,
        inputs=2,
        source=np.arange(18) % 6,
        target=rng.integers(4, size=18),
        weight=rng.integers(-6, 12, size=18) / 10,
        delay=rng.integers(1, 3, size=18),
        bias=0.2,
        initial=[1],
    )
    machine = network_to_automaton(network, output=lambda firing: "+".join(sorted(firing)) or "-")
    bits = rng.integers(2, size=(60, 2))
    ticks, inputs = np.nonzero(bits)
    [spikes] = run_trials(network, [Spikes(inputs.astype(np.int32), ticks, 61)])
    firing = [spikes.cells[spikes.steps == tick] for tick in range(61)]
    expected = ["+".join(f"x{cell}" for cell in cells) or "-" for cells in firing]
    assert machine.run([f"{a}{b}" for a, b in bits]).output == expected


def test_a_large_network_with_few_reachable_states():
    cells = np.arange(500)
    ring = ThresholdNetwork(
        cells=500,
        inputs=1,
        source=[*cells, *[500] * 500],
        target=[*np.roll(cells, -1), *cells],
        weight=[1] * 500 + [-1] * 500,
        initial=[0],
    )
    machine = network_to_automaton(ring, accepting=lambda firing: "x3" in firing)
    assert len(machine.states) == 501
    assert machine.run("0" * 503).verdict == "accept"
    assert machine.run("010").states == ["{0}", "{1}", "{}", "{}"]
    assert [each.length for each in find_attractors(ring)] == [1, 500]
    assert str(wagner_degree(ring, meaningful=[["{}"]])) == "[-] 2"
    with pytest.raises(LimitError, match=r"2\^500 states"):
        StateGraph(ring, every_state=True)


def test_named_letters_and_late_answers():
    model = NetworkModel(
        cells=["held", "echo"],
        inputs=["keep", "drop"],
        initial=["held"],
        weights={"held": {"held": 1, "echo": 1}, "drop": {"held": -1}},
    )
    states = StateGraph(model, letters={"k": "keep", "d": ["drop"]})
    machine = network_to_automaton(states, accepting=lambda firing: "echo" in firing, latency=1)
    assert [machine.run(word).verdict == "accept" for word in ("", "kk", "kd")] == [1, 1, 0]


def test_feedback_leaves_other_inputs_alone():
    model = NetworkModel(
        cells=["a", "b"],
        inputs=["u", "v"],
        weights={"u": {"a": 2}, "v": {"b": 2}},
        threshold=2,
        feedback={"b": {"u": 1}},
    )
    assert network_to_automaton(model).run("10 01 10").states == ["00", "00", "01", "10"]


def test_rules_can_be_driven_or_followed_from_one_start():
    latch = RuleNetwork(rules={"q": "set | q & !reset"}, inputs=["set", "reset"])
    assert network_to_automaton(latch).run("00 10 00 01").states == ["0", "0", "1", "1", "0"]
    twisted = {"g0": "!g99"} | {f"g{k}": f"g{k - 1}" for k in range(1, 100)}
    assert stream_attractor(RuleNetwork(rules=twisted)).length == 200


def test_too_many_reachable_states_or_inputs(monkeypatch):
    monkeypatch.setattr(graph, "MOST_TRANSITIONS", 1000)
    register = ThresholdNetwork.from_matrices(np.eye(40, k=-1), np.eye(40, 1))
    with pytest.raises(LimitError, match=r"reachable states; the limit .* is 500"):
        network_to_automaton(register)
    with pytest.raises(LimitError, match="has 40 inputs"):
        StateGraph(ThresholdNetwork.from_matrices(np.eye(40), np.eye(40)))
