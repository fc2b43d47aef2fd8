import re
from itertools import product

import pytest
from automata.fa.dfa import DFA
from automata.fa.gnfa import GNFA
from automata.fa.nfa import NFA
from automata.tm.dtm import DTM
from automata.tm.mntm import MNTM
from automata.tm.ntm import NTM
from hypothesis import given
from hypothesis import strategies as st

from synfire_brian.errors import FormatError, LimitError
from synfire_brian.machines.formats import load_machine, machine_from_regex

REPEATS = ["*", "+", "?", "{2}", "{0,2}", "{1,}", "{,1}"]
expressions = st.recursive(
    st.sampled_from(["a", "b", ".", "[ab]", "[^a]", r"\+", ""]),
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("(?:{}|{})".format, inner, inner)
        | st.builds("({}){}".format, inner, st.sampled_from(REPEATS))
    ),
    max_leaves=6,
)


@given(expressions)
def test_expressions_agree_with_python(language, expression):
    words = ("".join(word) for n in range(5) for word in product("+ab", repeat=n))
    matching = [word for word in words if re.fullmatch(expression, word)]
    assert language(machine_from_regex(expression, alphabet="+ab"), 4) == matching


def test_expressions_give_minimal_machines():
    assert machine_from_regex("^(a|b)*$") == machine_from_regex("(a*b*)*")
    assert len(machine_from_regex("(a|b)*a(a|b){4}").states) == 32


def test_only_wildcards_take_in_the_words_symbols():
    assert machine_from_regex("a.", words=["az"]).run("az").verdict == "accept"
    assert machine_from_regex("ab", words=["az"]).alphabet == ("a", "b")


@pytest.mark.parametrize("text", ["(a", "a)", "*a", r"(a)\1", "a+?", "(?=a)", "a^b", "[", "a{0}"])
def test_what_is_not_regular_or_not_valid_is_refused(text):
    with pytest.raises(FormatError):
        machine_from_regex(text)


@pytest.mark.parametrize(
    "text", ["(a|b)*a(a|b){40}", "((a{99}){99}){99}", "(" * 500, "[a-\uffff]{999}"]
)
def test_blow_ups_are_refused(text):
    with pytest.raises(LimitError, match="limit"):
        machine_from_regex(text)


def test_finite_automata_with_any_states(language):
    nfa = NFA(
        states={0, "0", (1, 2)},
        input_symbols={"a", "b"},
        transitions={0: {"": {"0"}, "a": {0}}, "0": {"b": {(1, 2)}}},
        initial_state=0,
        final_states={(1, 2)},
    )
    for source in nfa, DFA.from_nfa(nfa), DFA.from_nfa(nfa, retain_names=True):
        assert language(load_machine(source), 3) == ["b", "ab", "aab"]
    with pytest.raises(FormatError, match="regular expressions on edges"):
        load_machine(GNFA.from_nfa(NFA.from_regex("a")))


def test_turing_machines():
    shared = {
        "states": {"p", "q"},
        "input_symbols": {"a"},
        "tape_symbols": {"a", "."},
        "initial_state": "p",
        "blank_symbol": ".",
        "final_states": {"q"},
    }
    one_tape = load_machine(DTM(transitions={"p": {"a": ("q", ".", "N")}}, **shared))
    assert one_tape.run("aa").tapes == [["a"]]
    assert load_machine(NTM(transitions={"p": {"a": {("q", ".", "N")}}}, **shared)) == one_tape

    copy, stay = ("q", (("a", "R"), ("a", "L"))), ("q", (("a", "N"), ("a", "N")))
    two_tapes = load_machine(MNTM(transitions={"p": {("a", "."): [copy]}}, n_tapes=2, **shared))
    assert two_tapes.run("a").tapes == [["a"], ["a"]]
    with pytest.raises(FormatError, match="nondeterministic Turing machines"):
        load_machine(MNTM(transitions={"p": {("a", "."): [copy, stay]}}, n_tapes=2, **shared))
