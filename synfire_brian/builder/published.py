"""The construction of Cabessa's talk (2018), made generic: a ring for each transition."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, count

import numpy as np

from ..circuit import Schedule
from ..machines import Move, Rule
from .automaton_circuit import AutomatonCircuit
from .machine_circuit import added_label
from .one_shot import (
    cell_to_ring,
    excitatory_inhibitory_pair,
    mutually_inhibitory_pair,
    one_shot_excitatory,
    one_shot_inhibitory,
    ring_to_ring,
    summing_weights,
)
from .reader import Readout, SpikeReader
from .rings import RING_LENGTH, Ring, add_ring
from .turing_circuit import Snapshot, TuringCircuit, running_rings, tape_registers

# Izhikevich and Hodgkin-Huxley cells need a stronger trigger and weaker feeds than the rule's
# 4/5 and 2/5. These weights suit all four models.
_TRIGGER, _FEED = Fraction(85, 100), Fraction(33, 100)
# A new output ring waits for the inhibition that wiped the old one to fade.
_OUTPUT_DELAY = 7

# Each phase lasts a lap, so that a ring triggered again gets its new wave on top of the old one.
_PHASE = RING_LENGTH
_STEP = 3 * _PHASE
# From a tic: the windows that show the tapes, and the program ring that the tac starts.
_TAPE_WINDOW, _PROGRAM_WINDOW = -0.5, _PHASE + 2.5


class _Copies:
    """The states as labels, with a twin, if wanted, for each one that leads back to itself."""

    def __init__(self, states: Sequence[str], moves: Iterable[Move | Rule], twins: bool) -> None:
        self.states = {state: state for state in states}
        self._twin: dict[str, str] = {}
        for move in moves if twins else ():
            if move.target == move.state and move.state not in self._twin:
                twin = added_label(f"twin of {move.state}", self.states)
                self.states[twin] = move.state
                self._twin |= {move.state: twin, twin: move.state}

    def after(self, label: str, target: str) -> str:
        """Return the label that a transition to `target` leads to from `label`."""
        return self._twin.get(label, target) if target == self.states[label] else target


class PublishedAutomaton(AutomatonCircuit):
    """A ring for each state and symbol, which runs when that was the last transition."""

    construction = "published"
    offers_twins = True
    first_input = gap = 24
    least_gap = 18
    window = -6.5

    def _least_fibres(self, pairs: int, moves: int) -> int:
        return pairs * (7 + 6 * len(self.output_labels)) + 12 * moves * (len(self.inputs) - 1)

    def _wire(self) -> None:
        machine = self.machine
        copies = _Copies(machine.states, machine.moves(), self.twins)
        start = add_ring(self, "start ring", group="transition", row="start")
        self.rings = {
            (label, symbol): add_ring(self, f"{label}, {symbol}", group="transition")
            for label in copies.states
            for symbol in self.inputs
        }
        self.outputs = {
            output: add_ring(self, f"output {label}", group="output", row=label)
            for output, label in self.output_labels.items()
        }
        registers = {"state": [start, *self.rings.values()]}
        if self.outputs:
            registers["output"] = list(self.outputs.values())
        self.readout = Readout(self, registers)

        cell_to_ring(self, self.start, start)
        if machine.initial_output is not None:
            cell_to_ring(self, self.start, self.outputs[machine.initial_output])
        self.ring_states = [machine.initial]
        leading_to = defaultdict(list, {machine.initial: [start]})
        for (label, symbol), ring in self.rings.items():
            move = machine.move(copies.states[label], symbol)
            self.ring_states.append(move.target if move else None)
            one_shot_inhibitory(self, ring, self.outputs.values())
            if move:
                leading_to[copies.after(label, move.target)].append(ring)
                if self.outputs:
                    one_shot_excitatory(self, ring, self.outputs[move.output], delay=_OUTPUT_DELAY)
        for (label, symbol), ring in self.rings.items():
            cell_to_ring(self, self.inputs[symbol], ring, weight=_TRIGGER)
            excitatory_inhibitory_pair(self, leading_to[label], ring, weight=_FEED)


@dataclass(eq=False)
class PublishedTape:
    """The talk's position, symbol and cache tapes.

    Attributes
    ----------
    arrivals
        ``arrivals[move][cell]`` runs when the head is on `cell`, having moved ``L`` or ``R``.
        The cells -1 and one past the last are the overflow rings.
    symbols, cache
        ``[cell][symbol]`` runs when the cell holds the symbol, and when it was last read there.
    """

    arrivals: Mapping[str, Mapping[int, Ring]]
    symbols: Sequence[Mapping[str, Ring]]
    cache: Sequence[Mapping[str, Ring]]

    def heads(self, cell: int) -> list[Ring]:
        """Return the rings that mean that the head is on `cell`."""
        return [strip[cell] for strip in self.arrivals.values() if cell in strip]


class PublishedTuringMachine(TuringCircuit):
    """`tapes` and `program` rings, driven from outside by `tic`, `tac` and `toc`."""

    construction = "published"
    offers_twins = True
    boolean_only = True

    def _wire(self) -> None:
        self.tic, self.tac, self.toc = map(self.add_input, ("tic", "tac", "toc"))
        self.tapes = [
            self._add_tape(f"tape {number}", cells)
            for number, cells in enumerate(self.tape_cells, 1)
        ]
        self._add_program()
        positions = [
            [
                [layer for ring in tape.heads(cell) for layer in ring]
                for cell in range(-1, len(tape.symbols) + 1)
            ]
            for tape in self.tapes
        ]
        cells = [[cell.values() for cell in tape.symbols] for tape in self.tapes]
        self._tape_readout = Readout(self, tape_registers(positions, cells))
        self._program_readout = Readout(self, {"program": self.program})

    def _add_tape(self, name: str, cells: int) -> PublishedTape:
        def ring(strip: str, cell: int) -> Ring:
            group = f"{name} {strip}"
            return add_ring(self, f"{group}, cell {cell}", group=group, row=f"{cell}")

        def strip(kind: str) -> list[dict[str, Ring]]:
            return [
                {symbol: ring(f"{kind} {symbol}", cell) for symbol in self.machine.symbols}
                for cell in range(cells)
            ]

        arrivals = {
            move: {cell: ring(f"position {move}", cell) for cell in range(first, first + cells + 1)}
            for move, first in (("L", -1), ("R", 0))
        }
        tape = PublishedTape(arrivals, strip("symbol"), strip("cache"))
        loaded = [arrivals["R"][cell] for cell in range(cells)]
        self._add_loaders(name, loaded, [cell.values() for cell in tape.symbols])

        trigger, feed = summing_weights(2)
        for rings in arrivals.values():
            cell_to_ring(self, self.toc, rings.values(), weight=trigger)
        for cell, (symbols, cache) in enumerate(zip(tape.symbols, tape.cache, strict=True)):
            heads = tape.heads(cell)
            cell_to_ring(self, self.toc, symbols.values(), weight=trigger)
            cell_to_ring(self, self.tic, cache.values(), weight=trigger)
            ring_to_ring(self, heads, [*symbols.values(), *cache.values()], weight=feed)
            near = [
                each for row in tape.cache[max(cell - 1, 0) : cell + 2] for each in row.values()
            ]
            for symbol, read in cache.items():
                ring_to_ring(self, symbols[symbol], read, weight=feed)
                one_shot_inhibitory(self, read, [other for other in near if other is not read])
            for first, second in combinations(symbols.values(), 2):
                mutually_inhibitory_pair(self, first, second)
            excitatory_inhibitory_pair(self, heads, arrivals["R"][cell + 1], weight=feed)
            if cell > 0 or not self.machine.left_wall:
                excitatory_inhibitory_pair(self, heads, arrivals["L"][cell - 1], weight=feed)
        return tape

    def _add_program(self) -> None:
        """Add a ring for each rule, for each gap in the table, and for each halting state."""
        machine = self.machine
        copies = _Copies(machine.states, machine.rules(), self.twins)
        start = add_ring(self, "start ring", group="program", row="start")
        cell_to_ring(self, self.start, start)
        entries = [
            (label, read, rule)
            for label, state in copies.states.items()
            for read, rule in self._rules_and_gaps(state)
        ]
        self.program = [
            add_ring(self, ", ".join([label, *read]), group="program") for label, read, _ in entries
        ]
        self._program_states = [
            (copies.states[label], rule.target if rule else None) for label, _, rule in entries
        ]
        leading_to = defaultdict(list, {machine.initial: [start]})
        for ring, (label, _, rule) in zip(self.program, entries, strict=True):
            if rule:
                leading_to[copies.after(label, rule.target)].append(ring)
                self._add_effects(ring, rule)
        for ring, (label, read, _) in zip(self.program, entries, strict=True):
            trigger, feed = summing_weights(len(read) + 1)
            cell_to_ring(self, self.tac, ring, weight=trigger)
            excitatory_inhibitory_pair(self, leading_to[label], ring, weight=feed)
            for tape, symbol in zip(self.tapes, read, strict=False):
                ring_to_ring(self, [cell[symbol] for cell in tape.cache], ring, weight=feed)
        for tape in self.tapes:
            for overflow in [*tape.heads(-1), *tape.heads(len(tape.symbols))]:
                one_shot_inhibitory(self, overflow, self.program)

    def _add_effects(self, ring: Ring, rule: Rule) -> None:
        _, feed = summing_weights(2)
        for tape, read, write, move in zip(
            self.tapes, rule.read, rule.write, rule.move, strict=True
        ):
            if write != read:
                ring_to_ring(self, ring, [cell[write] for cell in tape.symbols], weight=feed)
            if move in tape.arrivals:
                ring_to_ring(self, ring, tape.arrivals[move].values(), weight=feed)

    def _fibres_per_cell(self) -> int:
        symbols, rules = len(self.machine.symbols), len(list(self.machine.rules()))
        return 79 + 49 * symbols + 18 * symbols**2 + 6 * rules

    def _clock_for(self, steps: int) -> Schedule:
        pools = np.tile([self.tic.number, self.tac.number, self.toc.number], steps + 1)
        ticks = _PHASE * np.arange(1.0, len(pools) + 1)
        return Schedule(pools, ticks, self._expected_ticks(steps))

    def _expected_ticks(self, steps: int) -> float:
        return _PHASE + (steps + 1) * _STEP

    def _snapshots(self, spikes: SpikeReader) -> Iterator[Snapshot]:
        target: str | None = self.machine.initial
        for step in count():
            tic = _PHASE + step * _STEP
            rings = running_rings(spikes, self._tape_readout, tic + _TAPE_WINDOW, step)
            # After an overflow no program ring runs, and the last one has named the state.
            if target is None or self._overflowed(rings):
                yield tic + _TAPE_WINDOW, target, rings
            else:
                (ring,) = running_rings(spikes, self._program_readout, tic + _PROGRAM_WINDOW, step)
                state, target = self._program_states[ring]
                yield tic + _TAPE_WINDOW, state, rings
