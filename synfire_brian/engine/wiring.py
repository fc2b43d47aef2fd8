"""Wirings: all that a back end is told. Values are plain numbers in SI units, or time steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..spikes import Spikes
from .neuron import NeuronModel

NEVER = 2**62  # a time step


@dataclass(frozen=True)
class Channel:
    """A synaptic current that jumps at each spike and then decays, with time constant `decay`.

    With a `reversal` potential it is a conductance instead. If `cleared`, the cell's own spike
    sets it to zero.
    """

    name: str
    decay: float
    reversal: float | None = None
    cleared: bool = False

    @property
    def variable(self) -> str:
        """The channel's name among a cell's variables."""
        return f"syn_{self.name}"


@dataclass(frozen=True)
class SynapseModel:
    """A kind of synapse, under the keywords of Brian2's ``Synapses``.

    Every synapse has a ``weight``, and `on_pre` adds to ``channel_post``. `parameters` are
    numbers without units that all synapses share.
    """

    model: str = ""
    on_pre: str = "channel_post += weight"
    parameters: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class SynapseTable:
    """Synapses of one model onto one channel, with an entry for each in every array.

    Attributes
    ----------
    source
        The cells come first, and the wiring's inputs are numbered after them.
    delay
        In time steps. At 0 a spike acts on the next update.
    values
        The model's variables at the start of each trial; 0 if not given.
    """

    channel: Channel
    source: NDArray[np.integer]
    target: NDArray[np.integer]
    weight: NDArray[np.float64]
    delay: NDArray[np.integer]
    model: SynapseModel = field(default_factory=SynapseModel)
    values: Mapping[str, ArrayLike] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Wiring:
    """A population of one neuron model, and its synapses.

    Attributes
    ----------
    parameters
        Values for each cell, in place of the model's. A refractory time can be among them.
    initial
        Values that every trial starts from, in place of the model's.
    noise
        White noise on the voltage, in its own unit per root second.
    death_steps
        For each cell, the step from which its spikes go nowhere, or `NEVER`.
    sleep_tolerance
        States that `initial` is the cell's stable rest, and how near to it each variable must be
        for the cell to count as resting. The fused back end skips resting cells.
    """

    neuron: NeuronModel
    cells: int
    inputs: int
    tables: Sequence[SynapseTable]
    parameters: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    initial: Mapping[str, float] = field(default_factory=dict)
    noise: float = 0
    death_steps: NDArray[np.int64] | None = None
    sleep_tolerance: Mapping[str, float] | None = None

    @property
    def dt(self) -> float:
        """The time step, in seconds."""
        return self.neuron.cell.dt

    @property
    def channels(self) -> list[Channel]:
        """The channels that the tables use."""
        return list(dict.fromkeys(table.channel for table in self.tables))

    @property
    def variables(self) -> dict[str, float]:
        """Each state variable of a cell, with its value at the start."""
        silent = {channel.variable: 0.0 for channel in self.channels}
        return {**self.neuron.cell.initial, **silent, **self.initial}


@dataclass(frozen=True, eq=False)
class Trial:
    """One run of a wiring, from fresh state.

    Attributes
    ----------
    inputs
        The input spikes, with inputs numbered from 0. The trial lasts until ``inputs.until``.
    initial
        Values for each cell, in place of the wiring's.
    seed
        Below 2**64, for noise and for ``rand()`` in synapses.
    """

    inputs: Spikes
    initial: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    seed: int = 0


@dataclass(eq=False)
class Recording:
    """State variables of chosen cells, which a simulator samples at the start of every step."""

    cells: NDArray[np.integer]
    variables: Sequence[str]
    chunks: list[NDArray[np.float64]] = field(default_factory=list)  # (steps, variables, cells)

    def values(self, variable: str) -> NDArray[np.float64]:
        """Return the samples so far, with shape (cells, steps)."""
        column = self.variables.index(variable)
        return np.concatenate([chunk[:, column] for chunk in self.chunks]).T

    def end_at(self, step: int) -> None:
        """Drop the samples from `step` on."""
        empty = np.empty((0, len(self.variables), len(self.cells)))
        self.chunks = [np.concatenate([empty, *self.chunks])[:step]]
