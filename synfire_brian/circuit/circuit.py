"""Pools of cells and the fibres between them, in threshold units and ticks."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..checks import one_of, real_number, whole_number
from ..display import html_table
from ..errors import LimitError, SpecificationError

Kind = Literal["fast", "slow", "inhibitory"]
KINDS: tuple[Kind, ...] = ("fast", "slow", "inhibitory")

# Cells are numbered role by role. Pools of one role tend to be active together, so whole blocks
# of the others can sleep. Inputs come last, so that the simulated cells are numbered from 0.
ROLES = ("ring", "interneuron", "other", "gate", "veto", "clear", "input")

# A volley of this weight fires a pool even with most of its synapses lost.
STRONG = 4
# A volley of this weight blocks a strong one for the next three ticks.
BLOCKING = -12

MOST_FIBRES = 5_000_000
MOST_SYNAPSES = 100_000_000
LONGEST_DELAY = 1_000

# Makes a named tuple in half the time of its constructor, which large circuits feel.
_new = tuple.__new__


class Pool(NamedTuple):
    """A handle on `width` cells that fire together.

    A raster has a labelled row for each `row` (the layers of a ring share one), and gathers
    the rows into a band for each `group`.
    """

    number: int
    name: str
    role: str
    group: str
    row: str


class Fibre(NamedTuple):
    """All-to-all synapses from one pool to another, by the pools' numbers."""

    source: int
    target: int
    weight: float | Fraction
    delay: int
    kind: Kind


@dataclass(frozen=True, eq=False)
class Synapses:
    """One entry for each synapse of a circuit, or for each fibre when the width is 1."""

    source: NDArray[np.int32]
    target: NDArray[np.int32]
    weight: NDArray[np.float64]
    delay: NDArray[np.float64]


class Circuit:
    """Pools and fibres. It knows nothing of neuron models.

    A pool fires when the weights that reach it in one tick add up to 1.

    Parameters
    ----------
    width
        The number of cells in each pool.
    """

    def __init__(self, *, width: int = 6, name: str = "circuit") -> None:
        self.width = whole_number("width", width, least=1)
        self.name = name
        self.pools: list[Pool] = []
        self.fibres: list[Fibre] = []
        self.most_fibres = min(MOST_FIBRES, MOST_SYNAPSES // self.width**2)
        self._places = np.empty(0, np.int32)

    def add_pool(
        self, name: str, *, role: str = "other", group: str | None = None, row: str | None = None
    ) -> Pool:
        """Add a pool. `role` is one of `ROLES`; `group` and `row` place it in a raster."""
        one_of("role", role, ROLES)
        pool = Pool(len(self.pools), name, role, group or role, name if row is None else row)
        self.pools.append(pool)
        return pool

    def add_input(self, name: str, *, group: str = "input", row: str | None = None) -> Pool:
        """Add a pool that is not simulated, and fires when it is told to."""
        return self.add_pool(name, role="input", group=group, row=row)

    def connect(
        self,
        source: Pool | Iterable[Pool],
        target: Pool | Iterable[Pool],
        *,
        weight: float | Fraction = STRONG,
        delay: int = 1,
        slow: bool = False,
    ) -> None:
        """Add a fibre, or one from each of several pools (a ring, say) to each of several others.

        Parameters
        ----------
        weight
            What a whole volley brings to each target cell, in thresholds. A negative weight
            inhibits, for three ticks.
        delay
            Ticks from the volley to the one that it causes.
        slow
            On spiking cells, excite through a current that lasts two ticks, so that volleys
            add up without coinciding.
        """
        sources, targets = self._numbers(source), self._numbers(target)
        for number in targets:
            if self.pools[number].role == "input":
                name = self.pools[number].name
                raise SpecificationError(f"{name!r} is an input, so no fibre can end on it")
        # The full checks are slow beside the rest, and rarely needed.
        if type(weight) not in (int, Fraction):
            weight = real_number("weight", weight, least=-np.inf)
        if type(delay) is not int or not 1 <= delay <= LONGEST_DELAY:
            delay = whole_number("delay", delay, least=1, most=LONGEST_DELAY)
        self.check_size(len(self.fibres) + len(sources) * len(targets))
        kind: Kind = "inhibitory" if weight < 0 else "slow" if slow else "fast"
        for start in sources:
            for end in targets:
                self.fibres.append(_new(Fibre, (start, end, weight, delay, kind)))

    def _numbers(self, pools: Pool | Iterable[Pool]) -> list[int]:
        numbers = []
        single = type(pools) is Pool or isinstance(pools, str) or not isinstance(pools, Iterable)
        each: Any = (pools,) if single else pools
        for pool in each:
            if not self.owns(pool):
                raise SpecificationError(f"{pool!r} is not a pool of {self.name!r}")
            numbers.append(pool.number)
        return numbers

    def owns(self, pool: object) -> bool:
        """Return whether `pool` is one of this circuit's."""
        return (
            isinstance(pool, Pool)
            and pool.number < len(self.pools)
            and self.pools[pool.number] == pool
        )

    def check_size(self, fibres: int, *, what: str | None = None) -> None:
        """Refuse a circuit of this many fibres if it is past the limit; `what` describes it."""
        if fibres > self.most_fibres:
            raise LimitError(
                f"{what or self.name} needs at least {fibres:,} fibres, which is "
                f"{fibres * self.width**2:,} synapses at width {self.width:,}; the limits are "
                f"{MOST_FIBRES:,} fibres and {MOST_SYNAPSES:,} synapses"
            )

    @property
    def cells(self) -> int:
        """The number of cells, inputs included."""
        return len(self.pools) * self.width

    @property
    def synapses(self) -> int:
        """The number of synapses."""
        return len(self.fibres) * self.width**2

    @property
    def input_pools(self) -> int:
        """The number of input pools."""
        return sum(pool.role == "input" for pool in self.pools)

    @property
    def places(self) -> NDArray[np.int32]:
        """For each pool, its place in the numbering: its cells start at ``place * width``."""
        if len(self._places) != len(self.pools):
            order = np.argsort([ROLES.index(pool.role) for pool in self.pools], kind="stable")
            self._places = np.argsort(order).astype(np.int32)
        return self._places

    def cells_of(self, pools: Pool | Iterable[Pool]) -> NDArray[np.int32]:
        """Return the indices of the cells of some pools. Adding a pool renumbers the cells."""
        first = self.places[self._numbers(pools)] * np.int32(self.width)
        return (first[:, None] + np.arange(self.width, dtype=np.int32)).ravel()

    def synapse_arrays(self, width: int | None = None) -> dict[Kind, Synapses]:
        """Return the synapses of each kind in use, at the circuit's width or another."""
        width = width or self.width
        arrays = {}
        for kind in KINDS:
            if fibres := [fibre for fibre in self.fibres if fibre.kind == kind]:
                source, target, weight, delay = (
                    np.fromiter(map(itemgetter(column), fibres), float) for column in range(4)
                )
                from_cell, to_cell = np.divmod(np.arange(width**2, dtype=np.int32), width)
                arrays[kind] = Synapses(
                    source=(self.places[source.astype(int), None] * width + from_cell).ravel(),
                    target=(self.places[target.astype(int), None] * width + to_cell).ravel(),
                    weight=np.repeat(weight / width, width**2),
                    delay=np.repeat(delay, width**2),
                )
        return arrays

    def __repr__(self) -> str:
        return (
            f"<Circuit {self.name!r}: {self.cells:,} cells and {self.synapses:,} synapses "
            f"at width {self.width}>"
        )

    def _repr_html_(self) -> str:
        groups = Counter(pool.group for pool in self.pools)
        rows = ((group, pools, pools * self.width) for group, pools in groups.items())
        return html_table(repr(self)[1:-1], rows, ["group", "pools", "cells"])
