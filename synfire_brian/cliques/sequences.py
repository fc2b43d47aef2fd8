"""Sequences stored in a loop of tournaments."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..checks import whole_number
from ..errors import SpecificationError
from . import bits
from .bits import BLANK, WORD, Bits, Flags, Integers
from .links import Links
from .memory import Decoding, Memory
from .tables import checked_table


class SequenceMemory(Memory):
    """The chain of tournaments of Jiang, Gripon, Berrou and Rabbat.

    Position t lives in cluster ``t % clusters``, and each symbol has a directed link to each of the
    next `reach` (by default, ``clusters - 1``). A cue is as long as the sequence wanted: its first
    symbols, then -1 for those to recall. Ties stay active, and are returned as -1.
    """

    decoders = ("sum-of-max",)

    def __init__(self, clusters: int = 20, fanals: int = 256, reach: int | None = None) -> None:
        self.clusters = whole_number("clusters", clusters, least=2)
        self.fanals = whole_number("fanals", fanals, least=1)
        most = self.clusters - 1
        self.reach = most if reach is None else whole_number("reach", reach, least=1, most=most)
        self.nodes = self.clusters * self.fanals
        # A node's targets are the next `reach` clusters in turn, each padded to whole words.
        self._words = bits.words_for(self.fanals)
        self.links = Links(self.nodes, self.reach * self._words * WORD)

    @property
    def density(self) -> float:
        """The share of the possible links that are present."""
        return self.links.count() / (self.nodes * self.reach * self.fanals)

    def store(self, messages: ArrayLike) -> Self:
        """Add one sequence or a table of equally long ones, and return the memory."""
        symbols = checked_table("sequences", messages, below=self.fanals)
        count, length = symbols.shape
        if count and length < 2:
            raise SpecificationError(f"sequences have length {length}, but a link needs 2 symbols")
        sources = symbols + np.arange(length) % self.clusters * self.fanals
        offsets = np.arange(self.reach) * self._words * WORD
        for position in range(length - 1):
            following = symbols[:, position + 1 : position + 1 + self.reach]
            targets = following + offsets[: following.shape[1]]
            self.links.connect(sources[:, position, None], targets)
        return self

    def _checked_cues(self, cues: ArrayLike) -> Integers:
        return checked_table("cues", cues, below=self.fanals, blanks=True)

    def _settle(self, cues: Integers, decoding: Decoding) -> Bits:
        count, length = cues.shape
        active = bits.from_lists(cues.reshape(-1, 1), self.fanals)
        active = active.reshape(count, length, self._words)
        active[cues == BLANK] = bits.pack(np.ones(self.fanals, bool))
        for position in range(length - 1):
            rows, symbols = bits.members(active[:, position])
            sources = symbols + position % self.clusters * self.fanals
            expected = self.links.from_any(rows, sources, count)
            following = active[:, position + 1 : position + 1 + self.reach]
            following &= expected.reshape(count, self.reach, self._words)[:, : following.shape[1]]
        return active

    def _read(self, active: Bits) -> Integers:
        return bits.to_lists(active.reshape(-1, self._words), 1).reshape(active.shape[:2])

    def _flags(self, active: Bits) -> Flags:
        return bits.unpack(active, self.fanals)
