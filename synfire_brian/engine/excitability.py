"""A neuron model's rest, and how it answers one volley."""

import dataclasses
import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..circuit import STRONG, Kind
from ..errors import SpecificationError
from .cache import cached_json
from .equations import is_solved_exponentially
from .neuron import NeuronModel
from .probes import Bench, Volley
from .syntax import NOISE_NAME
from .wiring import Channel, Recording

_FAST_DECAY = 0.5e-3
_RESPONSE_TIME = 0.05  # a cell that a volley has not fired by then counts as silent
_SETTLING_TIMES = (0.5, 0.5, 1, 2, 4, 8)
_SETTLED = 1e-9


class UnfitCellError(SpecificationError):
    """A neuron model lacks a property that synfire rings need."""

    @classmethod
    def lacking(cls, neuron: NeuronModel, lack: str) -> "UnfitCellError":
        return cls(f"neuron model {neuron.name!r} cannot carry a ring: {lack}")


@dataclass(frozen=True, kw_only=True)
class Excitability:
    """How a resting cell answers one volley. Values are in SI units.

    Attributes
    ----------
    rest
        The state variables of an undisturbed cell.
    fast_decay
        The time constant of the fast current: 0.5 ms, or less if the cell would then fire twice.
    unit
        The weakest jump of the fast current that fires the cell.
    latency
        From a strong volley to the spike.
    ranges
        How far each variable strays from rest after a strong volley.
    """

    rest: dict[str, float]
    fast_decay: float
    unit: float
    latency: float
    ranges: dict[str, float]


@functools.lru_cache(maxsize=64)
def excitability(neuron: NeuronModel) -> Excitability:
    """Return the cell's rest, and its answer to a volley. The result is cached on disk."""

    def measure() -> dict:
        return dataclasses.asdict(_measure_excitability(noiseless(neuron)))

    return Excitability(**cached_json(("excitability", neuron.key), measure))


def ring_channels(fast_decay: float, tick: float, resting_voltage: float) -> dict[Kind, Channel]:
    """Return the channel for each kind of fibre."""
    # Inhibition shunts at rest: anything lower makes Hodgkin-Huxley cells fire on the rebound.
    return {
        "fast": Channel("fast", decay=fast_decay),
        "slow": Channel("slow", decay=2 * tick),
        "inhibitory": Channel("inhibitory", decay=tick, reversal=resting_voltage),
    }


def ring_bench(
    neuron: NeuronModel, start: Mapping[str, float], fast_decay: float = 1, tick: float = 1
) -> Bench:
    """Return a bench with the channels of most circuits, so that it shares their kernel."""
    channels = ring_channels(fast_decay, tick, start[neuron.voltage])
    return Bench(neuron, start, [channels["fast"], channels["inhibitory"]])


def noiseless(neuron: NeuronModel) -> NeuronModel:
    """Return the model without its own noise."""
    quiet = re.sub(NOISE_NAME, "(0*second**-0.5)", neuron.model).replace("randn()", "0")
    return neuron if quiet == neuron.model else dataclasses.replace(neuron, model=quiet)


def _find_rest(neuron: NeuronModel) -> dict[str, float]:
    state = neuron.cell.initial
    for duration in _SETTLING_TIMES:
        recording = Recording(np.array([0]), list(state))
        (times,) = ring_bench(neuron, state).spike_times([[]], duration, recording)
        if np.any(times > duration / 2):
            raise UnfitCellError.lacking(
                neuron, "it is not silent at rest; it keeps firing with no input"
            )
        paths = np.array([recording.values(name)[0] for name in state])
        state = dict(zip(state, paths[:, -1].tolist(), strict=True))
        scale = np.abs(paths).max(axis=1)
        if np.all(np.ptp(paths[:, -paths.shape[1] // 10 :], axis=1) <= _SETTLED * scale):
            return state
    if np.ptp(recording.values(neuron.voltage)) > 1e-4:
        raise UnfitCellError.lacking(
            neuron, "it has no stable rest; its voltage keeps moving with no input"
        )
    return state


def _measure_excitability(neuron: NeuronModel) -> Excitability:
    rest = _find_rest(neuron)
    # With no refractory time, the current that is left after a reset fires the cell again. A
    # current that is over within one step leaves none.
    one_step = neuron.cell.dt / (4 if is_solved_exponentially(neuron) else 1)
    for fast_decay in (max(_FAST_DECAY, one_step), max(_FAST_DECAY / 2, one_step), one_step):
        cell, spikes = _answer_to_volley(neuron, rest, fast_decay)
        if spikes == 1:
            break
    return cell


def _answer_to_volley(
    neuron: NeuronModel, rest: dict[str, float], fast_decay: float
) -> tuple[Excitability, int]:
    bench = ring_bench(neuron, rest, fast_decay)
    fast = bench.channels[0]
    unit = bench.least_weight(
        lambda weight: [Volley(fast, 0, weight)],
        _RESPONSE_TIME,
        lowest=0.2 * neuron.cell.capacitance,  # moves the voltage by 0.1 mV
        fires=True,
    )
    if unit is None:
        raise UnfitCellError.lacking(neuron, "it is not excitable; no volley makes it fire")

    values = {**rest, fast.variable: 0.0}
    recording = Recording(np.array([0]), list(values))
    (times,) = bench.spike_times([[Volley(fast, 0, STRONG * unit)]], _RESPONSE_TIME, recording)
    if not len(times):
        raise UnfitCellError.lacking(
            neuron, f"a volley of {STRONG} thresholds does not make it fire"
        )
    ranges = {name: float(np.abs(recording.values(name) - values[name]).max()) for name in values}
    latency = float(times[0])
    cell = Excitability(rest=rest, fast_decay=fast_decay, unit=unit, latency=latency, ranges=ranges)
    return cell, len(times)
