import json
import random
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path

import pytest

from synfire_brian import MullerAutomaton, SpecificationError, wagner_degree
from synfire_brian.attractors import Degree

CASES = json.loads(Path(__file__).with_name("wagner_cases.json").read_text())


def reach(transitions, states, within):
    """The states reached in one step or more, without leaving `within`."""
    found, frontier = set(), set(states)
    while frontier:
        frontier = {t for s in frontier for t in transitions[s].values() if t in within} - found
        found |= frontier
    return found


def every_cycle(transitions, initial):
    reachable = {initial} | reach(transitions, [initial], transitions)
    cycles = []
    for part in {
        frozenset(
            t
            for t in reachable
            if {s, t} <= reach(transitions, [s], reachable)
            and s in reach(transitions, [t], reachable)
        )
        for s in reachable
    }:
        for size in range(1, len(part) + 1):
            for states in map(frozenset, combinations(part, size)):
                if all(reach(transitions, [state], states) == states for state in states):
                    cycles.append(states)
    return cycles


def brute_force(transitions, initial, table):
    """Build every structure that the definition allows, and take the most valuable."""
    cycles = every_cycle(transitions, initial)

    @cache
    def chains_ending(cycle):
        """(exponent, whether the innermost cycle accepts) for every chain that ends in `cycle`."""
        inner = [c for c in cycles if c < cycle and (c in table) != (cycle in table)]
        return {(0, cycle in table)} | {(n + 1, s) for c in inner for n, s in chains_ending(c)}

    reached = {cycle: reach(transitions, cycle, transitions) for cycle in cycles}
    values = {cycle: {(((n, 1),), s) for n, s in chains_ending(cycle)} for cycle in cycles}
    for cycle in sorted(cycles, key=lambda each: len(reached[each])):
        # Within one component, two chains of opposite sign only ever make a longer chain.
        later = {v for c in cycles if reached[c] < reached[cycle] for v in values[c]}
        for n, sign in chains_ending(cycle):
            for terms, later_sign in later:
                if terms[-1][0] == n and later_sign != sign:
                    values[cycle].add(((*terms[:-1], (n, terms[-1][1] + 1)), sign))
                if terms[-1][0] > n and (terms, not later_sign) in later:
                    values[cycle].add(((*terms, (n, 1)), sign))
    everything = set().union(*values.values())
    best = max(terms for terms, _ in everything)
    return best, "+" * ((best, True) in everything) + "-" * ((best, False) in everything)


def layered(seed):
    """Layers of small components, each leading only to later ones, with the larger ones last."""
    rng = random.Random(seed)
    transitions, below = {}, []
    for layer in range(rng.randint(1, 5)):
        states = []
        for part in range(2):
            size = rng.choice([[2, 2, 3, 4], [1, 2, 2, 3], [1, 1, 2]][min(layer, 2)])
            names = [f"q{layer}{part}{k}" for k in range(size)]
            for k, name in enumerate(names):
                row = [names[(k + 1) % size], rng.choice([name, name, *names])]
                if rng.random() < 0.1:
                    row = [rng.choice(below or names)] * 2
                row += [rng.choice(below or names) for _ in range(2)]
                transitions[name] = dict(zip("abcd", row, strict=True))
            states += names
        below = states
    initial = rng.choice(below)
    if rng.random() < 0.4:  # a fork, which can make the degree self-dual
        initial = "fork"
        transitions[initial] = dict(zip("abcd", [below[0], below[-1]] * 2, strict=True))
    table = {c for c in sorted(every_cycle(transitions, initial), key=sorted) if rng.random() < 0.5}
    return transitions, initial, table


def check_witness(witness, transitions, cycles, table):
    assert all(link.states in cycles for link in witness.chain)
    assert all(link.accepting == (link.states in table) for link in witness.chain)
    for inner, outer in pairwise(witness.chain):
        assert inner.states < outer.states and inner.accepting != outer.accepting
    exponent, coefficient = witness.terms[-1]
    assert len(witness.chain) == exponent + 1
    if coefficient > 1:
        other = "+" if witness.sign == "-" else "-"
        expected = [((*witness.terms[:-1], (exponent, coefficient - 1)), other)]
    else:
        expected = [(witness.terms[:-1], sign) for sign in "+-" if witness.terms[:-1]]
    assert [(later.terms, later.sign) for later in witness.then] == expected
    for later in witness.then:
        assert later.chain[0].states <= reach(transitions, witness.chain[0].states, transitions)
        check_witness(later, transitions, cycles, table)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_cases(case):
    automaton = MullerAutomaton(**{k: case[k] for k in ("transitions", "initial", "accepting")})
    degree = wagner_degree(automaton)
    assert ([list(term) for term in degree.terms], degree.sign) == (case["degree"], case["sign"])


def test_layered_automata_agree_with_brute_force_and_prove_their_degrees():
    degrees = []
    for seed in range(800):
        transitions, initial, table = layered(seed)
        expected = brute_force(transitions, initial, table)
        cycles = every_cycle(transitions, initial)
        for accepting in (table, table.__contains__):
            automaton = MullerAutomaton(
                transitions=transitions, initial=initial, accepting=accepting
            )
            degree = wagner_degree(automaton)
            assert (degree.terms, degree.sign) == expected, seed
            assert [(w.terms, w.sign) for w in degree.proof] == [
                (degree.terms, sign) for sign in degree.sign
            ]
            for witness in degree.proof:
                check_witness(witness, transitions, cycles, table)
        degrees.append(degree)

        cut_short = wagner_degree(automaton, budget=1 + seed % 20)
        assert cut_short.terms <= degree.terms if cut_short.lower_bound else cut_short == degree

    assert sum(len(degree.terms) > 1 for degree in degrees) >= 10
    assert sum(degree.sign == "+-" for degree in degrees) >= 10
    assert sum(degree.terms[0][0] > 0 and degree.terms[0][1] > 1 for degree in degrees) >= 10


@pytest.mark.parametrize("seed", range(20))
def test_one_large_component_agrees_with_brute_force(seed):
    rng = random.Random(seed)
    transitions = {
        s: {"a": (s + 1) % 8, "b": rng.randrange(8), "c": rng.randrange(8)} for s in range(8)
    }
    cycles = sorted(every_cycle(transitions, 0), key=sorted)
    table = {cycle for cycle in cycles if rng.random() < [0.1, 0.5, 0.9][seed % 3]}
    not_cycles = {frozenset(rng.sample(range(8), 3)) for _ in range(3)} - set(cycles)
    degree = wagner_degree(
        MullerAutomaton(transitions=transitions, initial=0, accepting=table | not_cycles)
    )
    assert (degree.terms, degree.sign) == brute_force(transitions, 0, table)


def complete_graph(size, accepting):
    transitions = {state: {target: target for target in range(size)} for state in range(size)}
    return MullerAutomaton(transitions=transitions, initial=0, accepting=accepting)


def test_a_table_is_exact_however_many_cycles_there_are():
    table = [range(size) for size in range(1, 40, 2)]
    assert str(wagner_degree(complete_graph(40, table), budget=1)) == "[+] ω^39"


def test_a_rule_past_the_budget_gives_a_plain_lower_bound(caplog):
    degree = wagner_degree(complete_graph(40, lambda states: len(states) % 2), budget=5000)
    assert degree.lower_bound and degree.sign is None
    assert str(degree) == "at least ω^39"
    assert "only a lower bound" in caplog.text


def test_long_automata_need_no_recursion_and_little_budget():
    line = {state: {"a": state, "b": min(state + 1, 2999)} for state in range(3000)}
    even = MullerAutomaton(transitions=line, initial=0, accepting=[[s] for s in range(0, 3000, 2)])
    assert repr(wagner_degree(even)) == "<Degree: [+] 3000>"
    ring = {state: {"a": (state + 1) % 3000} for state in range(3000)}
    loop = MullerAutomaton(transitions=ring, initial=0, accepting=lambda states: True)
    assert str(wagner_degree(loop, budget=10_000)) == "[+] 1"


def test_a_missing_transition_rejects():
    only_a = MullerAutomaton(transitions={0: {"a": 0}}, alphabet="ab", initial=0, accepting=[[0]])
    assert str(wagner_degree(only_a)) == "[+] 2"
    assert only_a.accepts("a") and not only_a.accepts("a", prefix="ab")


def test_degrees_print_and_compare():
    plus, minus, both = (Degree(((1, 1),), sign) for sign in ("+", "-", "+-"))
    large = Degree(((2, 3), (1, 1), (0, 2)), "-")
    assert str(large) == "[-] ω^2·3 + ω + 2"
    assert Degree(((0, 99),), "+-") < plus < both < Degree(((1, 1), (0, 1)), "+") < large
    assert plus <= plus and large >= plus and not (plus <= minus or plus >= minus)
    bound = Degree(((2, 1),), None)
    assert bound > both
    with pytest.raises(SpecificationError, match=r"cannot tell whether .*at least ω"):
        sorted([bound, large])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"initial": "strat"}, "did you mean 'start'"),
        ({"accepting": [["stop"]]}, "unknown state 'stop'"),
        ({"accepting": ["start"]}, "list of sets of states"),
        ({"transitions": {("start", "a"): "start"}}, "of the form"),
    ],
)
def test_bad_automata_are_refused(change, message):
    valid = {"transitions": {"start": {"a": "start"}}, "initial": "start", "accepting": []}
    with pytest.raises(SpecificationError, match=message):
        MullerAutomaton(**valid | change)
