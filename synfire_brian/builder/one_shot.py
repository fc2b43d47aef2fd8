"""The triangular one-shot system and the named fibres of Cabessa's talk (2018).

Here a ring starts when a trigger and some running rings add up past threshold, and then
switches its predecessor off.
"""

from fractions import Fraction

from ..checks import whole_number
from ..circuit import BLOCKING, STRONG, Circuit, Pool
from .rings import Ring, Rings, each_ring

Weight = float | Fraction


def summing_weights(rings: int) -> tuple[Fraction, Fraction]:
    """Return the weight of the trigger and of each feed, for a ring that needs `rings` feeds.

    With m feeds they are (2m + 2) / (4m + 1) and 2 / (4m + 1). All together then exceed the
    threshold by 1 / (4m + 1). With one feed missing they fall short by as much, and so they do
    with no trigger and every feed doubled, as when an old ring overlaps its successor.
    """
    parts = 4 * whole_number("rings", rings, least=1) + 1
    return Fraction(2 * rings + 2, parts), Fraction(2, parts)


def add_one_shot(circuit: Circuit, ring: Ring) -> Pool:
    """Return the pool that fires once each time `ring` starts, a tick after its first layer.

    The first layer, a guard and this shot form the triangle. On the first lap the shot fires
    before the guard can object; from then on the guard keeps it silent.
    """
    if ring.shot is None:
        guard = circuit.add_pool(f"guard {ring.name}", role="veto", group="control", row="guards")
        ring.shot = circuit.add_pool(
            f"shot {ring.name}", role="clear", group="control", row="shots"
        )
        circuit.connect(ring, guard)
        circuit.connect(ring.first, ring.shot)
        circuit.connect(guard, ring.shot, weight=BLOCKING)
    return ring.shot


def cell_to_ring(circuit: Circuit, cell: Pool, target: Rings, *, weight: Weight = STRONG) -> None:
    """Excite rings from a pool. The default weight lights them; one under 1 is a trigger."""
    circuit.connect(cell, [ring.first for ring in each_ring(target)], weight=weight)


def ring_to_ring(circuit: Circuit, source: Rings, target: Rings, *, weight: Weight) -> None:
    """Feed rings with `weight` on every tick, from each source ring for as long as it runs."""
    firsts = [ring.first for ring in each_ring(target)]
    circuit.connect(_layers(source), firsts, weight=weight, slow=True)


def one_shot_excitatory(
    circuit: Circuit, source: Ring, target: Rings, *, weight: Weight = STRONG, delay: int = 1
) -> None:
    """Excite rings once, ``1 + delay`` ticks after `source` starts."""
    firsts = [ring.first for ring in each_ring(target)]
    circuit.connect(add_one_shot(circuit, source), firsts, weight=weight, delay=delay)


def one_shot_inhibitory(circuit: Circuit, source: Ring, target: Rings) -> None:
    """Stop rings once, 2 ticks after `source` starts. They may start again while it runs."""
    if layers := _layers(target):
        circuit.connect(add_one_shot(circuit, source), layers, weight=BLOCKING)


def excitatory_inhibitory_pair(
    circuit: Circuit, source: Rings, target: Ring, *, weight: Weight
) -> None:
    """Let `target` take over from `source`: it is fed by it, and stops it on starting.

    A ring is never paired with itself. It keeps running, which is the right result.
    """
    others = [ring for ring in each_ring(source) if ring is not target]
    ring_to_ring(circuit, others, target, weight=weight)
    one_shot_inhibitory(circuit, target, others)


def mutually_inhibitory_pair(circuit: Circuit, first: Ring, second: Ring) -> None:
    """Make whichever of two rings starts later stop the other."""
    one_shot_inhibitory(circuit, first, second)
    one_shot_inhibitory(circuit, second, first)


def _layers(rings: Rings) -> list[Pool]:
    return [layer for ring in each_ring(rings) for layer in ring.layers]
