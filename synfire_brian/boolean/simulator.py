"""An event-driven simulator of threshold networks."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import SpecificationError
from ..spikes import Spikes
from .axons import Axons, Indices
from .network import ThresholdNetwork

Transmit = Callable[[Indices, int], NDArray[Any]]
Noise = Callable[[int], NDArray[Any]]
# From the segments that hold a spike and the tick, to the cells that fire and the next segments.
_Step = Callable[[Indices, int], tuple[Indices, Indices]]

_FIRST_CHUNK_TICKS = 32
_MOST_CHUNK_TICKS = 2048
_MOST_CHUNK_SPIKES = 2**20
_MOST_CELLS_IN_A_PASS = 2**18
_MOST_REMEMBERED_BYTES = 2**24
_BYTES_IN_AN_ENTRY = 400  # beside the contents of its arrays
# Looking at every cell costs about as much as following up one arrival for this many cells.
_CELLS_PER_ARRIVAL = 32


def run_network(
    network: ThresholdNetwork,
    inputs: Spikes,
    *,
    transmit: Transmit | None = None,
    noise: Noise | None = None,
    death_ticks: NDArray[Any] | None = None,
) -> Iterator[Spikes]:
    """Run the ticks before ``inputs.until``, and yield the cells' spikes in chunks as they come.

    Parameters
    ----------
    inputs
        Spikes of the inputs, which are numbered from 0.
    transmit
        ``transmit(synapses, tick)`` returns the weights of the spikes that arrive at `tick`, in
        place of ``network.weight[synapses]``.
    noise
        ``noise(tick)`` returns what to add to each cell's drive. Tick 0 is the initial state.
    death_ticks
        For each cell, the tick from which it is silent (infinity for never).
    """
    if (transmit or noise) and network.scale != 1:
        raise SpecificationError(f"build {network.name} with exact=False to perturb its weights")
    if death_ticks is not None and np.shape(death_ticks) != (network.cells,):
        raise SpecificationError(f"death_ticks needs one entry for each of {network.cells:,} cells")
    return _simulate(Axons(network), [inputs], transmit, noise, death_ticks)


def run_trials(network: ThresholdNetwork, inputs: Sequence[Spikes]) -> list[Spikes]:
    """Return the spikes of one unperturbed run for each entry of `inputs`, run side by side."""
    axons = Axons(network)
    size = max(_MOST_CELLS_IN_A_PASS // max(network.cells, 1), 64)
    results = []
    for first in range(0, len(inputs), size):
        batch = inputs[first : first + size]
        ends = np.tile([each.until for each in batch], network.cells)
        spikes = Spikes.joined(_simulate(axons, batch, None, None, ends))
        cells, trials = np.divmod(spikes.cells, np.int32(len(batch)))
        order = np.argsort(trials.astype(np.min_scalar_type(size)), kind="stable")
        stops = np.bincount(trials, minlength=len(batch)).cumsum()
        for each, mine in zip(batch, np.split(order, stops[:-1]), strict=True):
            results.append(Spikes(cells[mine], spikes.steps[mine], each.until))
    return results


def _simulate(
    axons: Axons,
    inputs: Sequence[Spikes],
    transmit: Transmit | None,
    noise: Noise | None,
    ends: NDArray[Any] | None,
) -> Iterator[Spikes]:
    """Yield chunks for trials side by side. Cell or segment k of a trial is k * trials + trial."""
    network, trials = axons.network, len(inputs)
    until = max(each.until for each in inputs)
    arriving = _input_spikes(network, inputs)
    step = _stepper(axons, trials, transmit, noise)
    if not (transmit or noise):
        step = _remembering(step)
    first_end = np.inf if ends is None else np.min(ends, initial=until)

    fired = (network.initial[:, None] * trials + np.arange(trials)).ravel()
    moving = silence = np.empty(0, np.intp)
    chunk: list[Indices] = []
    chunk_spikes, chunk_ticks = 0, _FIRST_CHUNK_TICKS
    for tick in range(until):
        if tick:
            fired, moving = step(moving, tick)
        if ends is not None and tick >= first_end:
            fired = fired[ends[fired] > tick]
        moving = np.concatenate((moving, fired, arriving.get(tick, silence)))

        chunk.append(fired)
        chunk_spikes += len(fired)
        if len(chunk) == chunk_ticks or chunk_spikes > _MOST_CHUNK_SPIKES or tick + 1 == until:
            steps = np.arange(tick + 1 - len(chunk), tick + 1).repeat([*map(len, chunk)])
            yield Spikes(np.concatenate(chunk, dtype=np.int32), steps, tick + 1)
            chunk, chunk_spikes, chunk_ticks = [], 0, min(2 * chunk_ticks, _MOST_CHUNK_TICKS)


def _stepper(axons: Axons, trials: int, transmit: Transmit | None, noise: Noise | None) -> _Step:
    network = axons.network
    needed = (network.threshold - network.bias).repeat(trials)
    drive = np.zeros(len(needed), float if transmit or noise else needed.dtype)
    needed = needed.astype(drive.dtype)
    fire_unprompted = noise is not None or bool((needed <= 0).any())

    def step(moving: Indices, tick: int) -> tuple[Indices, Indices]:
        segments, trial = np.divmod(moving, trials) if trials > 1 else (moving, None)
        places, counts = axons.synapses_on(segments)
        hit = axons.target[places]
        if trial is not None:
            hit = hit * trials + trial.repeat(counts)
        weights = transmit(axons.synapses[places], tick) if transmit else axons.weight[places]
        np.add.at(drive, hit, weights)
        if noise:
            np.add(drive, noise(tick), out=drive)
        if fire_unprompted or len(drive) < _CELLS_PER_ARRIVAL * (len(hit) + 256):
            fired = (drive >= needed).nonzero()[0]
            drive.fill(0)
        else:
            fired = np.sort(hit[drive[hit] >= needed[hit]])
            fired = fired[np.diff(fired, prepend=-1) > 0]
            drive[hit] = 0
        onward = axons.onward[segments]
        return fired, (moving + onward * trials)[onward > 0]

    return step


def _remembering(step: _Step) -> _Step:
    """Without chance, a tick follows from the spikes under way, and automata soon repeat those."""
    known: dict[bytes, tuple[Indices, Indices]] = {}
    room = _MOST_REMEMBERED_BYTES

    def remembered(moving: Indices, tick: int) -> tuple[Indices, Indices]:
        nonlocal room
        key = moving.tobytes()
        if (result := known.get(key)) is None:
            fired, onward = result = step(moving, tick)
            if room > 0:
                known[key] = result
                room -= len(key) + fired.nbytes + onward.nbytes + _BYTES_IN_AN_ENTRY
        return result

    return remembered


def _input_spikes(network: ThresholdNetwork, inputs: Sequence[Spikes]) -> dict[int, Indices]:
    """Return, by tick, the first segments of the inputs that fire. Repeats count once."""
    cells = np.concatenate([each.cells for each in inputs]).astype(np.intp)
    ticks = np.concatenate([each.steps for each in inputs]).astype(np.intp)
    if ((cells < 0) | (cells >= network.inputs) | (ticks < 0)).any():
        raise SpecificationError(
            f"input spikes must come from the {network.inputs:,} inputs of {network.name}, "
            "numbered from 0, at tick 0 or later"
        )
    trials = len(inputs)
    keys = cells * trials + np.arange(trials).repeat([len(each) for each in inputs])
    span = max(network.inputs * trials, 1)
    ticks, keys = np.divmod(np.unique(ticks * span + keys), span)
    distinct, starts = np.unique(ticks, return_index=True)
    groups = np.split(keys + network.cells * trials, starts)[1:]
    return dict(zip(distinct.tolist(), groups, strict=True))
