"""Success rates under noise and damage, on one core or a cluster."""

from .journal import load_sweep
from .results import Sweep, SweepPoint
from .running import sweep
from .tolerance import Tolerance, find_tolerance

__all__ = ["Sweep", "SweepPoint", "Tolerance", "find_tolerance", "load_sweep", "sweep"]
