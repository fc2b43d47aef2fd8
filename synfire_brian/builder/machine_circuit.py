"""What every circuit that is compiled from a machine offers: a schedule, and a decoder."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from ..circuit import Circuit, Schedule
from ..errors import SpecificationError
from ..machines import Machine, Trace, Word
from .reader import SpikeReader


@dataclass(frozen=True, eq=False)
class WordSchedule(Schedule):
    """The input volleys that make a machine's circuit work on `word`.

    Attributes
    ----------
    word
        The word's symbols; or those of each tape, when more than the first is loaded.
    max_steps
        A Turing machine's budget of steps; None for an automaton.
    expected_ticks
        The likely length of the run, where `duration` is an upper bound.
    """

    word: tuple[Any, ...]
    max_steps: int | None
    expected_ticks: float


class UndecodableError(Exception):
    """The spikes show no configuration. A decoder turns this into the verdict ``failed``."""

    @classmethod
    def unclear(cls, register: str, step: int) -> "UndecodableError":
        return cls(f"the {register} register has no single running ring at step {step:,}")

    @classmethod
    def cut_short(cls, step: int) -> "UndecodableError":
        return cls(f"the spikes end before step {step:,} can be read")


class MachineCircuit(Circuit, ABC):
    """A circuit that does what `machine` does. One circuit serves many words, in any thread."""

    construction: ClassVar[str]
    default_width: ClassVar[int] = 6
    boolean_only: ClassVar[bool] = False
    offers_twins: ClassVar[bool] = False

    def __init__(self, machine: Machine, *, width: int | None = None, twins: bool = False) -> None:
        super().__init__(width=self.default_width if width is None else width, name=machine.name)
        if twins and not self.offers_twins:
            raise SpecificationError(
                f"twins belong to the published construction; {self.construction} needs none"
            )
        self.machine = machine
        self.twins = twins

    def check_neuron(self, boolean: bool) -> None:
        """Refuse spiking cells if this circuit works on Boolean cells only."""
        if self.boolean_only and not boolean:
            raise SpecificationError(
                f"the {self.construction} construction runs {self.name} on Boolean cells only; "
                "choose the neuron 'boolean', or the default construction, 'veto', which runs on "
                "every neuron model"
            )

    @abstractmethod
    def schedule(
        self, word: Word, *, times: ArrayLike | None = None, max_steps: int | None = None
    ) -> WordSchedule:
        """Return the input volleys for `word`.

        Parameters
        ----------
        times
            For an automaton, the tick of each symbol. By default they come at a steady pace.
        max_steps
            For a Turing machine, the budget of steps. By default it is the circuit's.
        """

    @abstractmethod
    def decode(self, schedule: WordSchedule, spikes: SpikeReader) -> Trace:
        """Return the computation that the spikes show, reading no further than it goes."""

    @abstractmethod
    def _wire(self) -> None:
        """Add the construction's own pools and fibres."""


def added_label(meaning: str, taken: Collection[object]) -> str:
    """Return a label for a ring that the machine has no name for, unlike any in `taken`."""
    label = f"({meaning})"
    while label in taken:
        label += "'"
    return label
