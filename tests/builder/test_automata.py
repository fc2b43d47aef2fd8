import pickle

import numpy as np
import pytest
from builder.pool_simulator import chunks, firing, inputs_of, run
from random_machines import random_dfa, random_mealy, random_moore, random_word

import synfire_brian as sb
from synfire_brian.builder import CONSTRUCTIONS, SpikeReader
from synfire_brian.circuit import dale_violations

ADDER = sb.load_machine("adder")
SUM = "11 00 10 11 01 11 00"
each_construction = pytest.mark.parametrize("construction", CONSTRUCTIONS)


@pytest.mark.parametrize("generator", [random_dfa, random_mealy, random_moore])
@pytest.mark.parametrize(
    "options",
    [
        *[{"construction": name} for name in CONSTRUCTIONS],
        {"dale": True},
        {"construction": "published", "dale": True},
        {"construction": "published", "twins": True},
    ],
    ids=str,
)
def test_random_automata_agree_with_the_interpreter(generator, options):
    rng = np.random.default_rng(1)
    for trial in range(12):
        machine = generator(rng, 1 + trial % 7, 1 + trial % 4, partial=trial % 3 == 0)
        circuit = sb.build_circuit(machine, **options)
        assert not (options.get("dale") and dale_violations(circuit))
        for length in (0, 1, 15):
            word = random_word(rng, machine, length)
            assert run(circuit, word) == machine.run(word)


@pytest.mark.parametrize("construction", ["veto", "published"])
def test_inputs_may_come_at_irregular_times(construction):
    rng = np.random.default_rng(2)
    circuit = sb.build_circuit(ADDER, construction=construction)
    word = random_word(rng, ADDER, 60)
    times = circuit.first_input + np.cumsum(circuit.least_gap + rng.exponential(5, 60))
    assert np.array_equal(circuit.schedule(word, times=times).ticks[1:], times)
    assert run(circuit, word, times=times) == ADDER.run(word)


@each_construction
def test_a_word_longer_than_a_batch_of_windows(construction):
    word = random_word(np.random.default_rng(3), ADDER, 600)
    assert run(sb.build_circuit(ADDER, construction=construction), word) == ADDER.run(word)


@each_construction
def test_empty_outputs_and_names_like_those_of_added_rings(construction):
    table = {
        "(stuck)": {"(start)": ("p", "(none)"), "b": ("(stuck)", "")},
        "p": {"b": ("(stuck)", "")},
    }
    machine = sb.MealyMachine(transitions=table, initial="(stuck)")
    word = ["b", "(start)", "b", "(start)", "(start)", "b"]
    trace = run(sb.build_circuit(machine, construction=construction), word)
    assert trace == machine.run(word)
    assert (trace.stuck, trace.steps, trace.output) == (True, 4, ["(none)", "(none)"])


def test_the_adder_has_its_reference_size():
    circuit = sb.build_circuit(ADDER)
    assert (circuit.cells, circuit.synapses) == (246, 4212)


def test_minskys_adder_gives_the_table_of_the_talk():
    circuit = sb.build_circuit(ADDER, construction="minsky")
    inputs = {circuit.start: [0]}
    for tick, symbol in enumerate(SUM.split()):
        inputs.setdefault(circuit.inputs[symbol], []).append(tick)
    ticks = firing(circuit, inputs, 9)
    assert (ticks[circuit.outputs["0"]], ticks[circuit.outputs["1"]]) == ([2, 5, 6], [3, 4, 7, 8])
    assert ticks[circuit.transitions[ADDER.initial, "11"]] == [1, 4]


def test_the_answer_comes_from_the_spikes():
    circuit = sb.build_circuit(ADDER)
    asked, given = circuit.schedule("00 00 00"), circuit.schedule("11 01 00")
    spikes = chunks(circuit, inputs_of(given), given.duration)
    trace = circuit.decode(asked, SpikeReader(circuit, spikes, steps_per_tick=1, width=1))
    assert trace == ADDER.run("11 01 00")


def test_a_silent_register_fails_and_is_named():
    circuit = sb.build_circuit(ADDER)
    trace = run(circuit, SUM, dead=circuit.output["1"])
    assert (trace.verdict, trace.configurations) == ("failed", ADDER.run(SUM).configurations[:2])
    assert trace.fault == "the output register has no single running ring at step 2"


@each_construction
def test_silence_is_never_rejection(construction):
    circuit = sb.build_circuit(sb.load_machine("even-ones"), construction=construction)
    trace = run(circuit, "1", dead=circuit.pools)
    assert (trace.verdict, trace.stuck) == ("failed", False)


@each_construction
def test_spikes_that_end_early_fail(construction):
    circuit = sb.build_circuit(ADDER, construction=construction)
    schedule = circuit.schedule(SUM)
    spikes = chunks(circuit, inputs_of(schedule), schedule.duration / 2)
    trace = circuit.decode(schedule, SpikeReader(circuit, spikes, steps_per_tick=1, width=1))
    assert trace.verdict == "failed"
    assert trace.fault == f"the spikes end before step {trace.steps + 1} can be read"


@each_construction
def test_a_circuit_survives_pickling_and_added_pools(construction):
    circuit = sb.build_circuit(ADDER, construction=construction)
    run(circuit, SUM)
    circuit = pickle.loads(pickle.dumps(circuit))
    sb.builder.add_ring(circuit, "probe")
    assert run(circuit, SUM) == ADDER.run(SUM)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ([12], "1 times, but the word has 2"),
        ([11, 40], "symbol 1 comes at tick 11"),
        ([12, 23.5], "symbol 2 comes at tick 23.5"),
        ([12, float("nan")], "finite number"),
        ([12, 1e300], "the limit is"),
    ],
)
def test_bad_times_are_refused(times, message):
    with pytest.raises(sb.SynfireError, match=message):
        sb.build_circuit(ADDER).schedule("00 11", times=times)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"construction": "publised"}, "did you mean 'published'"),
        ({"construction": "minsky", "width": 6}, "width 1"),
        ({"twins": True}, "twins belong to the published"),
        ({"width": 0}, "width is 0"),
        ({"width": 5000}, "synapses at width 5,000"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(sb.SynfireError, match=message):
        sb.build_circuit(ADDER, **options)


def test_minskys_network_takes_neither_spiking_cells_nor_times():
    circuit = sb.build_circuit(ADDER, construction="minsky")
    circuit.check_neuron(boolean=True)
    with pytest.raises(sb.SpecificationError, match="'veto'"):
        circuit.check_neuron(boolean=False)
    with pytest.raises(sb.SpecificationError, match="takes no times"):
        circuit.schedule("00", times=[0])
