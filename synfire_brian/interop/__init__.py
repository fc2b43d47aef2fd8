"""Exports to other libraries: spikes to Neo, and machines and circuits to NetworkX."""

from .graphs import to_networkx
from .spike_trains import to_neo

__all__ = ["to_neo", "to_networkx"]
