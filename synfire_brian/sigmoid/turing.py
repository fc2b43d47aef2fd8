"""Running a Turing machine on its sigmoid network, and reading the run back from the cells."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

from ..checks import one_of, whole_number
from ..errors import SpecificationError
from ..machines import Configuration, Trace, TuringMachine, Verdict, Write
from ..machines.turing import DEFAULT_MAX_STEPS
from ..machines.words import TapeWords, rereadable
from ..progress import progress_bar
from .compiler import (
    CONSTANT,
    MOVES,
    PERIOD,
    START,
    STUCK,
    Advice,
    compile_machine,
    state_cell,
    tape_cell,
)
from .network import DEFAULT_DIGITS, State
from .stacks import StackCode


class StackNetwork:
    """A Turing machine compiled to one fixed sigmoid network, for words and runs of any length.

    Parameters
    ----------
    advice
        A function from 0, 1, 2, … to bits. The machine finds them, as the symbols ``0`` and
        ``1``, on its last tape, which it may only read.
    advice_weight
        ``real``: one real weight has the advice as its digits. ``evolving``: one weight is
        ``advice(t)`` at time t, and all others are rational and static.

    Attributes
    ----------
    network
        The `SigmoidNetwork`.
    code
        The `StackCode` of the cells ``tape N: left stack`` and ``tape N: right stack``.
    period
        Network steps for each machine step. Configuration n is held at time (n + 1) × period.
    """

    period = PERIOD

    def __init__(
        self,
        machine: TuringMachine,
        *,
        advice: Callable[[int], object] | None = None,
        advice_weight: str = "real",
    ) -> None:
        if not isinstance(machine, TuringMachine):
            raise SpecificationError(
                f"a stack network needs a TuringMachine, not a {type(machine).__name__}"
            )
        one_of("advice weight", advice_weight, ("real", "evolving"))
        bits = None if advice is None else _checked_advice(machine, advice)
        self.machine = machine
        self.advice_weight = advice_weight if bits else None
        self.code = StackCode([*machine.symbols, *("01" if bits else "")])
        self.network = compile_machine(machine, self.code, bits, advice_weight)
        self._work_tapes = range(machine.tapes - 1 if bits else machine.tapes)

    def activity(self, word: TapeWords = "", *, digits: int = DEFAULT_DIGITS) -> Iterator[State]:
        """Yield the active cells at each time. A real weight lasts for `digits` advice bits."""
        tapes = self.machine.initial_tapes(word)
        if self.advice_weight and tapes[-1]:
            raise SpecificationError("the last tape holds the advice, so it cannot take a word")
        initial: State = {START: 1}
        for tape in self._work_tapes:
            initial[tape_cell(tape, "input")] = self.code.encode(tapes[tape])
        if self.advice_weight == "evolving":
            initial[CONSTANT] = 1
        return self.network.activity(initial=initial, digits=digits)

    def run(
        self, word: TapeWords = "", *, max_steps: int = DEFAULT_MAX_STEPS, progress: bool = True
    ) -> Trace:
        """Simulate the network on `word`, and return the machine's run as its cells show it.

        Of an advice tape, which has no end, the trace holds only the head's position.
        """
        word, max_steps = rereadable(word), whole_number("max_steps", max_steps)
        # n steps read at most n + 1 digits of a real weight. A longer run starts again with more.
        steps = min(DEFAULT_DIGITS, max_steps) if self.advice_weight == "real" else max_steps
        while True:
            trace = self._decode(self.activity(word, digits=steps + 1), steps, progress)
            if trace.verdict != "step_limit" or steps == max_steps:
                return trace
            steps = min(2 * steps, max_steps)

    def _decode(self, activity: Iterator[State], max_steps: int, progress: bool) -> Trace:
        machine = self.machine
        states = {state_cell(state): state for state in machine.states}
        configurations: list[Configuration] = []

        def ended(verdict: Verdict, stuck: bool = False, fault: str | None = None) -> Trace:
            return Trace(tuple(configurations), verdict, stuck, machine.blank, fault)

        before: State = {}
        next(activity)
        with progress_bar("Simulating", max_steps, shown=progress) as bar:
            while True:
                *_, moving, now = islice(activity, PERIOD)
                if STUCK in moving:
                    return ended(machine.verdict(None), stuck=True)
                if len(configurations) > max_steps:
                    return ended("step_limit")
                active = [states[cell] for cell in now if cell in states]
                if len(active) != 1:
                    return ended("failed", fault=f"{len(active)} state cells are active, not 1")
                if configurations:
                    heads, writes = self._changes(configurations[-1].heads, before, moving, now)
                else:
                    heads, writes = (0,) * machine.tapes, self._loaded(now)
                configurations.append(Configuration(active[0], None, heads, writes))
                if machine.halts_in(active[0]):
                    return ended(machine.verdict(active[0]))
                before = now
                bar.update()

    def _loaded(self, cells: State) -> tuple[Write, ...]:
        return tuple(
            Write(tape, position, symbol)
            for tape in self._work_tapes
            for position, symbol in enumerate(self._stack(cells, tape, "right"))
            if symbol != self.machine.blank
        )

    def _changes(
        self, heads: tuple[int, ...], before: State, moving: State, after: State
    ) -> tuple[tuple[int, ...], tuple[Write, ...]]:
        """Return the new heads, from the move cells, and what was written, from the stacks."""
        moved, writes = [], []
        for tape, head in enumerate(heads):
            shift = sum(
                by for move, by in MOVES.items() if tape_cell(tape, f"move {move}") in moving
            )
            moved.append(head + shift)
            if tape in self._work_tapes:
                side, depth = ("left", 0) if shift > 0 else ("right", -shift)
                symbol = self._symbol(after, tape, side, depth)
                if symbol != self._symbol(before, tape, "right", 0):
                    writes.append(Write(tape, head, symbol))
        return tuple(moved), tuple(writes)

    def _stack(self, cells: State, tape: int, side: str) -> Iterator[str]:
        return self.code.decode(cells.get(tape_cell(tape, f"{side} stack"), 0))

    def _symbol(self, cells: State, tape: int, side: str, depth: int) -> str:
        return next(islice(self._stack(cells, tape, side), depth, None), self.machine.blank)

    def __repr__(self) -> str:
        return f"<StackNetwork: {self.machine.name}, {len(self.network.cells):,} cells>"


def _checked_advice(machine: TuringMachine, advice: Callable[[int], object]) -> Advice:
    if not callable(advice):
        raise SpecificationError("advice must be a function from 0, 1, 2, … to bits")
    if machine.tapes < 2:
        raise SpecificationError("advice needs a tape of its own, but the machine has only one")
    if machine.blank in ("0", "1"):
        raise SpecificationError(f"the blank is {machine.blank!r}, which is an advice bit")
    for rule in machine.rules():
        if rule.write[-1] != rule.read[-1]:
            raise SpecificationError(
                f"state {rule.state!r} writes {rule.write[-1]!r} over {rule.read[-1]!r} on the "
                "last tape, but advice can only be read"
            )

    @cache  # a run that starts again must meet the same advice
    def bit(index: int) -> int:
        answer = advice(index)
        if answer not in (0, 1):
            raise SpecificationError(f"advice({index}) is {answer!r}, but must be 0 or 1")
        return int(answer == 1)

    return bit
