"""Synapses arranged for following spikes, which is how the simulator handles delays."""

import numpy as np
from numpy.typing import NDArray

from .network import ThresholdNetwork

Indices = NDArray[np.intp]


class Axons:
    """Each source's axon as a row of segments, along which a spike moves one segment a tick.

    A synapse of delay d sits on the d-th segment. A first segment has its source's number, and the
    later ones follow. So a delay costs memory only while a spike is on its way.
    """

    def __init__(self, network: ThresholdNetwork) -> None:
        self.network = network
        sources = network.cells + network.inputs
        longest = np.ones(sources, np.int32)
        np.maximum.at(longest, network.source, network.delay)
        extra = longest - 1
        second = sources + extra.cumsum() - extra
        segments = sources + int(extra.sum())
        #: What to add to a segment's number to get the next one's; 0 at the end of the axon.
        self.onward = np.ones(segments, np.intp)
        self.onward[:sources] = second - np.arange(sources)
        self.onward[np.where(extra, second + extra - 1, np.arange(sources))] = 0

        site = np.where(
            network.delay == 1, network.source, second[network.source] + network.delay - 2
        )
        self.synapses = np.argsort(site, kind="stable")
        self.counts = np.bincount(site, minlength=segments)
        self.stops = self.counts.cumsum()
        self.target = network.target[self.synapses].astype(np.intp)
        self.weight = network.weight[self.synapses]

    def synapses_on(self, segments: Indices) -> tuple[Indices, Indices]:
        """Return the places of the synapses on `segments`, and how many each segment has."""
        counts = self.counts[segments]
        places = (self.stops[segments] - counts.cumsum()).repeat(counts)
        places += np.arange(len(places))
        return places, counts

    def step(self, occupied: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return which segments hold a spike one tick later. Each row is a separate state."""
        network = self.network
        rows, segments = np.divmod(np.flatnonzero(occupied), occupied.shape[1])
        places, counts = self.synapses_on(segments)
        drive = np.zeros((len(occupied), network.cells), self.weight.dtype)
        hit = (rows * network.cells).repeat(counts) + self.target[places]
        np.add.at(drive.ravel(), hit, self.weight[places])
        after = np.zeros_like(occupied)
        after[:, : network.cells] = drive >= network.threshold - network.bias
        onward = self.onward[segments]
        after[rows[onward > 0], (segments + onward)[onward > 0]] = True
        return after
