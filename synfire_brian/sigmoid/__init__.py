"""Exact sigmoid networks, and Turing machines on them, with or without advice."""

from .network import RealWeight, SigmoidNetwork
from .stacks import StackCode
from .turing import StackNetwork

__all__ = ["RealWeight", "SigmoidNetwork", "StackCode", "StackNetwork"]
