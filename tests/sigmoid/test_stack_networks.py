from dataclasses import replace
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from random_machines import random_turing_machine, random_word

import synfire_brian as sb
from synfire_brian.sigmoid import RealWeight, StackCode, StackNetwork

WEIGHTS = ["real", "evolving"]
LENGTH_IN_SET = sb.TuringMachine(
    transitions={
        "count": {
            **{("a", bit): ("count", ("a", bit), ("R", "R")) for bit in "01"},
            ("_", "0"): ("no", ("_", "0"), ("S", "S")),
            ("_", "1"): ("yes", ("_", "1"), ("S", "S")),
        }
    },
    initial="count",
    tapes=2,
    accepting={"yes"},
    rejecting={"no"},
)


@pytest.mark.parametrize(("tapes", "machines"), [(1, 30), (2, 30), (3, 6)])
@pytest.mark.parametrize("left_wall", [False, True])
def test_random_machines_agree_with_the_interpreter(tapes, machines, left_wall):
    rng = np.random.default_rng(tapes)
    verdicts = set()
    for index in range(machines):
        endless = index % 3 == 0
        machine = random_turing_machine(
            rng, tapes, 4, 2 + index % 2, partial=not endless, halting=0 if endless else 0.08
        )
        machine = replace(machine, left_wall=left_wall)
        word = random_word(rng, machine, index % 7)
        trace = StackNetwork(machine).run(word, max_steps=200)
        assert trace == machine.run(word, max_steps=200)
        verdicts.add(trace.verdict)
    assert {"step_limit", "reject"} <= verdicts


@pytest.mark.parametrize(
    ("name", "word"),
    [
        ("zeros-ones", "000111"),
        ("zeros-ones", "0010"),
        ("zeros-ones", ""),
        ("zeros-ones-zeros", "000111000"),
        ("busy-beaver-4", ""),
        ("binary-increment", "1_" + "10" * 200),
    ],
)
@pytest.mark.parametrize("max_steps", [0, 1, 1000])
def test_bundled_machines(name, word, max_steps):
    machine = sb.load_machine(name)
    trace = StackNetwork(machine).run(word, max_steps=max_steps)
    assert trace == machine.run(word, max_steps=max_steps)


def test_every_tape_can_be_loaded():
    machine, words = LENGTH_IN_SET, [list("aa"), list("001")]
    assert StackNetwork(machine).run(words) == machine.run(words)


@pytest.mark.parametrize("halting", [(), ("q",)])
def test_a_machine_without_rules(halting):
    machine = sb.TuringMachine(transitions={"q": {}}, initial="q", halting=halting)
    assert StackNetwork(machine).run() == machine.run()


def test_the_trace_comes_from_the_cells():
    machine = sb.load_machine("zeros-ones")
    stacks = StackNetwork(machine)
    stacks.network.weights["rule 'D' ('0',)"] = {}
    assert stacks.run("01").verdict == "accept"
    assert stacks.run("0011").stuck
    stacks.network.weights["state 'B'"] = {}
    assert stacks.run("01").verdict == "failed"


def test_stack_code():
    code = StackCode("_ab")
    assert code.encode("ba") == Fraction(5, 6) + Fraction(3, 36) + Fraction(1, 5) / 36
    assert "".join(code.decode(code.encode("a__b__"))) == "a__b"


@pytest.mark.parametrize("weight", WEIGHTS)
def test_advice_decides_a_set_of_lengths(weight):
    members = {0, 3, 4, 9, 63, 65, 130}
    stacks = StackNetwork(LENGTH_IN_SET, advice=members.__contains__, advice_weight=weight)
    lengths = [*range(11), 63, 64, 65, 129, 130]
    assert {n for n in lengths if stacks.run("a" * n).verdict == "accept"} == members


@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize("seed", range(8))
def test_advice_is_a_two_way_tape(weight, seed):
    rng = np.random.default_rng(seed)
    symbols = [str(symbol) for symbol in rng.permutation(["0", "1", "_"])]
    transitions = {
        state: {
            (work, bit): (
                str(rng.choice(["p", "q"])),
                (str(rng.choice(symbols)), bit),
                tuple(str(move) for move in rng.choice(list("LSRR"), 2)),
            )
            for work in symbols
            for bit in symbols
        }
        for state in "pq"
    }
    machine = sb.TuringMachine(
        transitions=transitions, initial="p", tapes=2, alphabet=symbols[:1], left_wall=seed < 4
    )
    bits = rng.integers(2, size=500)
    trace = StackNetwork(machine, advice=bits.__getitem__, advice_weight=weight).run(
        "0110", max_steps=100
    )
    expected = machine.run([list("0110"), list(map(str, bits))], max_steps=100)
    first, *rest = expected.configurations
    first = first._replace(writes=tuple(write for write in first.writes if write.tape == 0))
    assert trace == replace(expected, configurations=(first, *rest))


def test_advice_sits_in_one_weight():
    def special(advice_weight):
        stacks = StackNetwork(LENGTH_IN_SET, advice=lambda n: n % 2, advice_weight=advice_weight)
        rows = [*stacks.network.weights.values(), stacks.network.biases]
        (weight,) = [w for row in rows for w in row.values() if not isinstance(w, int | Fraction)]
        return weight

    assert isinstance(special("real"), RealWeight)
    assert [special("evolving")(time) for time in range(4)] == [0, 1, 0, 1]


def test_real_advice_is_asked_for_lazily_and_once():
    asked = []
    stacks = StackNetwork(LENGTH_IN_SET, advice=lambda n: asked.append(n) or 1)
    assert stacks.run("a" * 100).verdict == "accept"
    assert asked == list(range(129))


def test_configurations_come_once_a_period():
    stacks = StackNetwork(sb.load_machine("zeros-ones"))
    cells = next(islice(stacks.activity("01"), 2 * stacks.period, None))
    assert cells["state 'B'"] == 1
    assert list(stacks.code.decode(cells["tape 0: right stack"])) == ["1"]


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: StackNetwork(sb.load_machine("adder")), "needs a TuringMachine"),
        (lambda: StackNetwork(LENGTH_IN_SET).run("ax"), "unknown symbol 'x'"),
        (lambda: StackNetwork(LENGTH_IN_SET).run(max_steps=-1), "max_steps is -1"),
        (lambda: StackNetwork(LENGTH_IN_SET, advice="0101"), "must be a function"),
        (lambda: StackNetwork(LENGTH_IN_SET, advice=abs).run("a"), r"advice\(2\) is 2"),
        (lambda: StackNetwork(LENGTH_IN_SET, advice=bool).run([["a"], ["1"]]), "holds the advice"),
        (lambda: StackNetwork(LENGTH_IN_SET, advice_weight="evolve"), "did you mean 'evolving'"),
        (lambda: StackNetwork(sb.load_machine("zeros-ones"), advice=bool), "tape of its own"),
        (lambda: StackNetwork(sb.load_machine("zeros-ones-zeros"), advice=bool), "only be read"),
    ],
)
def test_bad_input(job, message):
    with pytest.raises(sb.SpecificationError, match=message):
        job()
