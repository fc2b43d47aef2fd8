"""Compiling a machine into a circuit."""

from collections.abc import Iterable

from ..checks import one_of
from ..circuit import impose_dale_law
from ..errors import SpecificationError
from ..machines import Automaton, Machine, TuringMachine
from ..machines.words import TapeWords
from .automaton_circuit import AutomatonCircuit
from .machine_circuit import MachineCircuit
from .minsky import MinskyAutomaton
from .published import PublishedAutomaton, PublishedTuringMachine
from .turing_circuit import TuringCircuit
from .veto import VetoAutomaton, VetoTuringMachine

_FOR_AUTOMATA: dict[str, type[AutomatonCircuit]] = {
    "veto": VetoAutomaton,
    "published": PublishedAutomaton,
    "minsky": MinskyAutomaton,
}
_FOR_TURING_MACHINES: dict[str, type[TuringCircuit]] = {
    "veto": VetoTuringMachine,
    "published": PublishedTuringMachine,
}
CONSTRUCTIONS = tuple(_FOR_AUTOMATA | _FOR_TURING_MACHINES)


def build_circuit(
    machine: Machine,
    *,
    width: int | None = None,
    construction: str = "veto",
    words: Iterable[TapeWords] | None = None,
    tape: int | None = None,
    max_steps: int | None = None,
    dale: bool = False,
    twins: bool = False,
) -> MachineCircuit:
    """Compile an automaton or a Turing machine into a circuit.

    Parameters
    ----------
    width
        The number of cells in each pool: 6 by default, and 1 for ``minsky``.
    construction
        ``veto``, which runs on every neuron model; ``published``, Cabessa's; or ``minsky``.
    words
        Size a Turing machine's tapes for these. The default is its sample, or the empty word.
    tape
        Give each tape this many cells instead.
    max_steps
        A Turing machine's budget. By default it is enough for a word on which the machine halts
        within 100,000 steps, and 100 steps for any other. Automata ignore these three.
    dale
        Add interneurons so that no cell both excites and inhibits.
    twins
        In the published construction, remove self-loops as the talk does: by sending them back
        and forth between a state and a copy of it.
    """
    one_of("construction", construction, CONSTRUCTIONS)
    circuit: MachineCircuit
    if isinstance(machine, Automaton):
        circuit = _FOR_AUTOMATA[construction](machine, width=width, twins=twins)
    elif not isinstance(machine, TuringMachine):
        raise SpecificationError(
            f"the machine is a {type(machine).__name__}, but must be an automaton or a Turing "
            "machine; load_machine makes one from a name or a file"
        )
    elif construction in _FOR_TURING_MACHINES:
        circuit = _FOR_TURING_MACHINES[construction](
            machine, width=width, words=words, tape=tape, max_steps=max_steps, twins=twins
        )
    else:
        raise SpecificationError(
            f"the {construction} construction is for finite automata, and {machine.name} is not "
            "one; the default construction, 'veto', takes Turing machines"
        )
    if dale:
        impose_dale_law(circuit)
    return circuit
