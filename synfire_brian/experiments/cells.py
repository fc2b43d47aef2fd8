"""A circuit laid onto one kind of cell, ready for any number of runs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..builder import SpikeReader
from ..circuit import Circuit, Schedule
from ..engine import NeuronModel, Recording
from ..engine.simulator import Consumer, Result
from ..errors import SpecificationError
from ..spikes import Spikes
from .perturbation import Draws


class Cells(ABC):
    """What Boolean and spiking cells have in common.

    Attributes
    ----------
    width
        The cells simulated for each pool. When all the cells of a pool would fire alike, one
        stands for them all.
    count
        The cells simulated, which leaves out the inputs.
    dt, tick
        In seconds.
    """

    neuron: NeuronModel | None
    backend: str
    dt: float
    tick: float

    def __init__(self, circuit: Circuit, draws: Draws, *, every_cell: bool) -> None:
        self.circuit = circuit
        self.draws = draws
        self.width = circuit.width if every_cell or draws.perturbation else 1
        self.count = (len(circuit.pools) - circuit.input_pools) * self.width
        if not self.count:
            raise SpecificationError(f"{circuit.name!r} has no pools to simulate")

    @property
    def compile_seconds(self) -> float:
        """The time spent so far on calibrating and compiling."""
        return 0.0

    @abstractmethod
    def run(self, schedule: Schedule, recording: Recording | None = None) -> Iterator[Spikes]:
        """Yield the spikes of one run in chunks, simulating only as far as they are asked for."""

    @abstractmethod
    def run_each(
        self, schedules: Sequence[Schedule], consume: Consumer[Result], jobs: int | None = None
    ) -> list[Result]:
        """Return ``consume(index, chunks)`` for each of many runs."""

    def reader(self, chunks: Iterable[Spikes]) -> SpikeReader:
        """Return a reader for the spikes of a run."""
        steps_per_tick = self.tick / self.dt
        return SpikeReader(self.circuit, chunks, steps_per_tick=steps_per_tick, width=self.width)

    def input_spikes(self, schedule: Schedule) -> Spikes:
        """Return the schedule's volleys as spikes of the input cells, numbered from 0."""
        steps_per_tick = self.tick / self.dt
        pools = self.circuit.places[schedule.pools] - np.int32(self.count // self.width)
        # Halves always round up, so that rounding cannot shorten a whole gap.
        steps = np.floor(schedule.ticks * steps_per_tick + 0.5).astype(np.int64)
        until = int(np.ceil(schedule.duration * steps_per_tick - 1e-6))
        return Spikes(pools, steps, until).widened(self.width)
