"""Circuits: pools of cells and fibres between them, for any neuron model."""

from .circuit import BLOCKING, KINDS, STRONG, Circuit, Fibre, Kind, Pool, Synapses
from .dale import dale_violations, impose_dale_law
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
    "dale_violations",
    "impose_dale_law",
]
