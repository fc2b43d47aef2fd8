"""Tapes made of registers, and the clock that drives them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..checks import whole_number
from ..circuit import Circuit, Pool
from ..machines.turing import SHIFTS
from .registers import LEAST_TRIGGER_GAP, Register, add_register, add_rule
from .rings import Ring, add_ring, silence

CLOCK_LAP = 3 * LEAST_TRIGGER_GAP


@dataclass(eq=False)
class Clock:
    """A long ring, three of whose layers are triggers. A volley of `stop` ends it."""

    ring: Ring
    tic: Pool
    tac: Pool
    toc: Pool
    stop: Pool


@dataclass(eq=False)
class Tape:
    """A tape that reads on tic, and writes and moves on toc. Rules on tac come in between.

    Attributes
    ----------
    position
        The position strip: a ring for each cell, and an overflow ring beyond each end.
    cells
        The symbol strip: a register of symbols for each cell.
    cache
        The symbol that was under the head at the last tic.
    write_bus, move_bus
        What each toc writes, and its move: ``L``, ``S`` or ``R``. A silent bus does nothing.
    """

    name: str
    position: Register = field(repr=False)
    cells: Sequence[Register] = field(repr=False)
    cache: Register = field(repr=False)
    write_bus: Register = field(repr=False)
    move_bus: Register = field(repr=False)

    @property
    def overflow(self) -> tuple[Ring, Ring]:
        """The rings that run once the head has left the tape, on the left and on the right."""
        return self.position[-1], self.position[len(self.cells)]


def add_clock(circuit: Circuit, name: str = "clock") -> Clock:
    """Add a clock with a lap of 36 ticks. Light its ring to start it, on a tic."""
    ring = add_ring(circuit, name, length=CLOCK_LAP, group="control")
    stop = circuit.add_pool(f"stop {name}", group="control", row="stop")
    silence(circuit, stop, ring)
    tic, tac, toc = ring.layers[::LEAST_TRIGGER_GAP]
    return Clock(ring, tic, tac, toc, stop)


def add_stop_rule(circuit: Circuit, clock: Clock, ring: Ring) -> None:
    """Make the clock stop on the first tic at which `ring` runs."""
    circuit.connect(add_rule(circuit, clock.tic, when=[ring]), clock.stop)


def add_position_strip(circuit: Circuit, name: str, cells: int) -> Register:
    """Add a register of the positions from -1 to `cells`. The two ends are the overflow rings."""
    circuit.check_size(12 * whole_number("cells", cells, least=1))
    return add_register(circuit, f"{name} position", range(-1, cells + 1))


def add_symbol_strip(
    circuit: Circuit, name: str, cells: int, symbols: Sequence[str]
) -> list[Register]:
    """Add a register of `symbols` for each of `cells` tape cells."""
    circuit.check_size(12 * whole_number("cells", cells, least=1) * len(symbols))
    group = f"{name} symbol"
    return [
        add_register(
            circuit, f"{name} cell {cell}", symbols, group=group, row=f"{cell}", strips=True
        )
        for cell in range(cells)
    ]


def add_tape(
    circuit: Circuit,
    name: str,
    clock: Clock,
    *,
    cells: int,
    symbols: Sequence[str],
    left_wall: bool = False,
) -> Tape:
    """Add a tape with its rules. Light a position and a symbol in each cell before the first tic.

    The clock stops when the head leaves the tape. With `left_wall`, a left move on cell 0 stays.
    """
    tape = Tape(
        name,
        add_position_strip(circuit, name, cells),
        add_symbol_strip(circuit, name, cells, symbols),
        add_register(circuit, f"{name} cache", symbols, group=f"{name} buses", row="cache "),
        add_register(circuit, f"{name} write", symbols, group=f"{name} buses", row="write "),
        add_register(circuit, f"{name} move", SHIFTS, group=f"{name} buses", row="move "),
    )
    heads = [tape.position[index] for index in range(cells)]
    for symbol in symbols:
        for head, cell in zip(heads, tape.cells, strict=True):
            add_rule(circuit, clock.tic, when=[head, cell[symbol]], then=[tape.cache[symbol]])
    for ring in tape.overflow:
        add_stop_rule(circuit, clock, ring)
    for symbol in symbols:
        for head, cell in zip(heads, tape.cells, strict=True):
            add_rule(circuit, clock.toc, when=[head, tape.write_bus[symbol]], then=[cell[symbol]])
    for move in "LR":
        for index, head in enumerate(heads):
            moved = tape.position[index + SHIFTS[move]]
            if not (left_wall and moved is tape.position[-1]):
                add_rule(circuit, clock.toc, when=[head, tape.move_bus[move]], then=[moved])
    return tape
