"""Building blocks for circuits, and the constructions that compile machines into them."""

from .build import CONSTRUCTIONS, build_circuit
from .machine_circuit import MachineCircuit, WordSchedule
from .reader import Readout, SpikeReader
from .registers import Register, add_register, add_rule, add_veto
from .rings import Chain, Ring, add_chain, add_ring, light, silence

__all__ = [
    "CONSTRUCTIONS",
    "Chain",
    "MachineCircuit",
    "Readout",
    "Register",
    "Ring",
    "SpikeReader",
    "WordSchedule",
    "add_chain",
    "add_register",
    "add_ring",
    "add_rule",
    "add_veto",
    "build_circuit",
    "light",
    "silence",
]
