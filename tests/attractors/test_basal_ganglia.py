import json
from dataclasses import replace
from pathlib import Path

import pytest

from synfire_brian import LimitError, find_attractors, load_network, wagner_degree
from synfire_brian.attractors import StateGraph, constitutive_cycles, stream_attractor

REFERENCE = json.loads(Path(__file__).with_name("basal_ganglia.json").read_text())
MODEL = load_network("basal-ganglia")


def rotated(cycle):
    start = cycle.index(min(cycle))
    return [*cycle[start:], *cycle[:start]]


def test_every_transition():
    graph = StateGraph(MODEL, every_state=True)
    assert graph.codes == list(range(512))
    assert graph.table == REFERENCE["successors"]


def test_states_cycles_and_attractors():
    assert sorted(StateGraph(MODEL).codes) == REFERENCE["scc"]
    cycles = constitutive_cycles(MODEL)
    assert sorted(rotated(cycle.codes) for cycle in cycles) == sorted(REFERENCE["simple_cycles"])
    assert repr(find_attractors(MODEL)) == "<Attractors: 357>"


@pytest.mark.parametrize(
    ("change", "meaningful", "degree"),
    [
        ({}, 326, "[-] ω^5"),
        ({"tied_vote": "meaningful"}, 344, "[-] ω^5"),
        ({"exactly_half": "spurious", "tied_vote": "meaningful"}, 223, "[+] ω^6"),
        ({"exactly_half": "spurious"}, 189, "[+] ω^8"),
    ],
)
def test_each_reading_as_a_rule_and_as_a_table(change, meaningful, degree):
    model = replace(MODEL, meaningful=replace(MODEL.meaningful, **change))
    table = [each.states for each in find_attractors(model) if each.meaningful]
    assert len(table) == meaningful
    assert str(wagner_degree(model)) == str(wagner_degree(MODEL, meaningful=table)) == degree


def test_a_known_chain_alternates():
    labels = {frozenset(each.codes): each.meaningful for each in find_attractors(MODEL)}
    states = frozenset()
    for depth, added in enumerate([{0}, {33, 63, 223, 384, 511}, {127}, {191}, {95, 128}, {479}]):
        states |= added
        assert labels[states] == bool(depth % 2)


def test_cycles_under_change():
    def count(**change):
        return len(constitutive_cycles(replace(MODEL, **change)))

    def shifted(source, target, change):
        weight = MODEL.weights[source][target] + change
        return len(constitutive_cycles(MODEL.with_weight(source, target, weight)))

    assert [count(threshold=each) for each in (0.5, 1, 1.25)] == [25, 22, 1]
    assert [shifted(a, b, 0.1) for a, row in MODEL.weights.items() for b in row] == [22] * 30
    lowered = [("Th", "STN"), ("GPe", "STN"), ("STN", "GPi"), ("GPi", "Th")]
    assert [shifted(*synapse, -0.1) for synapse in lowered] == [143, 65, 9, 5]
    gains = [(0.5, 0.5), (-0.5, 0.5), (0, 1)]
    assert [count(feedback={"SC": {"In": a}, "Cx": {"In": b}}) for a, b in gains] == [14, 19, 2]


@pytest.mark.parametrize(("prefix", "period"), [("", "0"), ("", "1"), ("1", "0"), ("01", "1101")])
def test_a_periodic_stream(prefix, period):
    state, visited = 0, []
    for bit in prefix + period * 200:
        visited.append(state)
        state = REFERENCE["successors"][state][int(bit)]
    attractor = stream_attractor(MODEL, period, prefix=prefix)
    starts = range(len(prefix) + 100 * len(period), len(visited), len(period))
    assert list(attractor.codes) * 2 in [visited[at : at + 2 * attractor.length] for at in starts]
    assert attractor.pattern[:, 0].tolist() == [code >= 256 for code in attractor.codes]
    [same] = [each for each in find_attractors(MODEL) if set(each.codes) == set(attractor.codes)]
    assert attractor.meaningful == same.meaningful


def test_a_users_rule():
    assert str(wagner_degree(MODEL, meaningful=lambda each: each.share("SC") > 0)) == "[-] ω"


def test_no_vote_is_taken_on_part_of_the_cycles():
    cycles = constitutive_cycles(MODEL, budget=60)
    assert cycles.lower_bound and 0 < len(cycles) < 22
    assert repr(cycles) == f"<Attractors: at least {len(cycles)}>"
    assert str(wagner_degree(MODEL, budget=60)) == "at least 1"
    with pytest.raises(LimitError, match="needs every constitutive cycle"):
        _ = find_attractors(MODEL, budget=60)[0].meaningful
