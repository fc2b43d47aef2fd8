import dataclasses
import pickle
import re
from itertools import product

import pytest

from synfire_brian import catalog
from synfire_brian.errors import SpecificationError
from synfire_brian.machines import DFA, MealyMachine, MooreMachine, TuringMachine
from synfire_brian.machines.formats import load_machine


def test_a_machine_is_frozen_and_copied_from_its_arguments():
    table, accepting = {"p": {"a": "q"}}, ["q"]
    machine = DFA(transitions=table, initial="p", accepting=accepting)
    table["p"]["a"] = "p"
    accepting.clear()
    assert machine.run("a").verdict == "accept"
    with pytest.raises(TypeError):
        machine.transitions["p"]["a"] = "p"
    with pytest.raises(dataclasses.FrozenInstanceError):
        machine.initial = "q"


def test_equality_ignores_order_and_names_but_not_behaviour():
    first = DFA(transitions={"p": {"a": "q", "b": "p"}, "q": {}}, initial="p", accepting="q")
    second = DFA(transitions={"p": {"b": "p", "a": "q"}}, initial="p", accepting={"q"}, name="x")
    assert first == second
    assert hash(first) == hash(second)
    assert first != dataclasses.replace(first, accepting="p")
    assert first != dataclasses.replace(first, alphabet="abc")
    assert repr(second) == "<DFA 'x': states=2, transitions=2>"


@pytest.mark.parametrize("name", catalog.bundled("machine"))
def test_bundled_machines_pickle_and_finish_their_samples(name):
    machine = load_machine(name)
    assert machine.description
    assert pickle.loads(pickle.dumps(machine)) == machine == dataclasses.replace(machine)
    assert machine.run(machine.sample).verdict in ("accept", "halt")


def test_states_include_those_named_outside_the_table():
    assert DFA(transitions={}, initial="p", accepting=["far"]).states == ("p", "far")
    assert MooreMachine(transitions={}, initial="p", outputs={"p": "", "q": "1"}).states == (
        "p",
        "q",
    )
    assert TuringMachine(transitions={}, initial="p", halting="end").states == ("p", "end")


@pytest.mark.parametrize(
    ("kind", "row", "more", "message"),
    [
        (DFA, {0: "p"}, {}, "state 'p' on 0: the symbol is 0, but must be a string"),
        (DFA, {"": "p"}, {}, "the symbol is empty"),
        (DFA, {"a": {"p", "q"}}, {}, "the next state is"),
        (DFA, ["a"], {}, "the row of state 'p' is a list"),
        (DFA, {"a": "p"}, {"sample": "ab"}, "sample: symbol 2 of the word: unknown symbol 'b'"),
        (DFA, {}, {"accepting": 3}, "accepting is 3"),
        (MealyMachine, {"a": "p0"}, {}, "must be (next state, output)"),
        (MooreMachine, {"a": "q"}, {"outputs": {"p": "0"}}, "state 'q' has no output"),
        (TuringMachine, {"a": ("p", "a", "up")}, {}, "unknown move 'up'"),
        (TuringMachine, {"a": ("p", "a", "R")}, {"tapes": 2}, "one item for each tape"),
        (TuringMachine, {}, {"accepting": "p", "halting": "p"}, "both accepting and halting"),
        (TuringMachine, {}, {"tapes": 0}, "tapes is 0"),
    ],
)
def test_bad_machines_are_refused_when_made(kind, row, more, message):
    with pytest.raises(SpecificationError, match=re.escape(message)):
        kind(transitions={"p": row}, initial="p", **more)


def test_the_adder_adds():
    adder = load_machine("adder")
    assert adder.run(adder.sample).states == [f"q{carry}" for carry in "01001110"]
    for a, b in product(range(16), repeat=2):
        trace = adder.run([f"{a >> bit & 1}{b >> bit & 1}" for bit in range(5)])
        assert int("".join(reversed(trace.output)), 2) == a + b


@pytest.mark.parametrize(
    ("name", "belongs"),
    [
        ("even-ones", lambda w: w.count("1") % 2 == 0),
        ("divisible-by-3", lambda w: int("0" + w, 2) % 3 == 0),
        ("alternating", lambda w: re.fullmatch("(ab)+", w)),
        ("palindrome", lambda w: w == w[::-1]),
        ("zeros-ones", lambda w: w == "0" * (len(w) // 2) + "1" * (len(w) // 2)),
        ("zeros-ones-zeros", lambda w: w == "".join(s * (len(w) // 3) for s in "010")),
    ],
)
def test_bundled_acceptors_decide_their_languages(name, belongs):
    machine = load_machine(name)
    for word in ("".join(w) for n in range(8) for w in product(machine.alphabet, repeat=n)):
        assert machine.run(word).verdict == ("accept" if belongs(word) else "reject")


def test_bundled_machines_compute():
    detector, increment = load_machine("detect-101"), load_machine("binary-increment")
    for number in range(64):
        word = f"{number:b}"
        assert increment.run(word).tapes == [list(f"{number + 1:b}")]
        ends = [str(int(word[:n].endswith("101"))) for n in range(len(word) + 1)]
        assert detector.run(word).output == ends
    assert load_machine("zeros-ones").run("000111").steps == 28
    assert load_machine("zeros-ones-zeros").run("000111000").steps == 13


@pytest.mark.parametrize(
    ("size", "steps", "marks"),
    [("2", 6, 4), ("3", 21, 5), ("4", 107, 13), ("2x3", 38, 9), ("2x4", 7195, 90)],
)
def test_busy_beavers(size, steps, marks):
    trace = load_machine(f"busy-beaver-{size}").run()
    assert (trace.steps, sum(symbol != "0" for symbol in trace.tapes[0])) == (steps, marks)


def test_a_stuck_transducer_keeps_its_output():
    trace = MealyMachine(transitions={"p": {"a": ("q", "yes")}}, initial="p").run("aa")
    assert (trace.output, trace.stuck, trace.verdict) == (["yes"], True, "halt")


def test_the_step_limit_is_no_rejection():
    machine = load_machine("zeros-ones")
    assert machine.run("000111", max_steps=27).verdict == "step_limit"
    assert machine.run("000111", max_steps=28).verdict == "accept"


def test_a_left_wall_holds_the_head():
    table = {"p": {"a": ("p", "b", "L"), "b": ("wall", "b", "S"), "_": ("open", "_", "S")}}
    for left_wall, last in [(True, "wall"), (False, "open")]:
        trace = TuringMachine(transitions=table, initial="p", left_wall=left_wall).run("a")
        assert trace.states == ["p", "p", last]


def test_each_tape_can_take_a_word():
    machine = load_machine("zeros-ones-zeros")
    assert machine.initial_tapes(["0", "1"]) == (("0", "1"), ())
    assert machine.initial_tapes([["0"], ["1", "1"]]) == (("0",), ("1", "1"))
    assert machine.run([[], ["1"]]).tapes == [[], ["1"]]
    with pytest.raises(SpecificationError, match="3 words, but tapes is 2"):
        machine.run([[], [], []])


def test_the_default_alphabet_leaves_out_markers():
    row = {"0": ("p", "X", "R"), "1": ("p", "1", "R"), "X": ("p", "X", "L"), "_": ("q", "_", "S")}
    machine = TuringMachine(transitions={"p": row}, initial="p")
    assert machine.alphabet == ("0", "1")
    assert machine.parse("X_0") == ("X", "_", "0")


def test_rules_of_halting_states_never_apply():
    machine = TuringMachine(transitions={"p": {"_": ("p", "_", "R")}}, initial="p", accepting="p")
    assert list(machine.rules()) == []
    assert machine.run().steps == 0
