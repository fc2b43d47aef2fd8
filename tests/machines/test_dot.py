import pytest

from synfire_brian.errors import FormatError


def graph(body):
    return f'digraph {{ __start0 -> p [label="begin"]; {body} }}'


def test_defaults_apply_to_the_nodes_that_follow(load, language):
    text = """digraph { /* { { { { { { */ rankdir=LR  // by hand
        node [shape=doublecircle]; q; node [shape=circle]
        in [shape=point]; in -> p
        subgraph cluster { edge [label=a]; p -> q -> r }
        {q r} -> p:n [label="b, c" color=red]
    }"""
    machine = load("gv", text)
    assert set(machine.states) == {"p", "q", "r"}
    assert language(machine, 3) == ["a", "aba", "aca"]


def test_states_are_known_by_id_and_parallel_edges_are_a_choice(load, language):
    body = "p [label=s]; q [label=s, shape=doublecircle]; p -> p [label=1]; p -> q [label=1]"
    assert language(load("dot", graph(f'{body}; q -> q [label="ε"]')), 2) == ["1", "11"]


def test_mealy_labels_split_at_the_first_slash_only(load):
    body = r'p -> p [label="coin/ a/b"]; p -> p [label="ACK(V,V,1) / 01\nx/y"]'
    assert load("dot", graph(body)).run(["coin", "ACK(V,V,1)", "x"]).output == ["a/b", "01", "y"]


def test_html_labels_give_several_inputs_one_output(load):
    machine = load("dot", graph("p -> p [label=<in1 | in2<br />a / b &amp; c>]"))
    assert machine.run("in2 in1").output == ["a / b & c"] * 2


@pytest.mark.parametrize(
    ("label", "options"),
    [("p|01", {}), ("{ P | 01 }", {}), ("0 / 01", {}), ("01", {"kind": "moore"})],
)
def test_moore_labels(load, label, options):
    text = graph(f'p [label="{label}", shape=doublecircle]; p -> p [label=a]')
    assert load("dot", text, **options).run("a").output == ["01", "01"]


def test_options_stand_in_for_missing_marks(load, language):
    text = r'digraph { "q\"0" -> "<b>" [label=a] }'
    assert language(load("dot", text, start='q"0', accepting=["<b>"]), 2) == ["a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("digraph { p [shape=doublecircle] }", "--start"),
        (graph("p -> p [label=a]"), "--accepting"),
        (graph("p -> q"), "edge p -> q has no label"),
        (graph('p -> p [label="a:0.5"]'), "probabilistic"),
        (graph('p -> p [label="a/b,R"]'), "Turing machines"),
        (graph('p -> p [label="a/0"]; p -> p [label=b]'), "must be input/output"),
        (graph("p -> p [label=0a]"), "quotes"),
        (graph("p ->"), "not valid DOT"),
        (graph("") * 2, "2 graphs"),
        ("graph { p -- q }", "undirected"),
    ],
)
def test_refusals(load, capsys, text, message):
    with pytest.raises(FormatError, match=message):
        load("dot", text)
    assert capsys.readouterr().out == ""
