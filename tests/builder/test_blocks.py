from itertools import product

import pytest
from builder.pool_simulator import firing

from synfire_brian import Circuit, SpecificationError, builder


@pytest.fixture
def circuit():
    return Circuit()


def lit_ring(circuit, name):
    switch, ring = circuit.add_input(f"light {name}"), builder.add_ring(circuit, name)
    builder.cell_to_ring(circuit, switch, ring)
    return switch, ring


def active(ticks, ring):
    return sorted(tick for layer in ring for tick in ticks[layer])


def test_a_chain_passes_a_volley_once(circuit):
    source, chain = circuit.add_input("in"), builder.add_chain(circuit, "chain", length=4)
    builder.light(circuit, source, chain, delay=2)
    ticks = firing(circuit, {source: [0]}, 20)
    assert [ticks[layer] for layer in chain] == [[2], [3], [4], [5]]


@pytest.mark.parametrize("stop", range(10, 16))
def test_a_ring_runs_until_it_is_silenced_at_any_phase(circuit, stop):
    on, ring = lit_ring(circuit, "ring")
    off = circuit.add_input("off")
    builder.silence(circuit, off, ring)
    assert active(firing(circuit, {on: [0], off: [stop]}, 40), ring) == list(range(1, stop + 1))


@pytest.mark.parametrize(("first", "second"), list(product([False, True], repeat=2)))
def test_a_rule_needs_its_trigger_and_every_condition(circuit, first, second):
    (on_a, a), (on_b, b) = lit_ring(circuit, "a"), lit_ring(circuit, "b")
    register = builder.add_register(circuit, "result", ["old", "new"])
    (load,) = builder.add_loaders(circuit, [register["old"]])
    trigger = circuit.add_input("go")
    gate = builder.add_rule(circuit, trigger, when=[a, b], then=register["new"])
    ticks = firing(circuit, {on_a: [0] * first, on_b: [0] * second, load: [0], trigger: [20]}, 40)
    fires = first and second
    assert ticks[gate] == [23] * fires
    assert active(ticks, register["old"])[-1] == (24 if fires else 39)
    assert active(ticks, register["new"]) == list(range(30, 40)) * fires


def test_a_tape_writes_and_moves_until_it_overflows_and_stops_the_clock(circuit):
    start, clock = circuit.add_input("start"), builder.add_clock(circuit)
    tape = builder.add_tape(circuit, "tape", clock, cells=3, symbols="_x")
    lit = [tape.position[0], tape.write_bus["x"], tape.move_bus["R"]]
    for ring in [*lit, *[cell["_"] for cell in tape.cells]]:
        builder.light(circuit, start, ring)
    builder.light(circuit, start, clock.ring, delay=4)
    ticks = firing(circuit, {start: [0]}, 300)
    assert ticks[clock.tic] == [4, 40, 76, 112]
    assert [ticks[cell["x"].first][0] for cell in tape.cells] == [38, 74, 110]
    assert [ring for ring in tape.position if 299 in active(ticks, ring)] == [tape.overflow[1]]


def test_the_shot_fires_once_each_time_its_ring_starts(circuit):
    (on_a, a), (on_b, b) = lit_ring(circuit, "a"), lit_ring(circuit, "b")
    builder.mutually_inhibitory_pair(circuit, a, b)
    ticks = firing(circuit, {on_a: [0, 40], on_b: [20]}, 60)
    assert (ticks[a.shot], ticks[b.shot]) == ([2, 42], [22])
    assert active(ticks, a) == [*range(1, 23), *range(41, 60)]
    assert active(ticks, b) == list(range(21, 43))


def test_a_one_shot_excitatory_fibre_does_not_relight_its_target(circuit):
    (on, a), (_, b) = lit_ring(circuit, "a"), lit_ring(circuit, "b")
    off = circuit.add_input("off")
    builder.one_shot_excitatory(circuit, a, b)
    builder.silence(circuit, off, b)
    assert active(firing(circuit, {on: [0], off: [20]}, 60), b) == list(range(3, 21))


@pytest.mark.parametrize("fed", [False, True])
def test_a_fed_ring_takes_over_on_its_trigger(circuit, fed):
    (on, old), new = lit_ring(circuit, "old"), builder.add_ring(circuit, "new")
    trigger = circuit.add_input("go")
    weight, feed = builder.summing_weights(1)
    builder.cell_to_ring(circuit, trigger, new, weight=weight)
    builder.excitatory_inhibitory_pair(circuit, old, new, weight=feed)
    ticks = firing(circuit, {on: [0] * fed, trigger: [20]}, 40)
    assert active(ticks, new) == list(range(21, 40)) * fed
    assert active(ticks, old) == list(range(1, 23)) * fed


@pytest.mark.parametrize("rings", range(1, 6))
def test_summing_weights_leave_equal_margins(rings):
    trigger, feed = builder.summing_weights(rings)
    margin = trigger + rings * feed - 1
    assert 0 < margin == 1 - (trigger + (rings - 1) * feed) == 1 - 2 * rings * feed


def test_bad_blocks_are_refused(circuit):
    with pytest.raises(SpecificationError, match="length is 1"):
        builder.add_ring(circuit, "ring", length=1)
    with pytest.raises(SpecificationError, match="'red' is not a ring"):
        builder.add_rule(circuit, circuit.add_input("go"), when="red")
    with pytest.raises(SpecificationError, match="no labels"):
        builder.add_register(circuit, "light", [])
    with pytest.raises(SpecificationError, match="did you mean 'green'"):
        builder.add_register(circuit, "light", ["red", "green"])["gren"]
