"""Circuits: pools of cells and fibres between them, for any neuron model."""

from .circuit import BLOCKING, KINDS, STRONG, Circuit, Fibre, Kind, Pool, Synapses
from .schedule import Schedule

__all__ = [
    "BLOCKING",
    "KINDS",
    "STRONG",
    "Circuit",
    "Fibre",
    "Kind",
    "Pool",
    "Schedule",
    "Synapses",
]
