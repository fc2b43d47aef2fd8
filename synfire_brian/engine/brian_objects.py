"""A wiring as ordinary Brian2 objects."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..checks import one_of
from ..errors import SpecificationError
from ..spikes import Spikes
from .brian import b2
from .equations import Description, describe
from .quantities import with_unit
from .wiring import SynapseTable, Trial, Wiring


def namespace(description: Description) -> dict[str, Any]:
    """Return the constants of `description`, with their units."""
    return {
        name: with_unit(value, description.units[name])
        for name, value in description.constants.items()
    }


class BrianWiring(b2.BrianObject):  # type: ignore[name-defined]
    """One trial of a wiring, to go into a ``Network`` on whichever device is active.

    Parameters
    ----------
    plasticity
        By channel, more keywords for the ``Synapses`` between cells. Their ``model``, ``on_pre``
        and ``namespace`` are added to the wiring's own.

    Attributes
    ----------
    neurons : NeuronGroup
    inputs : SpikeGeneratorGroup
    synapses, input_synapses : dict of Synapses
        From cells and from inputs, by the name of their channel; a second table onto the same
        channel is ``NAME_2``. Each has the variable ``weight``.
    duration : Quantity
    """

    add_to_magic_network = True

    def __init__(
        self,
        wiring: Wiring,
        trial: Trial,
        name: str = "wiring*",
        plasticity: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        self._plasticity = plasticity or {}
        for channel, keywords in self._plasticity.items():
            one_of("kind of synapse", channel, [each.name for each in wiring.channels])
            if not isinstance(keywords, Mapping):
                raise SpecificationError(f"plasticity[{channel!r}] must be a dict of keywords")
        super().__init__(dt=wiring.dt * b2.second, name=name)
        equations = describe(wiring)
        self.duration = trial.inputs.until * wiring.dt * b2.second
        self.neurons = self._make_neurons(wiring, equations.cells)
        for variable, value in {**wiring.variables, **wiring.parameters, **trial.initial}.items():
            setattr(self.neurons, f"{variable}_", value)

        # A generator cannot fire twice in a step, so such inputs get a twin with the same synapses.
        twin = _repeat_number(trial.inputs)
        twins = int(twin.max(initial=0)) + 1
        self.inputs = b2.SpikeGeneratorGroup(
            max(wiring.inputs * twins, 1),
            trial.inputs.cells + twin * wiring.inputs,
            trial.inputs.steps * wiring.dt * b2.second,
            clock=self.clock,
            name=f"{self.name}_inputs",
        )
        self.contained_objects.extend([self.neurons, self.inputs])

        self.synapses: dict[str, Any] = {}
        self.input_synapses: dict[str, Any] = {}
        for table, description in zip(wiring.tables, equations.tables, strict=True):
            rows = np.flatnonzero(table.source < wiring.cells)
            self._connect(self.neurons, table.source[rows], table, rows, description)
            rows = np.flatnonzero(table.source >= wiring.cells)
            if twins > 1 and len(rows) and table.model.model:
                raise SpecificationError(
                    "an input fires twice in one time step, which stock Brian2 cannot deliver "
                    "through synapses that have state; use the fused back end"
                )
            sources = table.source[rows] - wiring.cells + wiring.inputs * np.arange(twins)[:, None]
            self._connect(self.inputs, sources.ravel(), table, np.tile(rows, twins), description)

    def before_run(self, run_namespace: Any) -> None:
        super().before_run(run_namespace)
        device = b2.get_device()
        if hasattr(device, "synapses"):  # standalone mode overlooks those inside other objects
            device.synapses |= {*self.synapses.values(), *self.input_synapses.values()}

    def _make_neurons(self, wiring: Wiring, description: Description) -> Any:
        keywords: dict[str, Any] = dict(description.keywords)
        threshold = keywords["threshold"]
        if wiring.death_steps is not None:
            keywords["model"] += "\nsyn_death : second (constant)"
            keywords["threshold"] = f"({threshold}) and t < syn_death"
            # A dead cell is still reset, or its voltage might run away.
            keywords["events"] = {"dead_spike": f"({threshold}) and t >= syn_death"}
        neurons = b2.NeuronGroup(
            max(wiring.cells, 1),
            **keywords,
            namespace=namespace(description),
            clock=self.clock,
            name=f"{self.name}_neurons",
        )
        if wiring.death_steps is not None:
            neurons.syn_death_ = (wiring.death_steps - 0.5) * wiring.dt
            neurons.run_on_event("dead_spike", keywords.get("reset", ""), when="resets")
        return neurons

    def _connect(
        self, group: Any, sources: Any, table: SynapseTable, rows: Any, description: Description
    ) -> None:
        if not len(rows):
            return
        is_recurrent = group is self.neurons
        named = self.synapses if is_recurrent else self.input_synapses
        earlier = sum(name.startswith(table.channel.name) for name in named)
        name = f"{table.channel.name}_{earlier + 1}" if earlier else table.channel.name
        keywords = dict(self._plasticity.get(table.channel.name, {}) if is_recurrent else {})
        keywords["model"] = b2.Equations(description.keywords["model"]) + keywords.get("model", "")
        on_pre = [description.keywords["on_pre"], textwrap.dedent(keywords.get("on_pre", ""))]
        keywords["on_pre"] = "\n".join(on_pre)
        keywords["namespace"] = {**keywords.get("namespace", {}), **namespace(description)}
        synapses = b2.Synapses(
            group, self.neurons, **keywords, clock=self.clock, name=f"{group.name}_{name}"
        )
        synapses.connect(i=sources, j=table.target[rows], namespace={})
        for variable, values in {"weight": table.weight, **table.values}.items():
            chosen = np.broadcast_to(values, table.source.shape)[rows]
            setattr(synapses, f"{description.aliases.get(variable, variable)}_", chosen)
        synapses.delay_ = table.delay[rows] * self.clock.dt_
        named[name] = synapses
        self.contained_objects.append(synapses)


def monitored_spikes(monitor: Any, dt: float, until: int, first: int = 0) -> Spikes:
    """Return what a ``SpikeMonitor`` holds, from its spike number `first` on."""
    steps = np.rint(np.asarray(monitor.t_[:])[first:] / dt).astype(np.int64)
    return Spikes(np.array(monitor.i[:][first:], dtype=np.int32), steps, until)


def _repeat_number(spikes: Spikes) -> Any:
    """Return, for each spike, how many earlier ones have the same cell and step."""
    order = np.lexsort((spikes.cells, spikes.steps))
    cells, steps, places = spikes.cells[order], spikes.steps[order], np.arange(len(spikes))
    is_new = (np.diff(cells, prepend=-1) != 0) | (np.diff(steps, prepend=-1) != 0)
    numbers = np.empty(len(spikes), dtype=np.int32)
    numbers[order] = places - np.maximum.accumulate(places * is_new)
    return numbers
