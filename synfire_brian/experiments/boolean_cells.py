"""Circuits as threshold networks: the Boolean run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..boolean import ThresholdNetwork, run_network, run_trials
from ..circuit import Circuit, Schedule
from ..engine import Recording
from ..engine.simulator import Consumer, Result
from ..spikes import Spikes
from .cells import Cells
from .perturbation import RATE_TICKS, Draws, Perturbation

INHIBITION_TICKS = 3
# Runs side by side cannot stop early and hold all their spikes, so only short ones go that way.
_MOST_POOL_TICKS_SIDE_BY_SIDE = 10**8


class BooleanCells(Cells):
    """A cell fires when this tick's excitation, less the last three ticks' inhibition, reaches 1.

    So each inhibitory synapse of the circuit stands in the network three times, at successive
    delays.
    """

    neuron = None
    backend = "boolean"
    dt = tick = 1e-3  # a tick has no length of its own here, but spike times need a unit

    def __init__(self, circuit: Circuit, draws: Draws, *, every_cell: bool = False) -> None:
        super().__init__(circuit, draws, every_cell=every_cell)
        columns: list[list[NDArray[Any]]] = [[np.empty(0, int)] * 7]
        synapses = 0
        for kind, ideal in circuit.synapse_arrays(self.width).items():
            part = draws.perturbed(kind, ideal)
            delay = np.maximum(np.rint(part.delay), 1)
            origin = np.arange(synapses, synapses := synapses + len(delay))
            lost = draws.loss_ticks(kind, len(delay))
            for age in range(INHIBITION_TICKS if kind == "inhibitory" else 1):
                ages = np.full(len(delay), age)
                columns.append(
                    [part.source, part.target, part.weight, delay + age, origin, ages, lost]
                )
        source, target, weight, delay, *self._copies = map(
            np.concatenate, zip(*columns, strict=True)
        )

        spread = draws.perturbation.spread
        self.keywords: dict[str, Any] = {
            "cells": self.count,
            "inputs": circuit.input_pools * self.width,
            "source": source,
            "target": target,
            "weight": weight,
            "delay": delay,
            "name": circuit.name,
        }
        # Floats that should add up to the threshold may fall short of it by a rounding error.
        threshold = draws.spread_factors("threshold", self.count) if spread else 1 - 1e-9
        inexact: dict[str, Any] = {"exact": False, "threshold": threshold}
        self.network = ThresholdNetwork(**self.keywords, **(inexact if draws.perturbation else {}))

    def run(self, schedule: Schedule, recording: Recording | None = None) -> Iterator[Spikes]:
        perturbation = self.draws.perturbation
        if not perturbation:
            return run_network(self.network, self.input_spikes(schedule))
        rng = np.random.default_rng(self.draws.noise_seed(schedule))

        def noise(tick: int) -> NDArray[np.float64]:
            return rng.normal(0, perturbation.noise, self.count)

        acts_on_spikes = {"failure", "synaptic_noise", "synapse_loss", "drift"} & {
            *perturbation.levels
        }
        transmission = _Transmission(self.network, perturbation, rng, *self._copies)
        return run_network(
            self.network,
            self.input_spikes(schedule),
            transmit=transmission if acts_on_spikes else None,
            noise=noise if perturbation.noise else None,
            death_ticks=self.draws.death_ticks(self.count, self.tick),
        )

    def run_each(
        self, schedules: Sequence[Schedule], consume: Consumer[Result], jobs: int | None = None
    ) -> list[Result]:
        longest = max((schedule.duration for schedule in schedules), default=0)
        size = int(_MOST_POOL_TICKS_SIDE_BY_SIDE // max(longest * self.count, 1))
        if self.draws.perturbation or size < 4:
            return [consume(index, self.run(each)) for index, each in enumerate(schedules)]
        results: list[Result] = []
        for first in range(0, len(schedules), size):
            inputs = [self.input_spikes(each) for each in schedules[first : first + size]]
            for spikes in run_trials(self.network, inputs):
                results.append(consume(len(results), iter([spikes])))
        return results


class _Transmission:
    """What each arriving spike delivers. The copies of an inhibitory synapse share one draw.

    Parameters
    ----------
    origin, age, lost
        For each synapse of the network: the circuit's synapse that it copies, the ticks by which
        it is later than that, and when it is lost.
    """

    def __init__(
        self,
        network: ThresholdNetwork,
        perturbation: Perturbation,
        rng: np.random.Generator,
        origin: NDArray[np.intp],
        age: NDArray[np.intp],
        lost: NDArray[np.float64],
    ) -> None:
        self._weight, self._perturbation, self._rng = network.weight, perturbation, rng
        self._origin, self._age, self._lost = origin, age, lost
        self._factors = np.zeros((INHIBITION_TICKS, len(origin)))
        self._walk, self._walked_until = np.ones(len(origin)), np.zeros(len(origin))

    def __call__(self, synapses: NDArray[np.intp], tick: int) -> NDArray[np.float64]:
        age = self._age[synapses]
        fresh = synapses[age == 0]
        self._factors[tick % INHIBITION_TICKS, self._origin[fresh]] = self._draw(fresh, tick)
        factors = self._factors[(tick - age) % INHIBITION_TICKS, self._origin[synapses]]
        return self._weight[synapses] * factors

    def _draw(self, synapses: NDArray[np.intp], tick: int) -> NDArray[np.float64]:
        levels, rng, count = self._perturbation, self._rng, len(synapses)
        factors = (tick < self._lost[synapses]).astype(float)
        if levels.failure:
            factors *= rng.random(count) >= levels.failure
        if levels.synaptic_noise:
            factors *= np.maximum(rng.normal(1, levels.synaptic_noise, count), 0)
        if levels.drift:
            elapsed = (tick - self._walked_until[synapses]) / RATE_TICKS
            self._walk[synapses] += rng.normal(0, levels.drift * np.sqrt(elapsed))
            self._walked_until[synapses] = tick
            factors *= np.maximum(self._walk[synapses], 0)
        return factors


def threshold_network(circuit: Circuit) -> ThresholdNetwork:
    """Return the exact threshold network with one cell for each pool, named after the pool."""
    cells = BooleanCells(circuit, Draws(Perturbation(), 0))
    uses = Counter(pool.name for pool in circuit.pools)
    pools = [circuit.pools[number] for number in np.argsort(circuit.places)]
    names = [pool.name if uses[pool.name] == 1 else f"{pool.name} #{pool.number}" for pool in pools]
    return ThresholdNetwork(
        **cells.keywords, names=names[: cells.count], input_names=names[cells.count :]
    )
