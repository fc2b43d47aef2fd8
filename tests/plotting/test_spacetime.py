import pytest

import synfire_brian as sb


def key_of(ax):
    return [
        label.get_text().removesuffix(" (blank)") for label in ax.child_axes[0].get_yticklabels()
    ]


def test_each_column_is_a_decoded_configuration():
    run = sb.simulate("zeros-ones-zeros", "001100", neuron="boolean")
    ax = sb.plot_spacetime(run)
    symbols = key_of(ax)
    assert len(ax.images) == len(ax.lines) == 2
    for tape, (image, line) in enumerate(zip(ax.images, ax.lines, strict=True)):
        heads = [each.heads[tape] for each in run.trace.configurations]
        first, top = min(heads), image.get_extent()[3]
        assert (line.get_ydata() - top - 0.5 + first).tolist() == heads
        for column, tapes in zip(image.get_array().T, run.trace.tape_history(), strict=True):
            held = [tapes[tape].get(first + cell, "_") for cell in range(len(column))]
            assert [symbols[index] for index in column] == held


def test_a_long_run_ends_on_its_final_tape():
    trace = sb.load_machine("1RB3LA1LA1RA_2LA1RZ3RA3RB").run("", max_steps=10_000)
    ax = sb.plot_spacetime(trace)
    assert (ax.images[0].get_array()[:, -1] > 0).sum() == 90
    assert len(ax.lines[0].get_ydata()) == 7196 > ax.images[0].get_array().shape[1]


def test_each_symbol_of_a_large_alphabet_has_its_own_colour():
    symbols = ["$\\bad$", *map(str, range(30))]
    rules = {"A": {symbol: ("A", symbol, "R") for symbol in symbols}}
    ax = sb.plot_spacetime(sb.TuringMachine(initial="A", transitions=rules).run(symbols))
    ax.figure.canvas.draw()
    colours = ax.images[0].to_rgba(ax.images[0].get_array())[:, 0]
    assert len({tuple(colour) for colour in colours}) == len(symbols) + 1


def test_runs_without_a_tape_are_refused():
    with pytest.raises(sb.SpecificationError, match="needs a Turing machine"):
        sb.plot_spacetime(sb.simulate("adder", neuron="boolean"))
    dead = sb.simulate("zeros-ones", neuron="boolean", perturbation=sb.Perturbation(death=1))
    with pytest.raises(sb.SpecificationError, match="no tape was decoded: the clock"):
        sb.plot_spacetime(dead)
