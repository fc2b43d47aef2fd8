"""From threshold units and ticks to a neuron model's own currents and milliseconds."""

import dataclasses
import functools
import re
from dataclasses import dataclass

import numpy as np

from ..circuit import BLOCKING, KINDS, STRONG, Kind
from ..errors import SpecificationError
from .cache import cached_json
from .equations import is_solved_exponentially
from .neuron import NeuronModel
from .probes import Bench, Volley
from .syntax import NOISE_NAME
from .wiring import Channel, Recording

_FAST_DECAY = 0.5e-3
_TICKS_TRIED = (3e-3, 4e-3, 6e-3, 8e-3, 12e-3, 16e-3, 24e-3, 32e-3)
_RESPONSE_TIME = 0.05  # a cell that a volley has not fired by then counts as silent
_SETTLING_TIMES = (0.5, 0.5, 1, 2, 4, 8)
_SETTLED = 1e-9
# A cell counts as resting within this share of the range that each variable covers in a spike.
_SLEEP_SHARE = 1e-3


class UnfitCellError(SpecificationError):
    """A neuron model lacks a property that synfire rings need."""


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


@dataclass(frozen=True, kw_only=True)
class Calibration(Excitability):
    """All that turns a circuit into a wiring for one neuron model. Values are in SI units.

    Attributes
    ----------
    inhibitory_unit
        A third of the jump in conductance that just blocks a strong volley one tick later.
    """

    neuron: NeuronModel
    tick: float
    inhibitory_unit: float

    def channel(self, kind: Kind) -> Channel:
        """Return the channel that fibres of this kind act on."""
        return _channels(self.fast_decay, self.tick, self.rest[self.neuron.voltage])[kind]

    def weight_unit(self, kind: Kind) -> float:
        """Return the jump in the channel for a weight of 1, or of -1 if it inhibits."""
        if kind == "slow":
            return self.slow_unit
        return self.unit if kind == "fast" else self.inhibitory_unit

    @functools.cached_property
    def slow_unit(self) -> float:
        """The unit at which half a threshold, on every tick, lets half a fast one fire the cell."""
        return float(cached_json(("slow unit", self.neuron.key), lambda: _slow_unit(self)))

    @property
    def sleep_tolerance(self) -> dict[str, float]:
        """How near to rest each variable must be for a cell to count as resting."""
        ranges = {**self.ranges, self.channel("slow").variable: self.unit / 10}
        return {name: _SLEEP_SHARE * size for name, size in ranges.items()}


@functools.lru_cache(maxsize=64)
def excitability(neuron: NeuronModel) -> Excitability:
    """Return the cell's rest, and its answer to a volley. The result is cached on disk."""

    def measure() -> dict:
        return dataclasses.asdict(_measure_excitability(noiseless(neuron)))

    return Excitability(**cached_json(("excitability", neuron.key), measure))


@functools.lru_cache(maxsize=64)
def calibrate(neuron: NeuronModel) -> Calibration:
    """Return the units in which `neuron` carries rings. The result is cached on disk.

    Raises an error that names the missing property if it cannot carry them.
    """
    cell = excitability(neuron)
    tick, inhibitory_unit = cached_json(
        ("calibration", neuron.key), lambda: _choose_tick(noiseless(neuron), cell)
    )
    return Calibration(**vars(cell), neuron=neuron, tick=tick, inhibitory_unit=inhibitory_unit)


def _channels(fast_decay: float, tick: float, resting_voltage: float) -> dict[Kind, Channel]:
    # Inhibition shunts at rest: anything lower makes Hodgkin-Huxley cells fire on the rebound.
    return {
        "fast": Channel("fast", decay=fast_decay),
        "slow": Channel("slow", decay=2 * tick),
        "inhibitory": Channel("inhibitory", decay=tick, reversal=resting_voltage),
    }


def _bench(
    neuron: NeuronModel, start: dict[str, float], fast_decay: float = 1, tick: float = 1
) -> Bench:
    """The channels are those of most circuits, so that they and the probes share one kernel."""
    channels = _channels(fast_decay, tick, start[neuron.voltage])
    return Bench(neuron, start, [channels["fast"], channels["inhibitory"]])


def noiseless(neuron: NeuronModel) -> NeuronModel:
    """Return the model without its own noise."""
    quiet = re.sub(NOISE_NAME, "(0*second**-0.5)", neuron.model).replace("randn()", "0")
    return neuron if quiet == neuron.model else dataclasses.replace(neuron, model=quiet)


def _unfit(neuron: NeuronModel, lack: str) -> UnfitCellError:
    return UnfitCellError(f"neuron model {neuron.name!r} cannot carry a ring: {lack}")


def _find_rest(neuron: NeuronModel) -> dict[str, float]:
    state = neuron.cell.initial
    for duration in _SETTLING_TIMES:
        recording = Recording(np.array([0]), list(state))
        (times,) = _bench(neuron, state).spike_times([[]], duration, recording)
        if np.any(times > duration / 2):
            raise _unfit(neuron, "it is not silent at rest; it keeps firing with no input")
        paths = np.array([recording.values(name)[0] for name in state])
        state = dict(zip(state, paths[:, -1].tolist(), strict=True))
        scale = np.abs(paths).max(axis=1)
        if np.all(np.ptp(paths[:, -paths.shape[1] // 10 :], axis=1) <= _SETTLED * scale):
            return state
    if np.ptp(recording.values(neuron.voltage)) > 1e-4:
        raise _unfit(neuron, "it has no stable rest; its voltage keeps moving with no input")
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
    bench = _bench(neuron, rest, fast_decay)
    fast = bench.channels[0]
    unit = bench.least_weight(
        lambda weight: [Volley(fast, 0, weight)],
        _RESPONSE_TIME,
        lowest=0.2 * neuron.cell.capacitance,  # moves the voltage by 0.1 mV
        fires=True,
    )
    if unit is None:
        raise _unfit(neuron, "it is not excitable; no volley makes it fire")

    values = {**rest, fast.variable: 0.0}
    recording = Recording(np.array([0]), list(values))
    (times,) = bench.spike_times([[Volley(fast, 0, STRONG * unit)]], _RESPONSE_TIME, recording)
    if not len(times):
        raise _unfit(neuron, f"a volley of {STRONG} thresholds does not make it fire")
    ranges = {name: float(np.abs(recording.values(name) - values[name]).max()) for name in values}
    latency = float(times[0])
    cell = Excitability(rest=rest, fast_decay=fast_decay, unit=unit, latency=latency, ranges=ranges)
    return cell, len(times)


def _choose_tick(neuron: NeuronModel, cell: Excitability) -> tuple[float, float]:
    """Return the shortest tick that works, and its inhibitory unit."""
    ticks = _TICKS_TRIED if neuron.cell.tick is None else [neuron.cell.tick]
    # A tick of our own choosing should leave room for weights that are somewhat off.
    strengths = [[1.0, 0.6], [1.0]] if neuron.cell.tick is None else [[1.0]]
    for scales in strengths:
        for tick in ticks:
            try:
                return tick, _inhibitory_unit_if_fit(neuron, cell, tick, scales)
            except UnfitCellError as error:
                reason = error
    tried = "-".join(dict.fromkeys(f"{tick * 1e3:g}" for tick in (ticks[0], ticks[-1])))
    raise UnfitCellError(f"{reason} (tick {tried} ms)")


def _inhibitory_unit_if_fit(
    neuron: NeuronModel, cell: Excitability, tick: float, scales: list[float]
) -> float:
    if cell.latency > tick / 2:
        raise _unfit(neuron, f"it is too slow; it fires {cell.latency * 1e3:.2g} ms after a volley")
    bench = _bench(neuron, cell.rest, cell.fast_decay, tick)
    fast, shunt = bench.channels
    just_blocking = bench.least_weight(
        lambda weight: [Volley(shunt, 0, weight), Volley(fast, tick, STRONG * cell.unit)],
        6 * tick,
        lowest=100 * neuron.cell.capacitance,  # a time constant of 10 ms
        fires=False,
    )
    if just_blocking is None:
        raise _unfit(neuron, "it cannot be inhibited; no shunt blocks a volley")
    unit = just_blocking / 3
    for scale in scales:
        _check_duties(bench, cell, tick, scale * STRONG * cell.unit, -BLOCKING * unit)
    return unit


def _check_duties(
    bench: Bench, cell: Excitability, tick: float, excitation: float, inhibition: float
) -> None:
    """Put a cell through what it meets as part of a ring, a veto pool or a gate."""
    laps = list(range(0, 240, 6))
    # Ticks of excitation, of inhibition and of the spikes that should follow.
    duties = {
        "it fires a burst for one volley; a refractory time may help": ([0], [], [0]),
        "it does not fire once, promptly, for a volley every six ticks": (laps, [], laps),
        "it fires on the rebound from inhibition": ([], range(24), []),
        "inhibition does not hold it back for two ticks": ([1], [0], []),
        "inhibition does not stop it while it carries a ring": (laps[:11], [60], laps[:10]),
        "it does not recover from inhibition in six ticks": ([6], [0], [6]),
        "it does not recover from long inhibition in eight ticks": ([31], range(24), [31]),
    }
    fast, shunt = bench.channels
    experiments = [
        [Volley(fast, at * tick, excitation) for at in excited]
        + [Volley(shunt, at * tick, inhibition) for at in inhibited]
        for excited, inhibited, _ in duties.values()
    ]
    responses = bench.spike_times(experiments, (laps[-1] + 6) * tick)
    for (lack, (*_, expected)), times in zip(duties.items(), responses, strict=True):
        ticks = (times - cell.latency) / tick
        if len(ticks) != len(expected) or np.any(np.abs(ticks - expected) > 0.25):
            raise _unfit(bench.neuron, lack)


def _slow_unit(calibration: Calibration) -> float:
    neuron, tick = noiseless(calibration.neuron), calibration.tick
    channels = {kind: calibration.channel(kind) for kind in KINDS}

    def experiment(unit: float) -> list[Volley]:
        feed = [Volley(channels["slow"], at * tick, unit / 2) for at in range(1, 12)]
        return [*feed, Volley(channels["fast"], 8.5 * tick, calibration.unit / 2)]

    bench = Bench(neuron, calibration.rest, list(channels.values()))
    unit = bench.least_weight(experiment, 14 * tick, lowest=calibration.unit / 1000, fires=True)
    if unit is None:
        raise _unfit(neuron, "slow and fast inputs do not add up in it")
    return unit
