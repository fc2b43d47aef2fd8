"""Markov chains as transitions between the attractors of a recurrent network."""

from .hopfield import HopfieldNetwork
from .matrices import metropolis_matrix
from .network import MarkovNetwork
from .ring import NoiseRing
from .run import Activity, MarkovRun

__all__ = [
    "Activity",
    "HopfieldNetwork",
    "MarkovNetwork",
    "MarkovRun",
    "NoiseRing",
    "metropolis_matrix",
]
