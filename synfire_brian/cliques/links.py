"""A matrix of binary links, one bit each, and the signals that it carries."""

from collections.abc import Iterator

import numpy as np

from ..errors import LimitError
from . import bits
from .bits import WORD, Bits, Flags, Integers

MOST_LINKS = 2**33
_SCRATCH_LINKS = 2**18  # unpacked at a time while storing: few enough to stay in the cache
_PAIRS_AT_A_TIME = 2**24


class Links:
    """Directed links from `sources` nodes to `targets` nodes, all absent at first."""

    def __init__(self, sources: int, targets: int) -> None:
        if sources * bits.words_for(targets) * WORD > MOST_LINKS:
            raise LimitError(
                f"the memory needs {sources:,} × {targets:,} links, but the limit for one matrix "
                f"is {MOST_LINKS:,} ({MOST_LINKS // 2**33} GB)"
            )
        self.sources, self.targets = sources, targets
        # A blank indexes the extra last row, which rules out no target.
        self._rows = np.zeros((sources + 1, bits.words_for(targets)), np.uint64)
        self._rows[-1] = bits.pack(np.ones(targets, bool))

    @property
    def packed(self) -> Bits:
        """The set of targets of each source."""
        return self._rows[:-1]

    def count(self) -> int:
        """Return the number of links present."""
        return int(bits.sizes(self.packed).sum())

    def to_array(self) -> Flags:
        """Return the links as a Boolean matrix, (sources, targets)."""
        return bits.unpack(self.packed, self.targets)

    def connect(self, sources: Integers, targets: Integers) -> None:
        """Link every node in each row of `sources` to every node in that row of `targets`."""
        step = max(1, _PAIRS_AT_A_TIME // (sources.shape[1] * targets.shape[1]))
        for start in range(0, len(sources), step):
            self._connect(sources[start : start + step], targets[start : start + step])

    def _connect(self, sources: Integers, targets: Integers) -> None:
        # NumPy sets single bits slowly, so sort by source, set flags for a few, and pack those.
        count = len(sources)
        narrow = np.min_scalar_type(self.sources * count)
        keys = sources.astype(narrow) * count + np.arange(count, dtype=narrow)[:, None]
        keys = np.sort(keys, axis=None)  # several times faster than argsort
        message = keys - keys // count * count
        targets = targets.astype(np.min_scalar_type(self.targets))
        uses = np.bincount(sources.ravel())
        used = np.flatnonzero(uses)
        width = self._rows.shape[1] * WORD
        step = max(1, _SCRATCH_LINKS // width)
        for start in range(0, len(used), step):
            block = used[start : start + step]
            total = uses[block].sum()
            here, message = message[:total], message[total:]
            places = np.repeat(np.arange(len(block)) * width, uses[block] * targets.shape[1])
            places += targets.take(here, axis=0).ravel()
            flags = np.zeros((len(block), width), bool)
            flags.reshape(-1)[places] = True
            self._rows[block] |= bits.pack(flags)

    def from_all(self, lists: Integers) -> Bits:
        """Return the targets linked to every source in each row of `lists`, skipping blanks."""
        reached = np.tile(self._rows[-1], (len(lists), 1))
        for column in lists.T:
            reached &= self._rows.take(column, axis=0)
        return reached

    def from_any(self, rows: Integers, nodes: Integers, count: int) -> Bits:
        """Return the targets linked to some member of each of `count` sets of sources."""
        reached = np.zeros((count, self._rows.shape[1]), np.uint64)
        for rank, turn in enumerate(bits.turns(rows)):
            signal = self._rows.take(nodes[turn], axis=0)
            if rank:
                signal |= reached.take(rows[turn], axis=0)
            reached[rows[turn]] = signal
        return reached

    def from_every_cluster(self, active: Bits, fanals: int) -> Bits:
        """Return the targets linked to an active source in every cluster of `fanals` sources."""
        signals = self._cluster_signals(active, fanals)
        reached = next(signals)
        for signal in signals:
            reached &= signal
        return reached

    def sum_of_sum(self, active: Bits) -> Integers:
        """Return each target's number of active linked sources, (sets, targets)."""
        scores = self._no_scores(len(active))
        rows, nodes = bits.members(active)
        for turn in bits.turns(rows):
            scores[rows[turn]] += bits.unpack(self._rows[nodes[turn]], self.targets)
        return scores

    def sum_of_max(self, active: Bits, fanals: int) -> Integers:
        """Return each target's number of clusters with an active linked source."""
        if fanals == 1:
            return self.sum_of_sum(active)
        scores = self._no_scores(len(active))
        for signal in self._cluster_signals(active, fanals):
            heard = signal.any(axis=1)
            scores[heard] += bits.unpack(signal[heard], self.targets)
        return scores

    def among(self, lists: Integers) -> Bits:
        """Return the links within each row of `lists`, whose nodes are renumbered by column."""
        octets = self._rows.view(np.uint8)
        found = octets[lists[:, :, None], lists[:, None, :] >> 3]
        found >>= (lists[:, None, :] & 7).astype(np.uint8)
        return bits.pack((found & 1).view(bool))

    def _cluster_signals(self, active: Bits, fanals: int) -> Iterator[Bits]:
        rows, nodes = bits.members(active)
        clusters = nodes // fanals
        for cluster in range(self.sources // fanals):
            inside = np.flatnonzero(clusters == cluster)
            yield self.from_any(rows[inside], nodes[inside], len(active))

    def _no_scores(self, count: int) -> Integers:
        return np.zeros((count, self.targets), np.int16 if self.sources < 2**15 else np.int32)
