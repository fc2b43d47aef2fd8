from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import synfire_brian as sb
from synfire_brian.sigmoid import RealWeight

CELLS = ["a", "b", "c"]
numbers = st.builds(Fraction, st.integers(-6, 6), st.integers(1, 4))
weights = numbers | st.lists(numbers, min_size=6, max_size=6).map(lambda row: row.__getitem__)


@given(
    st.fixed_dictionaries(
        dict.fromkeys(CELLS, st.dictionaries(st.sampled_from([*CELLS, "u"]), weights))
    ),
    st.dictionaries(st.sampled_from(CELLS), weights),
    st.lists(numbers, max_size=6),
)
def test_a_run_follows_the_equation(rows, biases, inputs):
    def at(time, weight):
        return weight(time) if callable(weight) else weight

    expected = [{"a": Fraction(1, 3), "b": 0, "c": 1}]
    for time in range(6):
        values = {**expected[-1], "u": inputs[time] if time < len(inputs) else 0}
        sums = {
            cell: sum(at(time, weight) * values[source] for source, weight in rows[cell].items())
            + at(time, biases.get(cell, 0))
            for cell in CELLS
        }
        expected.append({cell: min(max(total, 0), 1) for cell, total in sums.items()})
    network = sb.SigmoidNetwork(rows, biases, inputs=["u"])
    assert network.run(6, inputs=[{"u": u} for u in inputs], initial=expected[0]) == expected


@pytest.mark.parametrize("tenth", [0.1, np.float32(0.1), np.float64(0.1), Fraction(1, 10)])
def test_nothing_is_rounded(tenth):
    network = sb.SigmoidNetwork({"x": {"x": tenth}})
    assert network.run(400, initial={"x": np.int64(1)})[-1] == {"x": Fraction(1, 10**400)}


def test_a_real_weight_is_cut_to_the_digits_asked_for():
    network = sb.SigmoidNetwork({"x": {}}, {"x": RealWeight(lambda index: index + 1, base=10)})
    assert network.run(1, digits=4)[1]["x"] == Fraction(1234, 10_000)
    with pytest.raises(sb.SpecificationError, match="digit 9 is 10"):
        network.run(1)


LOOP = sb.SigmoidNetwork({"x": {"x": 1, "u": 1}}, inputs=["u"])


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: sb.SigmoidNetwork([[1]]), "weights must be a dictionary"),
        (lambda: sb.SigmoidNetwork({"x": {"y": 1}}), "unknown source 'y'"),
        (lambda: sb.SigmoidNetwork({"x": {}}, {"y": 1}), "unknown cell 'y'"),
        (lambda: sb.SigmoidNetwork({"x": {"x": np.nan}}), r"\['x'\]\['x'\] is nan"),
        (lambda: sb.SigmoidNetwork({"x": {}}, inputs=["x"]), "both a cell and an input"),
        (lambda: sb.SigmoidNetwork({"x": {}}, {"x": str}).run(1), "at time 0 is '0'"),
        (lambda: LOOP.run(1, initial={"x": 2}), "from 0 to 1"),
        (lambda: LOOP.run(1, inputs=[{"v": 1}]), "unknown input line 'v'"),
        (lambda: LOOP.run(1, inputs=[1]), r"inputs\[0\] must be a dictionary"),
        (lambda: LOOP.run(-1), "steps is -1"),
    ],
)
def test_bad_input(job, message):
    with pytest.raises(sb.SpecificationError, match=message):
        job()
