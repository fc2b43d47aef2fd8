"""Circuits as wirings: calibrated, perturbed, and handed to the engine."""

import time
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ..circuit import BLOCKING, STRONG, Circuit, Kind, Schedule, Synapses
from ..engine import (
    NEVER,
    NeuronModel,
    Recording,
    Simulator,
    SynapseModel,
    SynapseTable,
    Trial,
    Wiring,
    calibrate,
    make_simulator,
)
from ..engine.simulator import Consumer, Result
from ..spikes import Spikes
from .cells import Cells
from .perturbation import RATE_TICKS, Draws, Perturbation

_ROOT_MS = 1e-3**0.5


class SpikingCells(Cells):
    """A circuit on a neuron model.

    Parameters
    ----------
    sleep
        Let the fused back end skip cells that are at rest.
    """

    neuron: NeuronModel

    def __init__(
        self,
        circuit: Circuit,
        draws: Draws,
        neuron: NeuronModel,
        *,
        backend: str = "fused",
        every_cell: bool = False,
        sleep: bool = True,
    ) -> None:
        # The stock back ends are the oracle for the fused one, so they take no short cut.
        every_cell = every_cell or backend != "fused" or neuron.is_noisy
        super().__init__(circuit, draws, every_cell=every_cell)
        began = time.perf_counter()
        self._calibration = calibrate(neuron)
        self._calibration_seconds = time.perf_counter() - began
        self.neuron, self.dt, self.tick = neuron, neuron.cell.dt, self._calibration.tick
        self._asked_backend = backend
        self.wiring = self._wire(sleep)

    @cached_property
    def simulator(self) -> Simulator:
        """The back end, compiled."""
        return make_simulator(self.wiring, self._asked_backend)

    @property
    def backend(self) -> str:  # type: ignore[override]
        return self.simulator.name

    @property
    def compile_seconds(self) -> float:
        return self._calibration_seconds + self.simulator.compile_seconds

    def trial(self, schedule: Schedule) -> Trial:
        """Return the engine's form of a schedule."""
        is_random = self.draws.perturbation or self.neuron.is_noisy
        seed = self.draws.noise_seed(schedule) if is_random else 0
        return Trial(self.input_spikes(schedule), seed=seed)

    def run(self, schedule: Schedule, recording: Recording | None = None) -> Iterator[Spikes]:
        return self.simulator.run(self.trial(schedule), recording)

    def run_each(
        self, schedules: Sequence[Schedule], consume: Consumer[Result], jobs: int | None = None
    ) -> list[Result]:
        return self.simulator.run_each([self.trial(each) for each in schedules], consume, jobs)

    def _wire(self, sleep: bool) -> Wiring:
        cell, perturbation = self.neuron.cell, self.draws.perturbation
        deaths = None
        if (ticks := self.draws.death_ticks(self.count, self.tick)) is not None:
            deaths = np.rint(np.minimum(ticks * self.tick / self.dt, NEVER)).astype(np.int64)
        arrays = self.circuit.synapse_arrays(self.width)
        return Wiring(
            neuron=self.neuron,
            cells=self.count,
            inputs=self.circuit.input_pools * self.width,
            tables=[self._table(kind, each, "slow" in arrays) for kind, each in arrays.items()],
            parameters={
                name: cell.parameters[name] * self.draws.spread_factors(name, self.count)
                for name in (cell.varied if perturbation.spread else ())
            },
            initial=self._calibration.rest,
            noise=perturbation.noise * (self.neuron.millivolt / _ROOT_MS),
            death_steps=deaths,
            sleep_tolerance=self._calibration.sleep_tolerance if sleep else None,
        )

    def _table(self, kind: Kind, ideal: Synapses, sums: bool) -> SynapseTable:
        calibration, perturbation = self._calibration, self.draws.perturbation
        synapses = self.draws.perturbed(kind, ideal)
        # A fibre's delay runs from spike to spike, so it includes the time the cell takes to fire.
        delay = synapses.delay * (self.tick / self.dt) - calibration.latency / self.dt
        weight = np.abs(synapses.weight) * calibration.weight_unit(kind)
        if not sums:  # a circuit that adds up weak inputs is tuned to the plain weights
            weight[ideal.weight >= STRONG / self.width] *= calibration.strong_gain
            weight[ideal.weight <= BLOCKING / self.width] *= calibration.blocking_gain
        values = {}
        if perturbation.synapse_loss:
            values["lost_at"] = self.draws.loss_ticks(kind, len(delay)) * self.tick
        return SynapseTable(
            channel=calibration.channel(kind),
            source=synapses.source,
            target=synapses.target,
            weight=weight,
            delay=np.rint(delay).clip(0).astype(np.int32),
            model=_synapse_model(perturbation, self.tick),
            values=values,
        )


def _synapse_model(perturbation: Perturbation, tick: float) -> SynapseModel:
    """Return a synapse with just the terms that are in use. The levels stay run-time data."""
    variables, statements, factors, parameters = [], [], ["weight"], {}
    if perturbation.failure:
        parameters["failure"] = perturbation.failure
        factors.append("int(rand() >= failure)")
    if perturbation.synaptic_noise:
        parameters["deviation"] = perturbation.synaptic_noise
        factors.append("clip(1 + deviation*randn(), 0, inf)")
    if perturbation.synapse_loss:
        variables.append("lost_at : second")
        factors.append("int(t < lost_at)")
    if perturbation.drift:
        # A random walk need only be drawn at the moments when it is looked at.
        parameters["diffusion"] = perturbation.drift**2 / (RATE_TICKS * tick)
        variables += ["walk : 1", "walked_until : second"]
        statements += [
            "walk += sqrt(diffusion*(t - walked_until)/second)*randn()",
            "walked_until = t",
        ]
        factors.append("clip(1 + walk, 0, inf)")
    statements.append(f"channel_post += {'*'.join(factors)}")
    return SynapseModel("\n".join(variables), "\n".join(statements), parameters)
