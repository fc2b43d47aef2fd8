"""Threshold networks in discrete time: the Boolean reference for every spiking run."""

from .network import ThresholdNetwork
from .simulator import run_network, run_trials

__all__ = ["ThresholdNetwork", "run_network", "run_trials"]
