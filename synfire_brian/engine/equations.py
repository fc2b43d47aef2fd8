"""The whole Brian2 description of a wiring: its cell, completed with channels, and its synapses.

Every back end starts from this, so they all run the same equations.
"""

import math
import re
from collections import ChainMap
from dataclasses import dataclass, field

from .neuron import NeuronModel
from .syntax import draws_random_numbers, identifiers, renamed
from .wiring import Channel, Wiring

_DEFINITION = r"(?m)^\s*(?:d(\w+)/dt|(\w+))\s*[:=]"


@dataclass(frozen=True, kw_only=True)
class Description:
    """Keywords for a Brian2 group, and its constants in SI units.

    The ``repr`` leaves out the constants' values, and so identifies the generated code.
    """

    keywords: dict[str, str]
    units: dict[str, str]
    constants: dict[str, float] = field(repr=False)
    # Synaptic variables that had to change their names, because the cell uses them.
    aliases: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> set[str]:
        """Every name in the code."""
        return identifiers(" ".join(self.keywords.values()))

    @property
    def is_random(self) -> bool:
        """Whether the code draws random numbers."""
        return draws_random_numbers(" ".join(self.keywords.values()))


@dataclass(frozen=True)
class Equations:
    """The descriptions of a wiring's cells, and of each of its synapse tables."""

    cells: Description
    tables: list[Description]

    @property
    def constants(self) -> dict[str, float]:
        """The constants of all the parts."""
        return dict(ChainMap(*(part.constants for part in (self.cells, *self.tables))))

    @property
    def is_random(self) -> bool:
        """Whether a trial depends on its seed."""
        return any(part.is_random for part in (self.cells, *self.tables))


def describe(wiring: Wiring) -> Equations:
    """Return the equations of `wiring`."""
    cells = _describe_cells(wiring)
    numbers = range(len(wiring.tables))
    return Equations(cells, [_describe_table(wiring, number, cells) for number in numbers])


def _describe_cells(wiring: Wiring) -> Description:
    neuron, cell = wiring.neuron, wiring.neuron.cell
    input_unit = cell.units[neuron.input]
    lines, terms, resets = [cell.equations], [], [cell.reset]
    constants: dict[str, tuple[float, str]] = {}

    for name, value in cell.parameters.items():
        if name in wiring.parameters:
            lines.append(f"{name} : {cell.units[name]} (constant)")
        else:
            constants[name] = (value, cell.units[name])

    for channel in wiring.channels:
        name, unit = channel.variable, _channel_unit(wiring, channel)
        lines.append(f"d{name}/dt = -{name}/{name}_decay : {unit}")
        constants[f"{name}_decay"] = (_decay(wiring, channel), "second")
        if channel.cleared:
            resets.append(f"{name} = 0*{unit}")
        if channel.reversal is None:
            terms.append(name)
            continue
        conductance = name
        if not _is_solved_exponentially(neuron):
            # An explicit step overshoots the reversal potential when the conductance passes C/dt.
            conductance = f"clip({name}, {name}_least, {name}_most)"
            constants[f"{name}_least"] = (0, unit)
            constants[f"{name}_most"] = (cell.capacitance / cell.dt, unit)
        constants[f"{name}_reversal"] = (channel.reversal, cell.units[neuron.voltage])
        terms.append(f"{conductance}*({name}_reversal - {neuron.voltage})")

    if wiring.noise:
        # The same as Brian2's xi under Euler's method, and the other methods accept it too.
        lines.append(f"syn_noise = syn_noise_size*randn() : {input_unit} (constant over dt)")
        size = wiring.noise * cell.capacitance / math.sqrt(cell.dt)
        constants["syn_noise_size"] = (size, input_unit)
        terms.append("syn_noise")

    total = " + ".join(terms) or f"0*{input_unit}"
    lines.append(f"{neuron.input} = {total} : {input_unit}")
    keywords = {
        "model": "\n".join(lines),
        "threshold": cell.threshold,
        "reset": "\n".join(resets).strip(),
        "refractory": cell.refractory,
        "method": _method(wiring),
    }
    return Description(
        keywords={key: text for key, text in keywords.items() if text},
        units={name: unit for name, (_, unit) in constants.items()},
        constants={name: value for name, (value, _) in constants.items()},
    )


def _is_solved_exponentially(neuron: NeuronModel) -> bool:
    """Return whether the cell's method is stable however quickly a variable decays."""
    if neuron.method in (None, "exact"):
        return neuron.cell.linear
    return neuron.method == "exponential_euler"


def _method(wiring: Wiring) -> str:
    method = wiring.neuron.method
    # A conductance multiplies the voltage, which leaves no exact solution; and for a cell with
    # several variables, SymPy may search for one for hours.
    has_conductance = any(channel.reversal is not None for channel in wiring.channels)
    if method == "exact" and (has_conductance or len(wiring.neuron.cell.initial) > 1):
        method = None
    return method or ("exponential_euler" if wiring.neuron.cell.linear else "euler")


def _decay(wiring: Wiring, channel: Channel) -> float:
    # The exact solution divides by the difference between this and the cell's time constant.
    parameters = wiring.neuron.cell.parameters.values()
    if _method(wiring) == "exact" and any(math.isclose(channel.decay, each) for each in parameters):
        return channel.decay * (1 + 1e-6)
    return channel.decay


def _channel_unit(wiring: Wiring, channel: Channel) -> str:
    neuron = wiring.neuron
    return neuron.cell.units[neuron.input] if channel.reversal is None else neuron.conductance_unit


def _describe_table(wiring: Wiring, number: int, cells: Description) -> Description:
    table = wiring.tables[number]
    lines = f"weight : {_channel_unit(wiring, table.channel)}\n{table.model.model}"
    variables = {derived or plain for derived, plain in re.findall(_DEFINITION, lines)}
    aliases = {name: f"{name}_syn" for name in sorted(variables & cells.names)}
    # With the table's number in them, the names of all the wiring's constants are distinct.
    constants = {name: f"syn_{number}_{name}" for name in table.model.parameters}
    names = aliases | constants | {"channel_post": f"{table.channel.variable}_post"}
    return Description(
        keywords={"model": renamed(lines, names), "on_pre": renamed(table.model.on_pre, names)},
        units=dict.fromkeys(constants.values(), "1"),
        constants={constants[name]: value for name, value in table.model.parameters.items()},
        aliases=aliases,
    )
